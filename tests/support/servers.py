"""Real servers on loopback, each in a context manager. The benchmarks use them too."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

MEDIAWIKI = Path(__file__).parents[2] / ".servers/mediawiki/usr/share/mediawiki"
VIRTUOSO = Path(__file__).parents[2] / ".servers/virtuoso"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    with subprocess.Popen(list(map(str, command)), **QUIET, **options) as process:
        try:
            _wait_for(port, process)
            yield
        finally:
            process.terminate()


@contextmanager
def in_a_thread(handler):
    """Yields the URL at which this process serves an HTTP request handler."""
    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _wait_for(port, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"{process.args[0]} did not start")


@contextmanager
def oxigraph(rdf_file=None):
    """Yields the query endpoint. With no file, the graph is empty, in memory and writable."""
    program, port = Path(sys.executable).with_name("oxigraph"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "serve"]
        if rdf_file:
            load = [program, "load", "--location", folder, "--file", rdf_file]
            subprocess.run(load, check=True, **QUIET)
            # Uncompacted, a graph of millions of triples answers several times more slowly.
            subprocess.run([program, "optimize", "--location", folder], check=True, **QUIET)
            command = [program, "serve-read-only", "--location", folder]
        with serving([*command, "--bind", f"127.0.0.1:{port}"], port):
            yield f"http://127.0.0.1:{port}/query"


@contextmanager
def virtuoso(rdf_file):
    """Yields a function that serves the file under a row cap. The data is loaded only once."""
    libraries = os.pathsep.join(map(str, VIRTUOSO.glob("lib/*")))
    environment = {**os.environ, "LD_LIBRARY_PATH": libraries}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(rdf_file, folder)
        load = f"ld_dir('.', '{rdf_file.name}', 'urn:wikidata'); rdf_loader_run(); checkpoint;"

        @contextmanager
        def serve(row_cap):
            nonlocal load
            sql, http = free_port(), free_port()
            Path(folder, "virtuoso.ini").write_text(
                "[Database]\nDatabaseFile = virtuoso.db\n"
                f"[Parameters]\nServerPort = 127.0.0.1:{sql}\nDirsAllowed = .\n"
                "DisableUnixSocket = 1\nNumberOfBuffers = 20000\n"
                f"[HTTPServer]\nServerPort = 127.0.0.1:{http}\nServerThreads = 4\n"
                f"[SPARQL]\nResultSetMaxRows = {row_cap}\n"
            )
            server = [VIRTUOSO / "usr/bin/virtuoso-t", "-f", "-c", "virtuoso.ini"]
            client = [VIRTUOSO / "usr/bin/isql-vt", f"127.0.0.1:{sql}", "dba", "dba"]
            with serving(server, sql, cwd=folder, env=environment):
                subprocess.run([*client, f"exec={load}"], env=environment, check=True, **QUIET)
                load = "checkpoint;"
                yield f"http://127.0.0.1:{http}/sparql"

        yield serve


def has_mediawiki():
    return MEDIAWIKI.is_dir() and shutil.which("php") is not None


class Wiki:
    def __init__(self, port, environment):
        self.api = f"http://127.0.0.1:{port}/api.php"
        self.environment = environment

    def load(self, xml):
        """Import pages, or newer revisions of them, from the bytes of an XML dump."""
        script = ["php", MEDIAWIKI / "maintenance/importDump.php", "--no-updates"]
        subprocess.run(script, input=xml, env=self.environment, check=True, **QUIET)

    def edit(self, title, text):
        script = ["php", MEDIAWIKI / "maintenance/edit.php", title]
        subprocess.run(script, input=text.encode(), env=self.environment, check=True, **QUIET)


@contextmanager
def mediawiki():
    """Yields an empty wiki. `.ci/install-servers` unpacks the program."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        install = [
            *("php", MEDIAWIKI / "maintenance/install.php", "--dbtype", "sqlite"),
            *("--dbpath", folder, "--confpath", folder, "--server", f"http://127.0.0.1:{port}"),
            *("--scriptpath", "", "--skins", "Vector", "--pass", secrets.token_hex(12)),
            *("TestWiki", "Admin"),
        ]
        subprocess.run(install, check=True, **QUIET)
        settings = Path(folder, "LocalSettings.php")
        with settings.open("a") as file:
            file.write(
                "$wgEnableEmail = false; $wgJobRunRate = 0; $wgDebugLogGroups = [];\n"
                '$wgDBerrorLog = false; $wgCacheDirectory = __DIR__ . "/cache";\n'
            )
        environment = {**os.environ, "MW_CONFIG_FILE": str(settings)}
        with serving(["php", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI], port, env=environment):
            yield Wiki(port, environment)


def postgres_programs():
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return initdb and Path(initdb).resolve().parent


@contextmanager
def postgres():
    """Yields the URL of a throw-away server, without a database name."""
    programs, port = postgres_programs(), free_port()
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, **QUIET)

        run("initdb", "-U", "entourage", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        run("pg_ctl", "start", "-w", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off")
        try:
            yield f"postgresql://entourage@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def postgres_stopped(url):
    """Stop a server that `postgres` started, and start it again afterwards."""
    import psycopg

    with psycopg.connect(url) as connection:
        (data,) = connection.execute("SHOW data_directory").fetchone()

    def control(*arguments):
        command = [postgres_programs() / "pg_ctl", "-D", data, "-w", *arguments]
        user = "postgres" if os.geteuid() == 0 else None
        subprocess.run(command, user=user, cwd=data, check=True, **QUIET)

    control("stop", "-m", "fast")
    try:
        yield
    finally:
        control("restart")  # Unlike "start", it uses the options of the last time.


def new_database(server):
    import psycopg

    name = f"store_{secrets.token_hex(6)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"
