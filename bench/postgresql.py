"""A PostgreSQL server of the benchmarks' own, with its default durability, and the work that it has done."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BenchError, execute

# Every statement outside a transaction counts as one.
WORK = """SELECT (SELECT sum(calls) FROM pg_stat_statements), xact_commit + xact_rollback,
    pg_current_wal_insert_lsn() - '0/0' FROM pg_stat_database WHERE datname = 'postgres'"""


@dataclass(frozen=True)
class Database:
    url: str
    programs: Path
    pid: int

    def sql(self, statement: str) -> list[str]:
        """The fields of the one row that it gives."""
        return execute([self.programs / "psql", "-XAt", self.url, "-c", statement]).stdout.strip().split("|")

    def work(self) -> list[float]:
        """Statements, transactions, bytes of WAL and µs of CPU so far. A connection counts in full once it is closed."""
        children = execute(["pgrep", "-P", str(self.pid)]).stdout.split()
        ticks = sum(_ticks(pid) for pid in [str(self.pid), *children])
        return [*map(float, self.sql(WORK)), ticks * 1e6 / os.sysconf("SC_CLK_TCK")]


def _ticks(pid: str) -> int:
    """Those of a process, and of its children that have ended."""
    try:
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    except OSError:
        return 0


@contextmanager
def database() -> Iterator[Database]:
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        raise BenchError("initdb is not on the PATH: install PostgreSQL")
    programs = Path(found).resolve().parent
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="cells-bench-") as folder:
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.getuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program: str, *arguments: str) -> None:
            command = [str(programs / program), "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        run("initdb", "-U", "cells", "-A", "trust", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '{folder}' -c shared_preload_libraries=pg_stat_statements"
        run("pg_ctl", "-l", "log", "-o", options, "start")
        try:
            pid = int(Path(folder, "data/postmaster.pid").read_text().split()[0])
            server = Database(f"postgres://cells@127.0.0.1:{port}/postgres", programs, pid)
            server.sql("CREATE EXTENSION pg_stat_statements")
            yield server
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
