"""A stand-in for Bluesky's AppView. tests/collect/test_appview.py holds it to the real one."""

import json
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from tests.support.bluesky.network import OPTED_OUT, Actor
from tests.support.servers import in_a_thread

_TIME = "2026-05-01T12:00:00.000Z"


class InvalidRequest(Exception):
    pass


class StandIn:
    """Its actors can be changed while it is served."""

    def __init__(self, actors):
        self.actors = {name: actor for actor in actors for name in (actor.handle, actor.did)}
        self._in_order = actors
        self.url = ""
        self.requests = Counter()

    def find(self, name):
        return self.actors.get(name)

    def followers_of(self, actor):
        """Handles, newest first."""
        return [each.handle for each in self._in_order if actor.handle in each.follows][::-1]

    def answer(self, method, query):
        self.requests[method] += 1
        if method == "app.bsky.actor.getProfiles":
            return self._profiles(query["actors"])
        actor, is_feed = self.find(query["actor"][0]), method == "app.bsky.feed.getAuthorFeed"
        if not (actor and actor.active):
            raise InvalidRequest("Profile not found" if is_feed else "Actor not found")
        if is_feed:
            items, more = _cut(self._feed(actor), query)
            return {"feed": items, **more}
        key = {"app.bsky.graph.getFollowers": "followers", "app.bsky.graph.getFollows": "follows"}
        listed = self.followers_of(actor) if key[method] == "followers" else actor.follows[::-1]
        handles, more = _cut(listed, query)
        shown = [_view(each) for each in map(self.find, handles) if _can_see(actor, each)]
        return {"subject": _view(actor), key[method]: shown, **more}

    def _profiles(self, names):
        if len(names) > 25 or not all("." in name or ":" in name for name in names):
            raise InvalidRequest("Invalid app.bsky.actor.getProfiles params")
        return {
            "profiles": [
                _view(actor)
                | {"followersCount": len(self.followers_of(actor))}
                | {"followsCount": len(actor.follows)}
                for actor in map(self.find, names)
                if actor and actor.active
            ]
        }

    def _feed(self, actor):
        reposts = [
            {
                "post": _post(self.find(handle), 0),
                "reason": {
                    "$type": "app.bsky.feed.defs#reasonRepost",
                    "by": _view(actor),
                    "uri": f"at://{actor.did}/app.bsky.feed.repost/{number}",
                    "indexedAt": _TIME,
                },
            }
            for number, handle in enumerate(actor.reposts)
        ]
        return [*({"post": _post(actor, n)} for n in range(len(actor.posts))), *reposts][::-1]


class Multitude(StandIn):
    """star.test's followers, made on demand. The newest half say she/her, and the rest he/him.

    One in 20 has opted out, and one in 50 is deactivated.
    """

    def __init__(self, followers, follows=1, posts=1):
        self._idols = [Actor(f"idol{n}.test") for n in range(2 * follows)]
        super().__init__([Actor("star.test"), *self._idols])
        self._followers, self._follows, self._posts = followers, follows, ["Hello"] * posts

    def find(self, name):
        if isinstance(name, str) and not name.startswith("did:plc:fan"):
            return super().find(name)
        number = int(str(name).removeprefix("did:plc:fan"))
        return Actor(
            f"fan{number}.test",
            f"Fan {number}",
            "Walks, books and far too much coffee. All opinions are my own. " * 2,
            "she/her" if number < self._followers / 2 else "he/him",
            [OPTED_OUT] * (number % 20 == 7),
            _Lazily(self._follows, lambda n: self._idols[2 * n + number % 2].handle),
            self._posts,
            active=number % 50 != 1,
            did=f"did:plc:fan{number}",
        )

    def followers_of(self, actor):
        return range(self._followers if actor.handle == "star.test" else 0)


class _Lazily:
    """A list that costs nothing until it is sliced."""

    def __init__(self, length, item):
        self._places, self._item = range(length), item

    def __len__(self):
        return len(self._places)

    def __getitem__(self, places):
        return list(map(self._item, self._places[places]))


def _cut(items, query):
    start, limit = int(query.get("cursor", [0])[0]), int(query.get("limit", [50])[0])
    if not 1 <= limit <= 100:
        raise InvalidRequest("Invalid limit")
    end = start + limit
    return items[start:end], {"cursor": str(end)} if end < len(items) else {}


def _can_see(one, other):
    return other.active and one.handle not in other.blocks and other.handle not in one.blocks


def _view(actor):
    fields = {"displayName": actor.name, "description": actor.bio, "pronouns": actor.pronouns}
    fields["verification"] = actor.verified and {"verifiedStatus": "valid"}
    return {
        "did": actor.did,
        "handle": actor.handle,
        "labels": [{"src": actor.did, "val": label} for label in actor.labels],
        **{name: value for name, value in fields.items() if value},
    }


def _post(actor, number):
    return {
        "uri": f"at://{actor.did}/app.bsky.feed.post/{number}",
        "author": _view(actor),
        "record": {"$type": "app.bsky.feed.post", "text": actor.posts[number], "createdAt": _TIME},
        "indexedAt": _TIME,
    }


@contextmanager
def serving(stand_in):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            url, status = urlsplit(self.path), 200
            try:
                reply = stand_in.answer(url.path.removeprefix("/xrpc/"), parse_qs(url.query))
            except InvalidRequest as error:
                status, reply = 400, {"error": "InvalidRequest", "message": str(error)}
            body = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

    with in_a_thread(Handler) as stand_in.url:
        yield stand_in
