import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from commit_miner.judge import JudgeError
from commit_miner.judge.offline.files import File, obtain

CONTENT = bytes(range(256)) * 40
FILE = File("owner/model", "0" * 40, "a/w.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        behaviour = self.server.script.pop(0)
        self.server.ranges.append(self.headers["Range"])
        start = 0 if behaviour == "whole" else int(self.headers["Range"][6:-1])
        self.send_response({"whole": 200, "refuse": 403}.get(behaviour, 206))
        self.send_header("Content-Length", len(CONTENT) - start)
        self.end_headers()
        sent = {"cut": CONTENT[:1000], "damage": CONTENT[::-1]}.get(behaviour, CONTENT)
        self.wfile.write(sent[start:])


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.script, server.ranges = [], []
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: url)
        monkeypatch.setenv("JEV_LOCAL_MODELS", str(tmp_path / "models"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def get(source=None):
    reports = []
    obtain(lambda *report: reports.append(report), source, (FILE,))
    assert FILE.path.read_bytes() == CONTENT
    return reports


@pytest.mark.parametrize("then", ["resume", "whole"])
def test_an_interrupted_download_is_taken_up(hub, then):
    hub.script += ["cut", then]
    with pytest.raises(JudgeError) as caught:
        get()
    assert caught.value.retryable and not FILE.path.exists()
    assert get()[-1] == (FILE.size, FILE.size)
    assert get() == []
    assert hub.ranges == ["bytes=0-", "bytes=1000-"]


@pytest.mark.parametrize(("fault", "said"), [("damage", "damaged"), ("refuse", "HTTP 403")])
def test_a_bad_download_is_not_kept(hub, fault, said):
    hub.script += [fault, "resume"]
    with pytest.raises(JudgeError, match=said):
        get()
    get()
    assert hub.ranges == ["bytes=0-"] * 2


def test_a_folder_of_any_layout_needs_no_network(hub, tmp_path):
    (source := tmp_path / "usb" / "deep").mkdir(parents=True)
    (source / "w.bin").write_bytes(CONTENT[::-1])
    with pytest.raises(JudgeError, match="holds no a/w"):
        get(source.parent)
    (source.parent / "w.bin").write_bytes(CONTENT)
    get(source.parent)
    assert not hub.ranges
