"""Real servers for the clients' tests. `cargo test` runs these; by hand, CELLS_BINARY names the program."""

import contextlib
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

CELLS = os.environ.setdefault("CELLS_BINARY", str(Path(__file__).parents[2] / "target/debug/cells"))
for name in ("CELLS_URL", "CELLS_KEY", "CELLS_DATABASE_URL", "CELLS_MASTER_KEY"):
    os.environ.pop(name, None)


@dataclass
class Server:
    url: str
    home: Path

    def key(self, *options):
        command = [CELLS, "keys", "create", *options]
        return subprocess.check_output(command, env=os.environ | {"CELLS_HOME": str(self.home)}, text=True).strip()


@contextlib.contextmanager
def serving(home, settings=""):
    home.mkdir(exist_ok=True)
    (home / "cells.toml").write_text(settings)
    command = [CELLS, "serve", "--listen", "127.0.0.1:0", "--onramp"]
    environment = os.environ | {"CELLS_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().split()[-1], home)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), "[server.onramp]\nper_address = 1000") as running:
        yield running


@pytest.fixture(scope="session")
def stingy_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("stingy"), "[server.onramp]\ncredits = 3") as running:
        yield running
