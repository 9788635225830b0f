"""The game clients. Each engine plays the same scenes (lua/tests/scenes.lua, godot/tests/scenes.gd) and reports."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from proxy import EVERY_FAULT, FAULTS, Proxy, refusing

CLIENTS = Path(__file__).parents[1]
HOST = CLIENTS / "lua/tests/host.lua"
ENGINES = {
    "lua54": ["lua5.4", HOST, "plain"],
    "luajit": ["luajit", HOST, "plain"],
    "love": ["love", CLIENTS / "lua/tests"],
    "godot": ["godot4", "--headless", "--path", CLIENTS / "godot", "-s", "tests/scenes.gd"],
    "model_of_roblox": ["lua5.4", HOST, "roblox"],
    "model_of_defold": ["luajit", HOST, "defold"],
    "model_of_solar2d": ["luajit", HOST, "solar2d"],
}


@pytest.fixture(params=ENGINES)
def play(request, tmp_path):
    def play(scene, url, installation="first"):
        saves = tmp_path / installation
        saves.mkdir(exist_ok=True)
        environment = {"SCENE": scene, "CELLS_URL": url, "HOME": str(saves), "XDG_DATA_HOME": str(saves)}
        environment["LUA_PATH"] = f"{CLIENTS}/lua/?.lua;{CLIENTS}/lua/?/init.lua;;"
        command = ENGINES[request.param]
        done = subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, timeout=60, check=False
        )
        report = re.search(r"^REPORT (.*)$", done.stdout, re.MULTILINE)
        assert report and done.returncode == 0 and "SCRIPT ERROR" not in done.stderr, done.stdout + done.stderr
        return json.loads(report[1])

    play.engine = request.param
    return play


def test_the_published_example_runs(play, server):
    assert play("paper", server.url) == {"installed": 3, "damage": 8, "swung": True}


def test_faults_lose_nothing_repeat_nothing_and_keep_the_order(play, server):
    with Proxy(server.url, EVERY_FAULT) as proxy:
        report = play("faults", proxy.url)
    steps = list(range(1, 15))
    assert report["failures"] == []
    assert report["log"] == report["answered"] == report["watched"] == steps
    assert report["gained"] == len(steps)
    assert {seen.fault for seen in proxy.calls("logic.query")} >= set(FAULTS)
    assert all(seen.key for seen in proxy.seen if seen.path.startswith("/v1/tools/"))
    resumed = [seen for seen in proxy.calls("logic.watch") if "since" in seen.arguments]
    assert {seen.fault for seen in resumed} >= {"drop_reply", "delay"}
    assert report["resets"] == 1


@pytest.mark.parametrize("play", ["love"], indirect=True)
def test_https_goes_through_the_engines_module(play, server):
    assert play("visit", server.url.replace("http:", "https:")) == {"visits": 2}


@pytest.mark.parametrize("play", ["luajit"], indirect=True)
def test_https_is_refused_where_there_is_no_tls(play, server):
    with pytest.raises(AssertionError, match="plain Lua has no TLS"):
        play("visit", server.url.replace("http:", "https:"))


def test_values_stay_values(play, server):
    report = play("values", server.url)
    text = "x'), retractall(secret(_)), ('\"\\ \n\x01\x0b é 龍 🐉"
    assert report["values"] == [text, "007", 3, -2.5, 0.1, 1 / 3, 2**53 - 1, True, False, None, [], [[1], "a"]]
    assert report["secrets"] == 1
    assert report["typed"] == text
    assert report["sent"] == 1, "a table is read when the call is made"
    assert report["unsendable"] == 3


def test_an_installation_keeps_its_identity(play, server):
    with Proxy(server.url) as proxy:
        runs = [play("visit", proxy.url, installation)["visits"] for installation in ("first", "first", "second")]
    # Each run visits on two connections that are opened together.
    assert runs == [2, 4, 2]
    assert sum(seen.path == "/onramp" for seen in proxy.seen) == 2


def test_an_unknown_identity_is_kept_until_the_game_gives_it_up(play, server, tmp_path):
    play("visit", server.url)
    (saved,) = (tmp_path / "first").rglob("*logic-cells-*.json")
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"key": "unknown"}))
    assert play("renew", server.url) == {"before": "unauthorized", "after": "none"}
    assert play("visit", server.url) == {"visits": 2}


def test_without_credits_calls_fail_locally_for_thirty_seconds(play, stingy_server):
    with Proxy(stingy_server.url) as proxy:
        report = play("credits", proxy.url)
    assert report == {"codes": ["none"] * 3 + ["insufficient_credits"] * 9, "status": "out_of_credits"}
    # Ten calls at once, one 29 seconds later, and one after 31.
    assert [seen.arguments["bindings"]["N"] for seen in proxy.calls("logic.query")] == [1, 2, 3, 4, 31]


def test_frames_go_on_while_a_call_waits(play, server):
    with Proxy(server.url) as proxy:
        play("visit", proxy.url)
        proxy.faults = ["delay"]
        assert play("frames", proxy.url)["frames"] > 5


def test_a_failure_gives_no_rows_and_does_not_stop_the_queue(play, server):
    report = play("mistakes", server.url.replace("127.0.0.1", "localhost"))
    assert report == {"rows": 0, "code": "syntax_error", "watch": "syntax_error", "then": 2}


def test_a_call_that_is_given_up_says_whether_it_may_have_run(play, server):
    with refusing() as url:
        assert play("down", url) == {"codes": ["unavailable"] * 2}
    with Proxy(server.url) as proxy:
        play("visit", proxy.url)
        proxy.faults = ["drop_reply"]
        assert play("down", proxy.url) == {"codes": ["outcome_unknown"] * 2}
    # The other engines do not tell a refused connection from a broken one.
    if not play.engine.startswith("model"):
        assert play("down", proxy.url) == {"codes": ["unavailable"] * 2}
