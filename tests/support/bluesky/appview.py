"""Bluesky's real AppView, which `.ci/install-appview` installs."""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from tests.support import servers

FOLDER = Path(__file__).parents[3] / ".servers/appview"
ON_LOOPBACK_ALONE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
"""Runs the command after it in a network of its own. That needs root."""


def is_installed():
    return (FOLDER / "node_modules/better-sqlite3/build/Release/better_sqlite3.node").exists()


@contextmanager
def appview(actors):
    """Yields the URL, and gives the actors their real DIDs."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("The AppView listens on every interface, so run it ON_LOOPBACK_ALONE.")
    programs, port = FOLDER / "programs/bin", servers.free_port()
    redis = [programs / "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.postgres() as postgres,
        servers.serving(redis, port, cwd=scratch),
    ):
        network = Path(scratch, "actors.json")
        network.write_text(json.dumps(list(map(asdict, actors))))
        command = [programs / "node", Path(__file__).with_suffix(".mjs"), network]
        settings = {
            "PATH": os.environ["PATH"],
            "TMPDIR": scratch,
            "DB_POSTGRES_URL": f"{postgres}/postgres",
            "REDIS_HOST": f"127.0.0.1:{port}",
        }
        with subprocess.Popen(command, cwd=FOLDER, env=settings, stdout=subprocess.PIPE) as node:
            try:
                started = json.loads(node.stdout.readline())
                for actor in actors:
                    actor.did = started["dids"][actor.handle]
                yield f"http://127.0.0.1:{started['port']}"
            finally:
                node.kill()
