"""Serves a package that `zhadv export` wrote, on loopback. It needs nothing but that package.

    python serve.py sms_filter --port 8000

POST {"texts": ["..."]} to /predict, and the answer is a list with one {label: score} for each text.
"""

import argparse
import contextlib
import importlib
import json
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Only this machine can connect. The server has no authentication.
HOST = "127.0.0.1"
# A larger request is refused before it is read.
MAX_BYTES = 20_000_000


class Handler(BaseHTTPRequestHandler):
    # Keeps a client's connection open, and sends each answer at once.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # In seconds. A silent client does not hold its thread for ever.
    timeout = 60

    def do_POST(self):
        length = self.headers.get("Content-Length", "")
        if self.path != "/predict":
            self.refuse(HTTPStatus.NOT_FOUND, "Post to /predict.")
        elif not length.isdecimal():
            self.refuse(HTTPStatus.LENGTH_REQUIRED, "Give a Content-Length.")
        elif int(length) > MAX_BYTES:
            self.refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The limit is {MAX_BYTES} bytes.")
        else:
            self.predict(self.rfile.read(int(length)))

    def predict(self, body):
        package = self.server.package
        try:
            answers = package.predict(json.loads(body)["texts"])
        except (ValueError, KeyError, TypeError, RecursionError, package.ZhadvError) as error:
            self.refuse(HTTPStatus.BAD_REQUEST, f'Post JSON such as {{"texts": ["..."]}}: {error}')
        else:
            self.reply(HTTPStatus.OK, answers)

    def refuse(self, status, message):
        self.close_connection = True  # the request's body may be unread
        self.reply(status, {"error": message})

    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, *_):
        """An audit sends thousands of requests."""


def main():
    parser = argparse.ArgumentParser(description="Serve an exported package on loopback.")
    parser.add_argument("package", help="the --name that it was exported with")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
    given = parser.parse_args()
    package = importlib.import_module(given.package)
    package.load()
    with ThreadingHTTPServer((HOST, given.port), Handler) as server:
        server.package = package  # every request's thread shares it
        print(f"http://{HOST}:{server.server_port}/predict", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
