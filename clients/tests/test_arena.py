"""The arena and its tutorial, in LÖVE with a window."""

import contextlib
import json
import os
import re
import subprocess
import threading
from pathlib import Path

import logic_cells
import pytest

REPOSITORY = Path(__file__).parents[2]
TUTORIAL = (REPOSITORY / "docs/tutorial-game.md").read_text()


@pytest.fixture(scope="module")
def display():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1100x700x24"], stdout=subprocess.PIPE) as xvfb:
        yield f":{int(xvfb.stdout.readline())}"
        xvfb.terminate()


@contextlib.contextmanager
def love(arguments, server, display, saves):
    environment = {"CELLS_URL": server.url, "DISPLAY": display, "XDG_DATA_HOME": str(saves), "ALSOFT_DRIVERS": "null"}
    command = ["stdbuf", "-oL", "love", *arguments]
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as game:
        watchdog = threading.Timer(120, game.kill)
        watchdog.start()
        try:
            yield game
        finally:
            watchdog.cancel()
            game.kill()


@pytest.mark.parametrize(("owner", "cell"), [("game", "arena"), ("cell", "living_arena")])
def test_the_arena_plays_into_its_second_wave(owner, cell, server, display, tmp_path):
    picture = tmp_path / "arena.png"
    with love([REPOSITORY / "clients/lua/arena", owner, "--screenshot", picture], server, display, tmp_path) as game:
        assert (game.stdout.read(), game.wait()) == ("", 0)
    assert picture.read_bytes().startswith(b"\x89PNG")
    (identity,) = tmp_path.rglob("logic-cells-*.json")
    cells = logic_cells.connect(server.url, json.loads(identity.read_text())["key"])
    assert cells.query(cell, "wave(Wave)").first()["Wave"] >= 2
    assert cells.query(cell, "grid_pos(hero, X, _), X > 2"), "the hero has crossed the floor"
    automata = cells.call("schedules.list", namespace=cell)["schedules"]
    automata += cells.call("triggers.list", namespace=cell)["triggers"]
    assert [(one["fired"] > 0, one["failed"]) for one in automata] == [(True, 0)] * (3 if owner == "cell" else 0)
    if automata:
        cells.call("schedules.remove", namespace=cell, name="step")


@pytest.mark.parametrize("program", re.findall(r"```lua\n(.*?)```", TUTORIAL, re.DOTALL), ids=["game", "cell"])
def test_the_tutorials_duel_is_won(program, server, display, tmp_path):
    (tmp_path / "clients").symlink_to(REPOSITORY / "clients")
    subprocess.run(re.search(r"^mkdir duel.*$", TUTORIAL, re.MULTILINE)[0], shell=True, cwd=tmp_path, check=True)
    (tmp_path / "duel/main.lua").write_text(program)
    with love([tmp_path / "duel"], server, display, tmp_path) as game:
        for line in game.stdout:
            assert re.fullmatch(r"The goblin (has \d+ hit points|falls)\n", line)
            if "falls" in line:
                return
    pytest.fail("the goblin never fell")
