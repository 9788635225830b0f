"""Finding the server: the one that is named, or else a private `cells serve` that ends with this process."""

import json
import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field

from .errors import Unavailable

Location = str | os.PathLike[str]


@dataclass(eq=False)
class Server:
    url: str
    key: str = field(repr=False)
    stop: Callable[[], object] | None = None


def find(url: str | None, key: str | None, home: Location | None, binary: Location | None) -> Server:
    if url and (home or binary):
        raise ValueError("home and binary are for a local `cells`, and cannot go with a url")
    if not (home or binary):
        url = url or os.environ.get("CELLS_URL")
    if not url:
        if key:
            raise ValueError("a key needs the url of its server")
        return _start(_binary(binary), home)
    if not (key := key or os.environ.get("CELLS_KEY")):
        raise ValueError(f"{url} needs a key: pass key=, or set CELLS_KEY. `cells keys create` makes one")
    return Server(url, key)


def _binary(named: Location | None) -> str:
    named = named or os.environ.get("CELLS_BINARY")
    # A notebook's kernel often lacks the PATH of the shell that ran `cargo install`.
    for candidate in [os.fspath(named)] if named else ["cells", os.path.expanduser("~/.cargo/bin/cells")]:
        if found := shutil.which(candidate):
            return found
    message = f"cannot find the program `{os.fspath(named or 'cells')}`"
    hint = "install it with `cargo install --path crates/logic-cells`, set CELLS_BINARY, or pass a server's url"
    raise Unavailable({"code": "unavailable", "message": message, "hint": hint})


def _start(binary: str, home: Location | None) -> Server:
    environment = {**os.environ, "CELLS_HOME": os.path.expanduser(home)} if home else None
    with tempfile.TemporaryFile() as log:
        # The server ends when its input closes, so it cannot outlive us. In its own session, Ctrl-C misses it.
        process = subprocess.Popen(
            [binary, "serve", "--private"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=environment,
            start_new_session=True,
        )
        assert process.stdout
        if not (line := process.stdout.readline()):
            process.communicate()
            log.seek(0)
            cause = log.read().decode(errors="replace").strip()
            raise Unavailable({"code": "unavailable", "message": f"`{binary} serve` did not start: {cause}"})
    started = json.loads(line)
    server = Server(started["url"], started["key"])
    server.stop = weakref.finalize(server, _stop, process, os.getpid())
    return server


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    # A forked child has a copy of the client, and must leave the parent's server running.
    if os.getpid() == owner:
        process.terminate()
        process.communicate()
