"""The Python package, against a real server."""

import asyncio
import datetime
import itertools
import json
import os
import pickle
import re
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import logic_cells
import pandas
import polars
import pytest
from conftest import serving
from logic_cells import errors
from proxy import EVERY_FAULT, FAULTS, Proxy, refusing

REPOSITORY = Path(__file__).parents[2]
RULES = "owner(api, ada). owner(web, bo). senior(ada). reviews(S) :- owner(S, P), senior(P)."


@pytest.fixture
def key(server):
    return server.key("--user", uuid.uuid4().hex)


@pytest.fixture
def cells(server, key):
    with logic_cells.connect(server.url, key) as client:
        client.load("c", RULES, source="rules")
        yield client


def test_rows_are_dicts_and_bindings_are_never_read_as_prolog(cells):
    assert list(cells.query("c", "owner(S, P)", bindings={"P": "ada"})) == [{"S": "api"}]
    values = ["x'), halt, ('", 10**30, 0.1, None, True, [[], "龍"]]
    assert cells.query("c", "Out = In", {"In": values}).first() == {"Out": values}
    assert cells.query("c", "Out = In", {"In": datetime.date(2027, 3, 5)}).all() == [{"Out": "2027-03-05"}]
    assert cells.query("c", "N is 7 ^ 9000").first()["N"] == 7**9000
    assert cells.query("c", "reviews(api)") and not cells.query("c", "reviews(web)")


def test_a_query_runs_without_being_iterated(cells):
    cells.query("c", "forall(between(1, 3, N), assertz(n(N)))")
    assert len(cells.query("c", "n(_)").all()) == 3


def test_the_writing_methods(cells):
    assert cells.assert_("c", "senior(bo)")["asserted_count"] == 1
    cells.assert_("c", {"subject": "Ada L", "relation": "knows", "object": "bo"})
    cells.constrain("c", "known(P) :- relation(_, knows, P).")
    assert cells.forget("c", "senior(ada)")["retracted"] == 1
    cells.install("c", "d20-core")
    reply = cells.batch("c", [{"op": "query", "prolog": "senior(P), known(P), ability_modifier(18, M)"}])
    assert reply["results"][0]["results"] == [{"P": "bo", "M": 4}]


def test_pages_are_fetched_as_they_are_reached_and_all_at_one_revision(server, key, cells):
    cells.assert_("c", (f"n({n})" for n in range(10)))
    with Proxy(server.url) as proxy, logic_cells.connect(proxy.url, key) as client:
        rows = client.query("c", "n(N)", page_size=4)
        cells.forget("c", "n(_)")
        assert len(proxy.seen) == 1
        assert [row["N"] for row in rows] == list(range(10))
        assert len(proxy.seen) == 3
    assert len(cells.query("c", "between(1, inf, N)", page_size=4, limit=10).all()) == 10
    assert next(itertools.islice(cells.query("c", "between(1, inf, N)", page_size=4), 20, None)) == {"N": 21}


def test_rows_that_are_cut_off_say_so(cells):
    with pytest.warns(logic_cells.IncompleteWarning):
        assert len(cells.query("c", "between(1, 9, N), assertz(n(N))", page_size=2).all()) == 2
    with pytest.warns(logic_cells.IncompleteWarning):
        assert not cells.query("c", "call_tool('no.such', [], [_ | _])")


def test_each_error_code_has_its_exception(server, cells):
    with pytest.raises(errors.PrologSyntaxError, match=r"line 1, column \d") as caught:
        cells.query("c", "owner(S")
    assert pickle.loads(pickle.dumps(caught.value)).details == caught.value.details
    with pytest.raises(errors.UnknownPredicate, match="owner/2"):
        cells.query("c", "ownr(S, P)")
    with pytest.raises(errors.Conflict):
        cells.assert_("c", "a(1)", expected_revision=99)
    with pytest.raises(errors.UnknownTool):
        cells.call("../me")
    with pytest.raises(errors.Unauthorized):
        logic_cells.connect(server.url, "wrong").query("c", "true")
    with refusing() as url, pytest.raises(errors.Unavailable):
        logic_cells.connect(url, "key").query("c", "true")


def test_a_lost_reply_is_an_unknown_outcome_and_is_not_sent_again(server, key, cells):
    with Proxy(server.url, ["drop_reply"]) as proxy, pytest.raises(errors.OutcomeUnknown):
        logic_cells.connect(proxy.url, key).query("c", "assertz(n(1))")
    assert len(cells.query("c", "n(_)").all()) == 1


def test_with_retries_each_write_happens_once(server, key, cells):
    with Proxy(server.url, EVERY_FAULT) as proxy, logic_cells.connect(proxy.url, key, timeout=0.4, retries=9) as client:
        for n in range(12):
            client.query("c", "assertz(n(N))", {"N": n})
    assert {seen.fault for seen in proxy.seen} >= set(FAULTS)
    assert [row["N"] for row in cells.query("c", "n(N)")] == list(range(12))


def test_a_write_that_may_have_run_is_not_reported_as_unsent(server, key, monkeypatch):
    send, sent = httpx.Client.send, []

    def lose_the_reply_and_then_the_server(http, request):
        if sent:
            raise httpx.ConnectError("refused")
        sent.append(send(http, request))
        raise httpx.ReadError("reset")

    monkeypatch.setattr(httpx.Client, "send", lose_the_reply_and_then_the_server)
    with logic_cells.connect(server.url, key, retries=1) as client, pytest.raises(errors.OutcomeUnknown):
        client.query("lost", "assertz(n(1))")
    assert sent[0].is_success


def test_threads_share_a_client(cells):
    with ThreadPoolExecutor(4) as pool:
        squares = pool.map(lambda n: cells.query("c", "S is N * N", {"N": n}).first()["S"], range(40))
    assert list(squares) == [n * n for n in range(40)]


def test_a_watch_outlasts_faults_and_resumes_from_an_update(server, key, cells):
    with Proxy(server.url, ["pass", "drop_reply", "cut_reply"]) as proxy:
        updates = logic_cells.connect(proxy.url, key).watch("c", "reviews(S)")
        assert next(updates).rows == [{"S": "api"}]
        cells.assert_("c", "senior(bo)")
        update = next(updates)
    assert (update.reset, update.gained, update.rows) == (False, [{"S": "web"}], [{"S": "api"}, {"S": "web"}])
    cells.forget("c", "senior(ada)")
    later = next(cells.watch("c", "reviews(S)", after=update))
    assert (later.lost, later.rows) == ([{"S": "api"}], [{"S": "web"}])
    assert next(cells.watch("c", after=update)).changes[0]["removed"] == ["senior(ada)"]
    assert next(cells.watch("c", "review(S)")).undefined == ["review/1"]


def test_pandas_frames_go_in_and_come_out_whole(cells):
    frame = pandas.DataFrame(
        {
            "id": pandas.array([2**60 + 1, None], dtype="Int64"),
            "price": [1 / 3, float("nan")],
            "zip": ["007", "it's"],
            "paid": [True, False],
        }
    )
    cells.load_frame("c", "order", frame)
    pandas.testing.assert_frame_equal(cells.table("c", "order/4", page_size=1).to_pandas(), frame)
    dated = pandas.DataFrame({"day": pandas.to_datetime(["2027-03-05", None])}, pandas.Index(["a", "b"], name="key"))
    cells.load_frame("c", "dated", dated)
    assert cells.query("c", "dated(K, D)").all() == [{"K": "a", "D": "2027-03-05T00:00:00"}, {"K": "b", "D": None}]
    with pytest.raises(ValueError, match="more than one column"):
        cells.load_frame("c", "twice", pandas.DataFrame([[1, 2]], columns=["a", "a"]))


def test_polars_frames_go_in_and_come_out_whole(cells):
    frame = polars.DataFrame({"id": [2**60 + 1, None], "price": [1 / 3, None], "zip": ["007", "x"]})
    cells.load_frame("c", "order", frame, source="orders")
    cells.load_frame("c", "order", frame, source="orders")
    assert cells.table("c", "order/3").to_polars().equals(frame)


@pytest.mark.parametrize("values", [[2**53 + 1, 1.5], [1, "a"], [True, 2], [[1, 2], ["a"]], [1, 1.5], [[1], [1.5]]])
def test_a_column_of_mixed_values_keeps_each(cells, values):
    rows = cells.query("c", "member(X, Values)", {"Values": values})
    for column in (rows.to_pandas()["X"].tolist(), rows.to_polars()["X"].to_list()):
        assert column == values and (column[0] is True) == (values[0] is True)


def test_tables_and_proofs_display_and_text_stays_text(cells):
    cells.assert_("c", "owner('<b>x</b>', ada)")
    rows = cells.query("c", "reviews(S)")
    assert repr(rows) == "S\napi\n<b>x</b>\n(2 rows)"
    proof = cells.explain("c", "reviews(S)", {"S": "<b>x</b>"})
    for html in (rows._repr_html_(), proof._repr_html_()):
        assert "&lt;b&gt;x" in html and "<b>" not in html
    assert "there may be more" in repr(cells.query("c", "reviews(S)", limit=1))
    for goal, holds in (("reviews(api)", True), ("reviews(web)", False)):
        explanation = cells.explain("c", goal)
        assert bool(explanation) is holds
        assert repr(explanation).splitlines()[:3] == cells.explain("c", goal, format="text")["text"].splitlines()[:3]
    assert "undecided" in repr(cells.explain("c", "call_tool('store.get', [], _)"))


def test_tool_definitions_have_each_apis_shape(cells):
    tools = cells.tools(["logic.ask"], namespace="c")
    (anthropic,) = tools.anthropic()
    schema = anthropic.pop("input_schema")
    assert anthropic["name"] == "logic_ask" and "prolog" in schema["properties"]
    assert "namespace" not in schema["properties"]
    assert tools.openai() == [{"type": "function", "function": anthropic | {"parameters": schema}}]
    assert tools.openai_responses() == [anthropic | {"type": "function", "parameters": schema, "strict": False}]
    assert tools.gemini() == [{"function_declarations": [anthropic | {"parameters_json_schema": schema}]}]


def test_a_models_call_stays_in_its_toolbox_and_within_the_token_budget(cells):
    tools = cells.tools(namespace="c", read_only=True)

    def run(name, arguments):
        return json.loads(tools.run(name, arguments))

    assert run("logic_ask", '{"namespace": "other", "prolog": "reviews(S)"}')["results"] == [{"S": "api"}]
    assert run("logic_assert", {"facts": ["a(1)"]})["error"]["code"] == "unknown_tool"
    assert run("logic_ask", '{"prolog": ')["error"]["code"] == "invalid_argument"
    assert run("logic_ask", {"prolog": "a("})["error"]["code"] == "syntax_error"
    page = run("logic_ask", {"prolog": "between(1, 20000, N)"})
    assert page["cursor"] and len(page["results"]) < 20000


def test_the_async_client_does_the_same(server, key):
    async def main():
        async with logic_cells.connect_async(server.url, key) as cells:
            await cells.load("c", RULES)
            rows = await cells.query("c", "between(1, 5, N)", page_size=2)
            assert [row["N"] async for row in rows] == [1, 2, 3, 4, 5]
            assert (await (await cells.table("c", "owner/2")).to_pandas()).shape == (2, 2)
            assert await cells.explain("c", "reviews(api)")
            assert "api" in await (await cells.tools(namespace="c")).run("logic_ask", {"prolog": "reviews(S)"})
            updates = cells.watch("c", "reviews(S)")
            await anext(updates)
            update, _ = await asyncio.gather(anext(updates), cells.assert_("c", "senior(bo)"))
            assert update.gained == [{"S": "web"}]
            with pytest.raises(errors.UnknownPredicate):
                await cells.query("c", "nothing(1)")

    asyncio.run(main())


def test_a_local_cells_needs_no_set_up_and_shares_its_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CELLS_HOME", str(tmp_path))
    with logic_cells.connect() as cells:
        cells.assert_("c", "a(1)")
    assert logic_cells.connect().query("c", "a(X)").all() == [{"X": 1}]
    with serving(tmp_path) as server:
        monkeypatch.setenv("CELLS_URL", server.url)
        monkeypatch.setenv("CELLS_KEY", server.key("--read-only"))
        with pytest.raises(errors.Forbidden):
            logic_cells.connect().assert_("c", "a(2)")


def test_a_local_cells_ends_when_python_is_killed(tmp_path):
    script = "import logic_cells, os, sys; c = logic_cells.connect(home=sys.argv[1]); print(c._server.url, flush=True)"
    command = [sys.executable, "-c", f"{script}; os.kill(os.getpid(), 9)", tmp_path]
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY / "clients/python")}
    url = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False).stdout.strip()
    with pytest.raises(httpx.TransportError):
        for _ in range(200):
            httpx.get(f"{url}/healthz")
            time.sleep(0.05)
    assert url.startswith("http://127.0.0.1:")


def test_a_local_cells_that_cannot_start_says_why(tmp_path):
    with pytest.raises(errors.Unavailable, match="cannot find"):
        logic_cells.connect(binary=tmp_path / "missing")
    (tmp_path / "cells.toml").write_text("[limits]\nsecond = 1")
    with pytest.raises(errors.Unavailable, match="second"):
        logic_cells.connect(home=tmp_path)


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("CELLS_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY / "clients/python"))
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL)
    output = subprocess.check_output([sys.executable, "-W", "error", "-c", "\n".join(blocks)], text=True)
    assert output.startswith("api\nweb\n") and output.endswith("{'Service': 'web'}\n")
