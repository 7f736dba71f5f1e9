"""Scripted HTTP servers on loopback, for the tests of network victims."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from zhadv.core.victim_spec import VictimSpec
from zhadv.execution.victims import open_victim
from zhadv.plugins.victims import endpoint

CLASSES = ["ham", "spam"]


class Handler(BaseHTTPRequestHandler):
    """Follows the server's script, a step a request, and repeats the last step."""

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.arrived = time.monotonic()
        self.server.seen.append(self)
        script = self.server.script
        with suppress(OSError):  # the client may have given up
            script[min(len(self.server.seen), len(script)) - 1](self)

    def reply(self, content, status=200, **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content_Length": len(content)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def replying(content, status=200, **headers):
    return lambda request: request.reply(content, status, **headers)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(endpoint, "FIRST_BACKOFF_SECONDS", 0.001)
    servers = []

    def start(*script, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.script, server.seen, server.stopping = script, [], threading.Event()
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.stopping.set()
        server.shutdown()
        server.server_close()


def ask(spec, texts=CLASSES, multi_label=False, **options):
    """Each text's label, or its error as a message in brackets."""
    with open_victim(VictimSpec(spec, **options), CLASSES, multi_label) as checked:
        return [getattr(verdict, "label", f"[{verdict}]") for verdict in checked.ask(texts)]


def verdicts_of(spec, texts, **options):
    with open_victim(VictimSpec(spec, **options), CLASSES) as checked:
        return checked.ask(texts)
