"""A built-in corpus whose download fails, with real workers and a mirror on loopback."""

import re
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

CAUSES = {
    "cut off": "cut off|broke|IncompleteRead",
    "altered": "checksum",
    404: r"\b404\b",
    503: r"\b503\b",
}


@pytest.fixture
def mirror(shared, tmp_path, monkeypatch):
    """Serve the public corpora, with the `fault` that is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content, fault = (shared / "data" / self.path[1:]).read_bytes(), server.fault
            self.send_response(fault if isinstance(fault, int) else 200)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After", "0")
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(
                    {"cut off": content[:1000], "altered": content[::-1]}.get(fault, content)
                )

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("SKTOPIC_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SKTOPIC_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_the_pages_name_the_cause_and_a_retry_works(mirror, client, board, fields, until, tmp_path):
    def resume_with(fault):
        mirror.fault = fault
        client.post("/experiments/1/resume")
        until(lambda: board.workspace.experiments()[0].state != "queued", seconds=180)
        return board.workspace.experiments()[0].state

    client.post("/new", data=fields({"corpus": "tweet", "searched": []}))
    client.post("/experiments/1/pause")
    with board.supervisor:
        for fault, cause in CAUSES.items():
            assert resume_with(fault) == "failed"
            for page, mark in ("/", "error"), ("/experiments/1", "notice bad"):
                text = client.get(page).text
                shown = re.search(f'class="{mark}">(.*?)<', text, re.DOTALL)[1]
                assert "Tweet.txt" in shown
                assert re.search(cause, shown), shown
                assert "Resume" in text
            assert not [path for path in tmp_path.glob("data/**/*") if path.is_file()]
        assert resume_with(None) == "done"
    assert 'class="notice bad"' not in client.get("/experiments/1").text
    assert len(client.get("/experiments/1/trials/0/theta.csv").text.splitlines()) == 1 + 2472
