import pytest

from entourage.db.store import Store
from tests.support import servers
from tests.support.availability import unavailable


@pytest.fixture(scope="session")
def postgres_server():
    if not servers.postgres_programs():
        unavailable("PostgreSQL is not installed; run .ci/install-servers")
    with servers.postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    return servers.new_database(postgres_server)


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """The URL of an empty database, of each kind in turn."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def store(db):
    with Store(db, create=True) as opened:
        yield opened
