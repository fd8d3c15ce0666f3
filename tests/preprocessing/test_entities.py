import json
import re
import threading
import time
import tracemalloc
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from types import SimpleNamespace
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sktopic._utils import http as _http
from sktopic.preprocessing import EntityMarker, _word_constraints, word_constraints


def test_names_match_whole_words_and_the_longest_wins():
    marker = EntityMarker(
        {"New York": "NY", "York": "York", "NYC": "NY", "New York Times": "NYT", "C++": "C++"}
    )
    texts = ["New\n York, NYC; Yorkshire, york", "The New York Times on C++", ""]
    assert marker.fit_transform(texts) == [
        "ENTITY/NY , ENTITY/NY ; Yorkshire, york",
        "The ENTITY/NYT on ENTITY/C++",
        "",
    ]


def test_other_scripts_and_marking_twice():
    marker = EntityMarker(["भारत", "北京"])
    marked = marker.transform(["भारती भारत", "我在北京工作"])
    assert marked == marker.transform(marked) == ["भारती ENTITY/भारत", "我在 ENTITY/北京 工作"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_table_keeps_its_other_columns(frame):
    marked = EntityMarker(["Rome"], prefix="NE/").transform(
        frame({"text": ["in Rome"], "links": [[7]]})
    )
    assert list(marked["text"]) == ["in NE/Rome"]
    assert list(marked["links"][0]) == [7]


@pytest.mark.parametrize(
    ("marker", "X", "message"),
    [
        (EntityMarker(), ["a"], "exactly one"),
        (EntityMarker(["a"], model="b"), ["a"], "exactly one"),
        (EntityMarker("Rome"), ["a"], "list of strings"),
        (EntityMarker([" "]), ["a"], "blank"),
        (EntityMarker(["a"]), [["a"]], "raw strings"),
        (EntityMarker(spotlight_url="localhost/annotate"), ["a"], "must start with"),
    ],
)
def test_mistakes(marker, X, message):
    with pytest.raises(ValueError, match=message):
        marker.transform(X)


@pytest.mark.slow
def test_a_real_model_reads_past_its_window(downloaded):
    text = (
        "Angela Merkel spoke in New York. "
        + "The weather was mild that day. " * 120
        + "She left for Berlin."
    )
    (marked,) = EntityMarker(model=downloaded("dslim/bert-base-NER")).transform([text])
    assert marked.startswith("ENTITY/Angela_Merkel spoke in ENTITY/New_York .")
    assert marked.endswith("for ENTITY/Berlin .")


@pytest.fixture
def spotlight(monkeypatch):
    """Serve a stand-in that follows its `script`, and then finds two entities."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            server.requests.append((self.path, self.headers["Accept"], form))
            text, step = form["text"][0], server.script.pop(0) if server.script else None
            if step == "hang":
                return time.sleep(0.5)
            answer = {"@text": text}
            if max(text) <= " ":
                step = 400
            # As Spotlight's classes Text and SurfaceForm clean what they are given.
            text = text.replace("’", "'")
            for found in re.finditer(r"São[ _\xa0]+Paulo|McDonald's", text):
                page = "S%C3%A3o_Paulo_(state)" if "Paulo" in found[0] else found[0]
                resource = {
                    "@URI": f"http://dbpedia.org/resource/{page}",
                    "@surfaceForm": re.sub(r"[ _\xa0]+", " ", found[0]),
                    "@offset": str(len(text[: found.start()].encode("utf-16-le")) // 2),
                }
                answer.setdefault("Resources", []).append(resource)
            if step == 400:
                answer = b"java.lang.IllegalStateException: no tokenizer\nAnnotate.java:190"
            self.send_response(step if isinstance(step, int) else 200)
            self.send_header("Location", "/elsewhere")
            self.send_header("Retry-After", server.retry_after)
            self.end_headers()
            body = step if isinstance(step, bytes) else answer
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    pauses = []
    monkeypatch.setattr(_http, "time", SimpleNamespace(sleep=pauses.append))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.pauses, server.retry_after = [], [], pauses, "0"
        server.url = f"http://127.0.0.1:{server.server_port}/rest/annotate"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_spotlight(spotlight):
    texts = ["🙂 a&confidence=0 in São Paulo!", "nothing", " ", "nothing"]
    marked = EntityMarker(spotlight_url=spotlight.url, support=20).transform(texts)
    assert marked == ["🙂 a&confidence=0 in ENTITY/São_Paulo_(state) !", *texts[1:]]
    form = {"text": texts[:1], "confidence": ["0.5"], "support": ["20"]}
    assert spotlight.requests[0] == ("/rest/annotate", "application/json", form)
    assert len(spotlight.requests) == 2


def test_spotlight_rewrites_the_mentions_that_it_quotes(spotlight):
    texts = ["It’s McDonald’s in São \xa0Paulo, São_Paulo", "McDonald's", "\x00 \x1a"]
    assert EntityMarker(spotlight_url=spotlight.url).transform(texts) == [
        "It’s ENTITY/McDonald's in ENTITY/São_Paulo_(state) , ENTITY/São_Paulo_(state)",
        "ENTITY/McDonald's",
        texts[2],
    ]


def test_spotlight_gets_the_pause_that_it_asks_for(spotlight):
    spotlight.script, spotlight.retry_after = [429], "7"
    EntityMarker(spotlight_url=spotlight.url).transform(["a"])
    assert spotlight.pauses == [7]


def test_spotlight_is_asked_again_when_busy_or_silent(spotlight):
    spotlight.script = [503, "hang", 429]
    assert (
        "ENTITY/"
        in EntityMarker(spotlight_url=spotlight.url, timeout=0.25).transform(["São Paulo"])[0]
    )


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([503, 503], "answered 503"),
        ([400], r"400 Bad Request, 'java.*: no tokenizer'\. Mend .* starts 'a'"),
        ([404], "answered 404"),
        ([307], "answered 307"),
        ([b"<html>"], "not Spotlight's"),
        (
            [b'{"Resources": [{"@URI": "x", "@surfaceForm": "b", "@offset": "0"}]}'],
            "not Spotlight's",
        ),
    ],
)
def test_spotlight_failures(spotlight, script, message):
    spotlight.script = list(script)
    with pytest.raises(OSError, match=message):
        EntityMarker(spotlight_url=spotlight.url, retries=1).transform(["a"])
    assert len(spotlight.requests) == len(script)


def test_word_constraints_against_all_cosines(monkeypatch):
    monkeypatch.setattr(_word_constraints, "FLOATS_AT_ONCE", 350)
    vectors = {f"w{i}": row for i, row in enumerate(np.random.default_rng(0).normal(size=(50, 3)))}
    cosines = {
        (a, b): vectors[a] @ vectors[b] / np.linalg.norm(vectors[a]) / np.linalg.norm(vectors[b])
        for a, b in combinations(vectors, 2)
    }
    with pytest.warns(UserWarning, match="'unknown'"):
        must, cannot = word_constraints([*vectors, "unknown"], vectors, cannot_below=-0.7)
    assert must == [pair for pair, cosine in cosines.items() if cosine > 0.8]
    assert cannot == [pair for pair, cosine in cosines.items() if cosine < -0.7]
    with pytest.raises(ValueError, match="max_pairs"):
        word_constraints(vectors, vectors, max_pairs=9)
    with pytest.raises(ValueError, match="may not be the lower"):
        word_constraints(vectors, vectors, cannot_below=0.9)


def test_word_constraints_hold_no_square_matrix():
    vectors = {
        f"w{i}": row for i, row in enumerate(np.random.default_rng(0).normal(size=(12_000, 20)))
    }
    tracemalloc.start()
    try:
        word_constraints(vectors, vectors)
        assert tracemalloc.get_traced_memory()[1] < 12_000**2
    finally:
        tracemalloc.stop()
