"""Runs test_on_either_server.py once more, against Bluesky's real AppView."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support import servers
from tests.support.availability import unavailable
from tests.support.bluesky import appview


def test_what_holds_on_the_stand_in_holds_on_the_real_appview(tmp_path):
    if not (appview.is_installed() and servers.postgres_programs()):
        unavailable("Bluesky's AppView is not installed; run .ci/install-servers")
    if os.geteuid():
        unavailable("only root can give the AppView a network of its own")
    tests = Path(__file__).with_name("test_on_either_server.py")
    pytest = [sys.executable, "-m", "pytest", tests, f"--basetemp={tmp_path / 'inner'}"]
    finished = subprocess.run(
        [*appview.ON_LOOPBACK_ALONE, *pytest, "-p", "no:cacheprovider"],
        env=os.environ | {"REAL_APPVIEW": "1"},
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert finished.returncode == 0, finished.stdout[-6000:] + finished.stderr[-2000:]
