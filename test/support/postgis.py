"""A PostgreSQL server with PostGIS of our own, on loopback, for as long as this process lives."""

import atexit
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest


@dataclass(frozen=True)
class Server:
    port: int
    password: str

    @property
    def connection(self):
        """As QGIS, libpq and, after `PG:`, GDAL take it."""
        return (
            f"dbname='postgres' host=127.0.0.1 port={self.port} user='movesig' "
            f"password='{self.password}' sslmode=disable"
        )

    def source(self, table, geometry="geom", schema="public"):
        """For `QgsVectorLayer(source, name, "postgres")`."""
        return f'{self.connection} table="{schema}"."{table}"' + f" ({geometry})" * bool(geometry)

    def address(self, table, geometry="geom", schema="public"):
        """For a Processing parameter."""
        return f"postgres://{self.source(table, geometry, schema)}"

    def sql(self, statements):
        """The rows, as lists of text."""
        options = ["-XAtq", "-F", "\t", "-v", "ON_ERROR_STOP=1"]
        printed = _run([_programs() / "psql", *options, self.connection], input=statements)
        return [line.split("\t") for line in printed.splitlines()]


def _programs():
    """The folder of the newest PostgreSQL that has PostGIS, where Debian puts it."""
    controls = sorted(Path("/usr/share/postgresql").glob("*/extension/postgis.control"))
    if not controls:
        pytest.skip("PostgreSQL with PostGIS is not installed")
    return Path("/usr/lib/postgresql", controls[-1].parents[1].name, "bin")


def _run(command, **options):
    # Without our environment, the server finds its own PROJ and not that of a conda QGIS.
    environment = {"PATH": os.defpath, "PGCLIENTENCODING": "UTF8"}
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", cwd="/", env=environment, **options
    )
    assert not done.returncode, done.stderr
    return done.stdout


@cache
def start():
    """The server, started at the first call."""
    programs = _programs()
    folder = Path(tempfile.mkdtemp(prefix="movesig-postgis-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
    if owner:
        shutil.chown(folder, **owner)
    with socket.create_server(("127.0.0.1", 0)) as free:
        server = Server(free.getsockname()[1], secrets.token_hex(8))
    (folder / "password").write_text(server.password)
    (folder / "password").chmod(0o644)
    data = ["-D", folder / "data"]
    login = ["-U", "movesig", "-A", "scram-sha-256", "--pwfile", folder / "password"]
    _run([programs / "initdb", *data, *login, "-E", "UTF8", "--no-locale", "--no-sync"], **owner)
    settings = f"-h 127.0.0.1 -p {server.port} -k '' -c fsync=off"
    _run([programs / "pg_ctl", *data, "-l", folder / "log", "-o", settings, "start"], **owner)
    atexit.register(_run, [programs / "pg_ctl", *data, "-m", "immediate", "stop"], **owner)
    server.sql("CREATE EXTENSION postgis")
    return server
