import pytest

from tests.support.people import small_store


@pytest.fixture(scope="session")
def celebrity_store(tmp_path_factory):
    return small_store(tmp_path_factory.mktemp("celebrities"))
