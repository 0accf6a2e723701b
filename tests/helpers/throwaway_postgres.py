"""A PostgreSQL server in a temporary folder, on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest

PASSWORD = "throwaway-s3cret"


class Postgres:
    def __init__(self, durable=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)  # the newest first
        candidates = [*debian, shutil.which("initdb")]
        initdb = next(filter(None, candidates), None)
        if not initdb:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
        self.programs = Path(initdb).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="newssift-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.numbers, self.durable = count(), durable
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        options = "--username=newssift --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --no-sync"
        self._run("initdb", "data", *options.split())
        with (self.folder / "data/postgresql.conf").open("a") as file:
            file.write(f"port={self.port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\n")
            file.write(f"fsync={self.durable}\n")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop", "--mode=immediate")
        shutil.rmtree(self.folder)

    def control(self, *args):
        self._run("pg_ctl", *args, "--pgdata=data", "--log=log", "--wait")

    def new_database(self, *options):
        """The URL of a new, empty database."""
        name = f"corpus{next(self.numbers)}"
        self._run(
            "createdb", "--host=127.0.0.1", f"--port={self.port}", "--username=newssift", *options, name
        )
        return f"postgresql://newssift:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *args):
        environment = {"PGPASSWORD": PASSWORD, "LC_ALL": "C.UTF-8"}
        command = [self.programs / program, *args]
        subprocess.run(
            command, cwd=self.folder, user=self.user, env=environment, check=True, capture_output=True
        )
