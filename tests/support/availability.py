import os

import pytest


def unavailable(reason):
    """Skip on a developer's machine; fail in CI, which has everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
