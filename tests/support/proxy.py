"""A proxy on loopback that records requests, and breaks replies as real services do."""

import gzip
import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs

import requests

from tests.support.servers import in_a_thread


@dataclass
class Request:
    number: int
    form: dict
    headers: dict
    started: float
    ended: float = 0
    path: str = ""
    """Of a GET, what follows the proxy's URL."""

    @property
    def text(self):
        """The SPARQL query, or the titles."""
        return self.form.get("query") or self.form.get("titles", "")


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    """A Content-Length here overrides the true one."""


def instead(status, body=b"", **headers):
    named = {name.replace("_", "-").title(): str(value) for name, value in headers.items()}
    return lambda real: Reply(status, body, named)


def _cut(tail):
    return lambda real: replace(real(), body=real().body[: len(real().body) // 2] + tail)


def _short(real):
    return replace(_cut(b"")(real), headers={"Content-Length": str(len(real().body))})


def _error(code):
    return json.dumps({"error": {"code": code, "info": "try again"}}).encode()


_PAGE = b"<!DOCTYPE html><html><body>Our servers are under maintenance.</body></html>"
_TRACE = b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util"

# A fault takes a function that fetches the real reply. None hangs up without a word.
TIMEOUTS = {
    "blazegraph timeout": instead(500, _TRACE),
    "qlever timeout": instead(429, b'{"exception": "Operation timed out", "status": "ERROR"}'),
    "java trace in the stream": _cut(_TRACE),
    "qlever mark in the stream": _cut(b"\n !!!!>># An error has occurred while exporting"),
    "gateway timeout": instead(504, _PAGE),
    "short body": _short,
}
OUTAGES = {
    "empty body": instead(200),
    "web page": instead(200, _PAGE, content_type="text/html"),
    "over budget": instead(429, b"Too many requests", retry_after=0),
    "unavailable": instead(503, _PAGE),
    "bad gateway": instead(502, _PAGE),
    "hang-up": lambda real: None,
}
API_ERRORS = {
    "maxlag": instead(200, _error("maxlag"), retry_after=0),
    "internal error": instead(200, _error("internal_api_error_DBQueryError")),
}


_PASSED_ON = ("retry-after", "x-sparql-maxrows")


def entity_api(entities, merges=()):
    """Makes a proxy's `fault` answer as Wikibase's `wbgetentities` does, with no upstream."""
    by_id, successors = {each["id"]: each for each in entities}, dict(merges)

    def found(id_):
        if successor := by_id.get(successors.get(id_)):
            return successor | {"redirects": {"from": id_, "to": successor["id"]}}
        return by_id.get(id_, {"id": id_, "missing": ""})

    def answer(request):
        ids = request.form["ids"].split("|")
        if len(ids) > 50 or any(int(id_[1:]) >= 2**31 for id_ in ids):
            return instead(200, _error("toomanyvalues" if len(ids) > 50 else "no-such-entity"))
        return instead(200, json.dumps({"entities": {id_: found(id_) for id_ in ids}}).encode())

    return answer


def is_index_query(request):
    return "SELECT ?statement" in request.text


class Proxy:
    def __init__(self, upstream):
        self.upstream = upstream
        self.url = ""
        self.requests = []
        self.fault = lambda request: None
        """Chooses a request's fault, or None to pass it on."""
        self._lock = threading.Lock()

    def answer(self, body, headers, path=""):
        fields = parse_qs(body.decode() or path.partition("?")[2])
        form = {name: values[0] for name, values in fields.items()}
        with self._lock:
            request = Request(len(self.requests) + 1, form, dict(headers), time.time(), path=path)
            self.requests.append(request)
        fetched = []

        def real():
            if not fetched:
                method, accept = "GET" if path else "POST", {"Accept": headers["Accept"]}
                response = requests.request(
                    method, self.upstream + path, data=None if path else form, headers=accept
                )
                kept = {k: v for k, v in response.headers.items() if k.lower() in _PASSED_ON}
                fetched.append(Reply(response.status_code, response.content, kept))
            return fetched[0]

        fault = self.fault(request)
        reply = fault(real) if fault else real()
        if not fault and "gzip" in headers.get("Accept-Encoding", ""):
            packed = reply.headers | {"Content-Encoding": "gzip"}
            reply = Reply(reply.status, gzip.compress(reply.body, 1), packed)
        request.ended = time.time()
        return reply


@contextmanager
def proxy_to(upstream):
    proxy = Proxy(upstream)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send(proxy.answer(b"", self.headers, self.path.removeprefix("/service")))

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send(proxy.answer(body, self.headers))

        def send(self, reply):
            if reply:
                with suppress(ConnectionError):
                    self.send_response(reply.status)
                    for header in ({"Content-Length": len(reply.body)} | reply.headers).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(reply.body)

    with in_a_thread(Handler) as url:
        proxy.url = f"{url}/service"
        yield proxy
