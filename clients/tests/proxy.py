"""An HTTP proxy on loopback that drops, delays, repeats and cuts what passes to one server, and records it."""

import contextlib
import http.client
import itertools
import json
import socket
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

DELAY = 0.6
FAULTS = ["drop_request", "drop_reply", "delay", "repeat", "repeat_late", "cut_reply", "bad_gateway", "chunked"]
# Each fault is followed by a clean exchange, so that a client's pauses stay short.
EVERY_FAULT = [way for fault in FAULTS for way in (fault, "pass")]


@dataclass
class Seen:
    path: str
    key: str | None
    arguments: dict
    fault: str


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError, http.client.HTTPException):
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        fault = self.server.record(self.path, self.headers["Idempotency-Key"], json.loads(body))
        request = (self.path, body, dict(self.headers))
        if fault == "delay":
            time.sleep(DELAY)
        if fault in ("repeat", "repeat_late"):
            self.server.repeat(DELAY if fault == "repeat_late" else 0, request)
        if fault != "drop_request":
            status, reply = self.server.forward(*request)
        self.close_connection = fault in ("drop_request", "drop_reply", "cut_reply")
        if fault.startswith("drop"):
            return
        if fault == "bad_gateway":
            status, reply = 502, b"<html>Bad Gateway</html>"
        self.send_response(status)
        if fault == "chunked":
            self.send_header("Transfer-Encoding", "chunked")
            reply = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (reply[:7], reply[7:], b""))
        else:
            self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply[: len(reply) // 2] if fault == "cut_reply" else reply)


class Proxy(ThreadingHTTPServer):
    """Each path goes through `faults` in a cycle of its own, so that a run meets the same ones every time."""

    def __init__(self, target, faults=("pass",)):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen = []
        self.faults = faults
        self._target = urlsplit(target).netloc
        self._turns = {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def record(self, path, key, arguments):
        turn = next(self._turns.setdefault(path, itertools.count()))
        fault = self.faults[turn % len(self.faults)]
        self.seen.append(Seen(path, key, arguments, fault))
        return fault

    def forward(self, path, body, headers):
        with contextlib.closing(http.client.HTTPConnection(self._target)) as connection:
            connection.request("POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def repeat(self, delay, request):
        def again():
            with contextlib.suppress(OSError, http.client.HTTPException):
                self.forward(*request)

        timer = threading.Timer(delay, again)
        timer.daemon = True
        timer.start()

    def calls(self, tool):
        return [seen for seen in self.seen if seen.path == f"/v1/tools/{tool}"]


@contextlib.contextmanager
def refusing():
    """An address that refuses connections: a port that is held, and not listened on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
