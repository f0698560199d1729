"""A forge made of local repositories, and one loopback host for every index and API."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.repos import Repo

FORGE = "https://forge.invalid"


class Web:
    """`pages` maps a path to JSON, a status, or a function of the body that was posted."""

    def __init__(self):
        self.pages, self.asked = {"/v1/query": {}}, []


@pytest.fixture(autouse=True)
def web(data_dir, tmp_path, monkeypatch):
    web = Web()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, body=None):
            web.asked.append((self.path, body))
            page = web.pages.get(self.path, 404)
            page = page(body) if callable(page) else page
            self.send_response(page if isinstance(page, int) else 200)
            self.end_headers()
            self.wfile.write(json.dumps(page).encode())

        def do_POST(self):
            self.do_GET(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        web.url = f"http://127.0.0.1:{server.server_port}"
        for name in list(os.environ):
            if name.upper().startswith(("PIP_", "UV_INDEX", "UV_DEFAULT", "NPM_CONFIG", "GOPRIV")):
                monkeypatch.delenv(name)
        settings = {
            "JEV_OSV_URL": web.url,
            "JEV_DEPS_DEV_URL": web.url,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{web.url}/simple",
            "NPM_CONFIG_USERCONFIG": os.devnull,
            "NPM_CONFIG_REGISTRY": f"{web.url}/npm",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{(tmp_path / 'forge').as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": FORGE,
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        yield web
        server.shutdown()


@pytest.fixture
def forge(tmp_path):
    """Makes the repository that `https://forge.invalid/NAME` leads to."""
    return lambda name: Repo(tmp_path / "forge" / name)
