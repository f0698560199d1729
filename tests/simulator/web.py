"""A stand-in's two endpoints, over HTTP."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.simulator.faults import Refusal, typed


class Host:
    """Serves its `path`, `post` and `list_models` on loopback, for the length of a `with` block."""

    def __enter__(self):
        self._closing = threading.Event()
        self._server = Server(self)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, simulator):
        super().__init__(("127.0.0.1", simulator.port), _Handler)
        self.simulator = simulator


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # Headers and body leave in one packet.

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()

    def do_GET(self):
        self._serve("/v1/models", self.server.simulator.list_models)

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._serve(self.server.simulator.path, self.server.simulator.post, content)

    def log_message(self, *_):
        pass

    def _serve(self, path, endpoint, *arguments):
        try:
            if self.path != self.server.simulator.prefix + path:
                raise typed(404, "not_found", "No such path")
            status, body, headers = 200, endpoint(self.headers, *arguments), {}
        except Refusal as refusal:
            status, body, headers = refusal.status, refusal.body, refusal.headers
        if body is None:
            self.close_connection = True
            return
        is_page = isinstance(body, str)
        content = (body if is_page else json.dumps(body)).encode()
        self.send_response_only(status)
        for name, value in {
            "Content-Type": "text/html" if is_page else "application/json",
            "Content-Length": len(content),
            "x-typesafe-request-id": f"req_{len(self.server.simulator.calls)}",
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
