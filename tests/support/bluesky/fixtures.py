import csv
import os
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from entourage import api
from tests.support.bluesky.appview import appview
from tests.support.bluesky.network import village
from tests.support.bluesky.stand_in import StandIn, serving
from tests.support.proxy import proxy_to

QUICK = replace(
    api.COLLECTING_PACE, requests_per_minute=100_000, after_error=0.001, after_throttling=0.001
)


def collect(url, handles="star.test", output="out", **options):
    return api.collect(handles, output, bluesky_api=url, **{"pace": QUICK} | options)


def rows(table, folder="out"):
    with Path(folder, f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tables(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


@dataclass
class Served:
    url: str
    actors: list

    def did(self, handle):
        return next(actor.did for actor in self.actors if actor.handle == handle)


@pytest.fixture(scope="session")
def bluesky():
    """The village, never to be changed: on the stand-in, or where asked for on the real AppView."""
    actors = village()
    if os.environ.get("REAL_APPVIEW"):
        with appview(actors) as url:
            yield Served(url, actors)
    else:
        with serving(StandIn(actors)) as stand_in:
            yield Served(stand_in.url, actors)


@pytest.fixture
def stand_in():
    """A village of the test's own."""
    with serving(StandIn(village())) as served:
        yield served


@pytest.fixture
def flaky(stand_in):
    """A proxy in front of `stand_in`."""
    with proxy_to(stand_in.url) as proxy:
        yield proxy
