import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.append(self.headers["Authorization"])
        self.server.requests.append(request)
        status, body, *headers = self.server.respond(request)
        self.send_response(status)
        for header in (("Content-Type", "application/json"), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def start_server():
    """On loopback. A server's `respond` maps a request to a status, a body and any headers."""
    started = []

    def start(respond):
        mock = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        mock.requests, mock.keys, mock.respond = [], [], respond
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        started.append(mock)
        return mock

    yield start
    for mock in started:
        mock.shutdown()
        mock.server_close()
