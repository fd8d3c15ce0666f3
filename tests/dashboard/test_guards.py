"""Who gets in."""

import io
import mimetypes
import os
import re
import socket
import stat
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
import requests

from sktopic.cli import main
from sktopic.dashboard._app import create_app
from sktopic.dashboard._guards import COOKIE
from sktopic.dashboard._workspace import Workspace

TOKEN = "a-token-long-enough"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def paths(app, method):
    examples = {"key": "1", "trial": 0, "action": "delete", "file": "theta.csv"}
    rules = [r for r in app.url_map.iter_rules() if method in r.methods and "static" not in r.rule]
    assert len(rules) >= 8
    return [rule.build(examples, append_unknown=False)[1] for rule in rules]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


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
    client = create_app(board, TOKEN).test_client(use_cookies=False)
    response = client.get("/", headers={"Host": host, "Cookie": f"{COOKIE}={TOKEN}"})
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
def test_every_write_from_elsewhere_is_refused(board, visit, headers):
    client = visit(board)
    del client.environ_base["HTTP_ORIGIN"]
    assert client.get("/").status_code == 200
    for path in paths(client.application, "POST"):
        assert client.post(path, headers=headers).status_code == 403
    assert not board.workspace.experiments()


def test_by_default_nothing_is_read_or_deleted_without_the_token(server, survey, board):
    server.post("/corpora", files={"file": ("survey.csv", survey)})
    home, app = server.session.get(server.link).url.rstrip("/"), create_app(board)
    with requests.Session() as other:
        other.trust_env, other.headers["Origin"] = False, server.url
        for method in "GET", "POST":
            for path in paths(app, method):
                refusal = other.request(method, server.url + path)
                assert refusal.status_code == other.request(method, home + path).status_code == 403
                assert urlsplit(home).path not in refusal.text
    assert list(Workspace(server.folder).uploads()) == ["1"]

    old = server.token
    server.kill()
    server.start()
    assert server.token != old


def test_the_browser_is_given_a_private_file_and_no_token(tmp_path, monkeypatch, capsys):
    class Server:
        def __init__(self, app, **options):
            pass

        def run(self):
            link, address = (
                re.search(r"http:\S+", capsys.readouterr().out)[0],
                opened.get(timeout=60),
            )
            page = Path(url2pathname(urlsplit(address).path))
            assert link.partition("?token=")[2] not in address
            assert f'url={link}"' in page.read_text(encoding="utf-8")
            assert page.parent == tmp_path / "sktopic-dashboard"

    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("waitress.create_server", Server)
    assert main(["dashboard", str(tmp_path), "--port=0"]) == 0
    assert not list(tmp_path.rglob("*.html"))


@posix
def test_only_the_own_folder_is_made_private(tmp_path):
    (mine := tmp_path / "mine.csv").touch()
    mine.chmod(0o644)
    tmp_path.chmod(0o755)
    own = Workspace(tmp_path).own
    assert mode(own) == 0o700
    own.chmod(0o775)
    Workspace(tmp_path)
    assert [mode(own), mode(tmp_path), mode(mine)] == [0o700, 0o755, 0o644]


@posix
def test_a_link_is_followed_only_to_a_folder_that_is_ours(tmp_path):
    ours, other = Workspace(tmp_path / "first").own, tmp_path / "other"
    other.mkdir()
    for folder in ours, other:
        folder.chmod(0o755)
    (link := tmp_path / "sktopic-dashboard").symlink_to(other)
    with pytest.raises(OSError, match=r"Other users could read .*other"):
        Workspace(tmp_path)
    assert (mode(other), list(other.iterdir())) == (0o755, [])
    link.unlink()
    link.symlink_to(ours)
    Workspace(tmp_path)
    assert mode(ours) == 0o700


@posix
def test_a_folder_that_stays_open_is_refused(board, monkeypatch):
    board.workspace.own.chmod(0o777)
    monkeypatch.setattr(Path, "chmod", lambda *_: None)  # as on a FAT disk
    with pytest.raises(OSError, match=r"cannot be made private.* home folder"):
        Workspace(board.workspace.folder)


def test_a_public_dashboard_needs_its_token(board):
    client = create_app(board, TOKEN, is_public=True).test_client()
    address = {"base_url": "http://lab.example:8675"}
    for path in "/", "/?token=", "/?token=wröng", "/compare", "/experiments/1/trials/0/theta.csv":
        assert client.get(path, **address).status_code == 403
    own = {"Origin": address["base_url"]}
    assert client.post("/example", headers=own, **address).status_code == 403

    entry = client.get(f"/?token={TOKEN}", **address)
    home = entry.location
    assert TOKEN not in home
    assert "HttpOnly" in entry.headers["Set-Cookie"]
    assert client.get(home, **address).status_code == 200
    assert client.get(home, base_url="http://other.example:8675").status_code == 403
    other = {"Origin": "http://other.example"}
    assert client.post(f"{home}example", headers=other, **address).status_code == 403
    assert client.post(f"{home}example", headers=own, **address).status_code == 303


def test_asking_for_another_address_makes_a_token(tmp_path, monkeypatch, capsys):
    class Listener(socket.socket):  # is bound to nothing
        def getsockname(self):
            return "192.0.2.1", 8675

    class Server:
        def __init__(self, app, **options):
            self.client = app.test_client()

        def run(self):
            token = capsys.readouterr().out.partition("?token=")[2].split()[0]
            for path in "/", f"/?token={token}":
                response = self.client.get(path, base_url="http://lab", follow_redirects=True)
                statuses.append(response.status_code)

    statuses = []
    monkeypatch.delenv("SKTOPIC_DASHBOARD_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: Listener())
    monkeypatch.setattr("waitress.create_server", Server)
    assert main(["dashboard", str(tmp_path), "--host=192.0.2.1", "--no-browser"]) == 0
    assert statuses == [403, 200]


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


def test_scripts_keep_their_type_whatever_the_system_calls_them(board, visit, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    with visit(board).get("/plotly.min.js") as response:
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
