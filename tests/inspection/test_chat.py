"""`ChatClient`, against a stand-in on loopback that also fails, hangs and talks nonsense."""

import json
import traceback
from _thread import interrupt_main
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from sktopic import LDA
from sktopic._utils import http
from sktopic.inspection import ChatClient, propose_names
from sktopic.inspection._chat import _is_local

KEY = "sk-secret123"


class StandIn(BaseHTTPRequestHandler):
    """Plays the server's `script`: a text to answer, or a function of the handler, per request."""

    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], question))
        step = self.server.script.pop(0)
        if not callable(step):
            step = sends(200, json.dumps({"choices": [{"message": {"content": step}}]}))
        with suppress(ConnectionError):
            step(self)

    def log_message(self, *arguments):
        pass


def sends(status, body="", **headers):
    def step(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body.encode())

    return step


def repeats(start, piece, pause):
    def step(handler):
        handler.wfile.write(start)
        while not handler.server.is_over.wait(pause):
            handler.wfile.write(piece)

    return step


HANGS = repeats(b"", b"", 0.05)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(http, "FIRST_PAUSE", 0.001)
    servers = []

    def start(*script):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), StandIn))
        server.script, server.seen, server.is_over = list(script), [], Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.is_over.set()
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_prompt_gets_its_answer(serve, path):
    server = serve("Grüße")
    assert ChatClient(server.url + path, "small", api_key=f"{KEY}\n")("Hello") == "Grüße"
    [(asked, authorization, question)] = server.seen
    assert (asked, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert question["model"] == "small"
    assert question["messages"] == [{"role": "user", "content": "Hello"}]


def test_a_busy_server_is_asked_again_and_a_strict_one_without_options(serve):
    server = serve(sends(503), sends(400), "one", "two")
    client = ChatClient(server.url, "small")
    assert [client("a"), client("b")] == ["one", "two"]
    assert ["max_tokens" in question for *_, question in server.seen] == [True, True, False, False]


def test_the_environment_adds_no_proxy_and_no_key(serve, monkeypatch, tmp_path):
    server, proxy = serve("direct"), serve("proxied")
    (tmp_path / "netrc").write_text("default login me password mine", encoding="utf-8")
    for name in "http_proxy", "HTTP_PROXY", "all_proxy":
        monkeypatch.setenv(name, proxy.url)
    for name, value in ("no_proxy", ""), ("NO_PROXY", ""), ("OPENAI_API_KEY", KEY):
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert ChatClient(server.url, "small")("a") == "direct"
    assert server.seen[0][1] is None
    assert not proxy.seen


def test_which_hosts_are_this_machine():
    assert all(map(_is_local, ["localhost", "llm.localhost.", "127.1", "::1", "::ffff:127.0.0.1"]))
    assert not any(map(_is_local, ["localhost.example.org", "192.0.2.1", "example.org"]))


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve("leaked")
    with pytest.raises(OSError, match="redirects"):
        ChatClient(serve(sends(307, Location=elsewhere.url)).url, "small")("private")
    assert not elsewhere.seen


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (sends(401, f"Wrong key {KEY}\x1b[2J"), "401.*Wrong key.*valid API key"),
        (sends(404, "no such model"), "404.*no such model.*model's name"),
        (sends(500), "500"),
        (sends(200, "<html>"), "not that of OpenAI"),
        (sends(200, '{"choices": []}'), "not that of OpenAI"),
        (sends(200, '{"choices": [{"message": {"content": 7}}]}'), "not that of OpenAI"),
        (sends(200, "[" * 100_000), "not that of OpenAI"),
        (lambda handler: None, "cannot be reached"),
        (repeats(b"HTTP/1.0 200 OK\r\n\r\n", b"x" * 65536, 0), "over 1,000,000 bytes"),
        (repeats(b"HTTP/1.0 302 Found\r\nLocation: /\r\n\r\n", b"x" * 65536, 0), "over 1,000,000"),
    ],
)
def test_failures_name_their_cause_and_no_secret(serve, step, message):
    client = ChatClient(f"{serve(step).url}/v1?key={KEY}", "small", api_key=KEY, retries=0)
    with pytest.raises(OSError, match=message) as caught:
        client("a")
    shown = "".join(traceback.format_exception(caught.value)) + repr(client)
    assert KEY not in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    "step",
    [
        HANGS,
        repeats(b"HTTP/1.0 200 OK\r\nSlow: ", b"x", 0.02),
        repeats(b"HTTP/1.0 200 OK\r\n\r\n", b" ", 0.02),
    ],
)
def test_the_timeout_bounds_the_whole_answer(serve, step):
    with pytest.raises(OSError, match=r"did not answer in 0\.2 seconds"):
        ChatClient(serve(step).url, "small", timeout=0.2)("a")


def test_ctrl_c_ends_the_wait(serve):
    with pytest.raises(KeyboardInterrupt):
        ChatClient(serve(lambda handler: (interrupt_main(), HANGS(handler))).url, "small")("a")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"url": "localhost:11434"}, "must start with http"),
        ({"url": None}, "must start with http"),
        ({"url": "http://"}, "name a host"),
        ({"url": "http://localhost:port"}, "name a host"),
        ({"url": f"http://me:{KEY}@localhost"}, "no password"),
        ({"model": " "}, "name for a model"),
        ({"api_key": f"{KEY}\nX: y"}, "without spaces"),
        ({"timeout": 0}, "positive number"),
        ({"retries": -1}, "at least 0"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message) as caught:
        ChatClient(**{"url": "http://localhost", "model": "small"} | arguments)
    assert KEY not in str(caught.value)


def test_names_outlast_a_server_that_goes_wrong(serve):
    texts = ["red card", "central bank", "guide dogs", "green tea", "old maps"] * 10
    model = LDA(5, random_state=0).fit(texts)
    server = serve("Name: First", sends(500), HANGS, "\x00{{{", "'Last'")
    client = ChatClient(server.url, "small", timeout=2, retries=0)
    with pytest.warns(UserWarning, match="3 of 5 topics"):
        names = propose_names(model, texts, language_model=client)
    assert names == ["First", *propose_names(model, texts)[1:4], "Last"]
