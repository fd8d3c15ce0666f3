"""Who gets in."""

import io
import mimetypes
import socket

import pytest

from sktopic.cli import main
from sktopic.dashboard._app import create_app

TOKEN = "a-token-long-enough"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8675", 200),
        ("127.0.0.1:8675", 200),
        ("[::1]:8675", 200),
        ("other.example", 403),
        ("localhost.other.example:8675", 403),
        ("127.0.0.1.other.example", 403),
    ],
)
def test_only_this_machines_names_are_served(board, host, status):
    client = create_app(board).test_client()
    response = client.get("/", headers={"Host": host})
    assert response.status_code == status
    assert (board.workspace.folder.name in response.text) == (status == 200)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "http://localhost", "Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_every_write_from_elsewhere_is_refused(board, headers):
    app = create_app(board)
    examples = {"key": "1", "trial": 0, "action": "delete"}
    writes = [rule for rule in app.url_map.iter_rules() if "POST" in rule.methods]
    assert len(writes) >= 8
    for rule in writes:
        path = rule.build(examples, append_unknown=False)[1]
        assert app.test_client().post(path, headers=headers).status_code == 403
    assert not board.workspace.experiments()


def test_a_public_dashboard_needs_its_token(board):
    with pytest.raises(ValueError, match="needs a token"):
        create_app(board, is_public=True)
    client = create_app(board, TOKEN, is_public=True).test_client()
    address = {"base_url": "http://lab.example:8675"}
    for path in "/", "/?token=", "/?token=wröng", "/compare", "/experiments/1/trials/0/theta.csv":
        assert client.get(path, **address).status_code == 403
    own = {"Origin": address["base_url"]}
    assert client.post("/example", headers=own, **address).status_code == 403

    entry = client.get(f"/?token={TOKEN}", **address)
    assert entry.location == "/"
    assert "HttpOnly" in entry.headers["Set-Cookie"]
    assert client.get("/", **address).status_code == 200
    assert client.get("/", base_url="http://other.example:8675").status_code == 403
    other = {"Origin": "http://other.example"}
    assert client.post("/example", headers=other, **address).status_code == 403
    assert client.post("/example", headers=own, **address).status_code == 303


def test_asking_for_another_address_makes_a_token(tmp_path, monkeypatch, capsys):
    class Listener(socket.socket):  # is bound to nothing
        def getsockname(self):
            return "192.0.2.1", 8675

    class Server:
        def __init__(self, app, **options):
            self.client = app.test_client()

        def run(self):
            token = capsys.readouterr().out.partition("?token=")[2].split()[0]
            statuses.extend(self.client.get(p).status_code for p in ("/", f"/?token={token}", "/"))

    statuses = []
    monkeypatch.delenv("SKTOPIC_DASHBOARD_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: Listener())
    monkeypatch.setattr("waitress.create_server", Server)
    assert main(["dashboard", str(tmp_path), "--host=192.0.2.1", "--no-browser"]) == 0
    assert statuses == [403, 302, 200]


def test_a_port_in_use_is_named(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["dashboard", str(tmp_path), f"--port={port}", "--no-browser"]) == 1
    assert f"Port {port} is in use" in capsys.readouterr().err


def test_pages_may_run_only_our_own_scripts(client):
    for path in "/", "/nowhere":
        policy = client.get(path).headers["Content-Security-Policy"]
        assert "default-src 'none'; script-src 'self';" in policy
        assert "unsafe" not in policy


def test_scripts_keep_their_type_whatever_the_system_calls_them(board, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    with create_app(board).test_client().get("/plotly.min.js") as response:
        assert response.mimetype == "text/javascript"


def test_an_upload_over_the_stated_limit_is_refused(client, board):
    assert "up to 200 MB" in client.get("/corpora").text
    client.application.config["MAX_CONTENT_LENGTH"] = 1000
    response = client.post("/corpora", data={"file": (io.BytesIO(b"word " * 1000), "big.txt")})
    assert response.status_code == 413
    assert "over 200 MB" in response.text
    assert list(board.workspace.uploads()) == ["1"]


@pytest.mark.parametrize("name", ["../../out.txt", "/out.txt", "..", "NUL", "é" * 900 + ".txt"])
def test_a_files_name_is_never_a_path(name, client, board, tmp_path):
    before = set(tmp_path.rglob("*"))
    client.post("/corpora", data={"file": (io.BytesIO(b"a cat\na dog\n"), name)})
    folder, file = sorted(set(tmp_path.rglob("*")) - before)
    assert folder == board.workspace.own / "uploads" / "2"
    assert file.stem == "upload"
    assert board.workspace.uploads()["2"].preview.n_documents == 2
