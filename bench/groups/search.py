"""Search over 100,000 entities and their 500,000 facts, over MCP, beside the reference memory server.

To embed them all takes the whole model over an hour. So they get vectors of the same width from its word table alone,
and the time that the whole model takes for a question, in a cell of one fact, is added.
"""

import json
import os
from pathlib import Path

from bench import systems
from bench.groups.cells import Home
from bench.groups.writes import Call, client, median, memory_graph, report
from bench.harness import Options, heading, require


def prepare(options: Options) -> tuple[Home, Path]:
    graph, _ = memory_graph(options)
    home = Home(options)
    folder = Path(home.env["CELLS_HOME"])
    home.seconds("load", "default", graph)
    home.seconds("assert", "small", "calls(e1, e2)")
    home.seconds("fetch-model")
    (folder / "table").mkdir()
    config = json.loads((folder / "model/config.json").read_text())
    (folder / "table/config.json").write_text(json.dumps({**config, "num_hidden_layers": 0}))
    for name in ("vocab.txt", "model.safetensors"):
        (folder / "table" / name).symlink_to(folder / "model" / name)
    (folder / "cells.toml").write_text("[search]\nmodel_folder = 'table'")
    home.seconds("search", "default", "e4711", "--wait", shows="e4711")
    return home, graph


def searching(call: Call, words: str, **arguments: object) -> float:
    return median(lambda n: call("logic_search", {"text": words.format(f"e{5000 + 37 * n}"), **arguments}), 101)


def compare(home: Home, graph: Path) -> None:
    server = require("mcp-server-memory", "@modelcontextprotocol/server-memory from npm")
    with client([server], {**os.environ, "MEMORY_FILE_PATH": str(graph)}) as call:
        theirs = median(lambda n: call("search_nodes", {"query": f"e{9000 + n}"}), 7)
    question = "which service calls {}?"
    with client([home.cells, "mcp"], home.env) as call:
        times = {
            "keywords, the first search of a process": call("logic_search", {"text": "e1", "ranking": "keywords"}),
            "keywords, a name": searching(call, "{}", ranking="keywords"),
            "keywords, a question": searching(call, question, ranking="keywords"),
            "keywords, words that every entity has": searching(call, "rust service", ranking="keywords"),
            "meaning, the first search of a process": call("logic_search", {"text": "e1"}),
        }
        scans = {"meaning": searching(call, question, ranking="meaning"), "both": searching(call, question)}
    settings = Path(home.env["CELLS_HOME"]) / "cells.toml"
    settings.rename(settings.with_suffix(".off"))
    with client([home.cells, "mcp"], home.env) as call:
        model = searching(call, question, namespace="small", ranking="meaning")
    settings.with_suffix(".off").rename(settings)
    times |= {f"{name}: {scan:.1f} to rank, {model:.1f} to embed": scan + model for name, scan in scans.items()}
    for work, ours in times.items():
        report(work, "ms", ours, "server-memory, a substring", theirs)


def run(options: Options) -> None:
    home, graph = prepare(options)
    title = f"Search over {'10,000' if options.quick else '100,000'} entities"
    heading(title, systems.versions(options.cells), ["Work", "Unit", "Ours", "Against", "Theirs", "Ratio"])
    compare(home, graph)
    print()
