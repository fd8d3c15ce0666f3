import csv
import io
import re
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
import requests

from sktopic.dashboard._app import create_app
from sktopic.dashboard._board import Board
from sktopic.dashboard._corpora import Corpus, look_at
from sktopic.dashboard._form import ExperimentForm, usual_plan
from sktopic.dashboard._guards import COOKIE
from sktopic.dashboard._plan import Plan
from sktopic.dashboard._supervisor import Supervisor
from sktopic.dashboard._worker import carry_out
from sktopic.dashboard._workspace import Workspace
from sktopic.datasets import make_topic_corpus

TOKEN = "a-token-long-enough"
QUICK = {
    "corpus": "1",
    "low.n_components": "2",
    "high.n_components": "6",
    "searched": ["n_components", "doc_topic_prior"],
    "fixed.max_iter": "20",
    "setting.n_iter": "4",
    "setting.n_repeats": "2",
    "setting.surrogate": "random",
}


@pytest.fixture(scope="session")
def survey():
    """Return a CSV file with three planted topics, whose text column is not obvious."""
    corpus, file = make_topic_corpus(60, 3, n_words=60, random_state=0).corpus, io.StringIO()
    others = "no more to say " + corpus["text"][::-1]
    rows = zip(corpus["text"], others, corpus["label"], strict=True)
    csv.writer(file).writerows([["Liked", "Disliked", "Group"], *rows])
    return file.getvalue().encode()


@pytest.fixture(scope="session")
def fields():
    """Return a way to fill in the form for a quick experiment on the first upload."""

    def fill(changes=(), model="LDA"):
        return (
            ExperimentForm.of(usual_plan(model)).values.to_dict(flat=False) | QUICK | dict(changes)
        )

    return fill


@pytest.fixture
def board(tmp_path):
    """Return a board whose supervisor was not started, so that nothing runs by itself."""
    workspace = Workspace(tmp_path / "workspace")
    return Board(workspace, Supervisor(workspace))


@pytest.fixture(scope="session")
def visit():
    """Return a way to get a client of a board, with the token and of the dashboard's origin."""

    def client_of(board):
        app = create_app(board, TOKEN)
        app.testing = True
        client = app.test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://localhost"
        client.set_cookie(COOKIE, TOKEN)
        return client

    return client_of


@pytest.fixture
def client(board, survey, visit):
    """Return a client that has uploaded the survey."""
    client = visit(board)
    client.post("/corpora", data={"file": (io.BytesIO(survey), "survey.csv")})
    client.post("/corpora/1", data={"text_column": "Liked", "label": "group"})
    return client


@pytest.fixture
def work(board, tmp_path_factory):
    """Return a way to do a worker's job in this process."""

    def do(key, trial=None):
        experiment = board.entries()[key].experiment
        upload, scratch = board.workspace.path(experiment.plan.corpus), tmp_path_factory.mktemp("w")
        carry_out(experiment.plan.to_json(), upload, experiment.folder, scratch, trial)
        board.workspace.update(experiment, "done", [])

    return do


@pytest.fixture
def store_guessed(survey, tmp_path_factory):
    """Return a way to store what a release that guessed Windows-1252 would have.

    That is an upload with no encoding, and a paused experiment with two of its three trials.
    """

    def store(workspace):
        content = io.BytesIO(survey.decode().replace("w", "café").encode("cp1252"))
        options = {"text_column": "Liked", "encoding": "cp1252"}
        with workspace.receiving(Corpus("", "old.csv", [], "group", options), content) as corpus:
            read = look_at(corpus, path := workspace.path(corpus))
            corpus = replace(read.corpus, options={"text_column": "Liked"})
            workspace.describe(replace(read, corpus=corpus))
        settings = {"n_iter": 2, "n_repeats": 1, "surrogate": "random", "random_state": 0}
        space = {"n_components": [2, 3, 4, 5]}
        plan = Plan(read.corpus, "LDA", space, {"max_iter": 10}, settings=settings)
        workspace.add("Old", replace(plan, corpus=corpus, settings=settings | {"n_iter": 3}))
        experiment = workspace.experiments()[-1]
        workspace.update(experiment, "paused", [])
        carry_out(plan.to_json(), path, experiment.folder, tmp_path_factory.mktemp("old"), None)

    return store


class Server:
    """The real command, on a free port of the loopback address. A browser gets in by `link`."""

    def __init__(self, folder):
        self.folder, self.process = folder, None

    def start(self):
        command = ["sktopic", "dashboard", str(self.folder), "--port=0", "--no-browser"]
        self.process = psutil.Popen([sys.executable, "-m", *command], stdout=subprocess.PIPE)
        links = (re.search(rb"((http://\S+)/\?token=(\S+))", line) for line in self.process.stdout)
        self.link, self.url, self.token = map(bytes.decode, next(filter(None, links)).groups())
        self.session = requests.Session()
        self.session.cookies[COOKIE] = self.token
        self.session.trust_env, self.session.headers["Origin"] = False, self.url

    def post(self, path, data=None, **options):
        self.session.post(self.url + path, data, timeout=60, **options).raise_for_status()

    def experiments(self):
        return Workspace(self.folder).experiments()

    def workers(self):
        return self.process.children()

    def kill(self):
        self.session.close()
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "served")
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def until():
    """Return a way to wait for a true result."""

    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "This took too long."
            time.sleep(0.02)
        return result

    return wait
