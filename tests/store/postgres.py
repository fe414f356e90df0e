"""A real PostgreSQL server on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from benchmarks.nodes import HOST, free_port


class Postgres:
    def __enter__(self):
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), shutil.which("pg_ctl")]
        self._pg_ctl = next(filter(None, found), None) or pytest.skip("needs PostgreSQL")
        # The server refuses to run as root, and then cannot enter pytest's private folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder, self._port, self._names = Path(tempfile.mkdtemp()), free_port(), itertools.count()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("init", "-o", "--no-sync --auth=trust --username=agent --encoding=UTF8 --locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h {HOST} -p {self._port} -k {self._folder} -F"
        self._control("start", "-l", self._folder / "log", "-o", options)

    def crash(self):
        if (self._folder / "data" / "postmaster.pid").exists():
            self._control("stop", "-m", "immediate")

    def new_database(self):
        server, name = f"postgresql://agent@{HOST}:{self._port}", f"calls{next(self._names)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _control(self, *arguments):
        command = [self._pg_ctl, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL)
