"""The real download code, against a server on this machine that holds the public files."""

import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sklearn import datasets as sklearn_datasets
from sklearn.utils import Bunch

from sktopic import datasets
from sktopic._utils import http as _http
from sktopic.datasets._download import ROWS, checksums, url_of

NEWS = "octis/20NewsGroup/corpus.tsv"
POSTS = b"a post\ttrain\trec.autos\n" * 16_309  # the count in the thesis


@pytest.fixture
def server(shared, tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            content = state.extra.get(self.path) or (shared / "data" / self.path[1:]).read_bytes()
            self.send_response(state.script.pop(0) if state.script else state.status)
            self.send_header("Retry-After", state.retry_after)
            if state.gives_length:
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(state.spoil(content))

        def log_message(self, *arguments):
            pass

    state = Bunch(requests=[], status=200, spoil=lambda content: content, extra={f"/{NEWS}": POSTS})
    state.update(script=[], retry_after="0", gives_length=True, pauses=[])
    monkeypatch.setattr(_http, "time", Bunch(sleep=state.pauses.append))
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SKTOPIC_DATA_MIRROR", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("SKTOPIC_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        httpd.shutdown()


@pytest.mark.parametrize(
    ("name", "splits", "n_labels"),
    [
        ("BBC_News", [1556, 334, 335], 5),
        ("m10", [5847, 1254, 1254], 10),
        ("DBPedia_IT", [2975, 638, 638], 5),
    ],
)
def test_octis(server, name, splits, n_labels):
    corpus = datasets.fetch_octis(name)
    assert corpus["split"].value_counts()[["train", "val", "test"]].tolist() == splits
    assert corpus["label"].nunique() == n_labels
    assert "Terragni" in corpus.attrs["citation"]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("GoogleNews", (11108, 152)),
        ("SearchSnippets", (12295, 8)),
        ("StackOverflow", (16407, 20)),
        ("Tweet", (2472, 89)),
    ],
)
def test_short_texts(server, name, shape):
    corpus = datasets.fetch_short_texts(name)
    assert (len(corpus), corpus["label"].nunique()) == shape


def test_wiki20k_is_downloaded_once(server, tmp_path):
    for download in True, True, False:
        assert (
            len(datasets.fetch_wiki20k(data_home=tmp_path / "home", download_if_missing=download))
            == 20_000
        )
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "sizes", "agreement"),
    [("Cora", [2167, 541], 0.82), ("M10", [6932, 1733], 0.58), ("WebKB", [690, 187], 0.2)],
)
def test_networks(server, name, sizes, agreement):
    corpus = datasets.fetch_network(name)
    assert corpus["split"].value_counts()[["train", "test"]].tolist() == sizes
    edges = [(row.id, link) for row in corpus.itertuples() for link in row.links]
    labels, n_train = corpus["label"].tolist(), sizes[0]
    inside = [labels[a] == labels[b] for a, b in edges if max(a, b) < n_train]
    assert sum(inside) / len(inside) == pytest.approx(agreement, abs=0.02)
    assert any(min(edge) >= n_train for edge in edges)
    assert any(min(edge) < n_train <= max(edge) for edge in edges) == (name == "Cora")


@pytest.mark.parametrize("name", ["Cora", "WebKB"])
def test_entity_constraints_are_between_the_networks_words(server, name):
    pairs = datasets.fetch_entity_constraints(name)
    words = set(" ".join(datasets.fetch_network(name)["text"]).split())
    assert set(pairs["between"]) == {"entity_entity", "entity_word"}
    assert set(pairs["kind"]) == {"must_link"}
    assert set(pairs["source"]) | set(pairs["target"]) <= words


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("M10", {"spoil": lambda content: content[:1000]}, "could not be downloaded|checksum"),
        ("M10", {"spoil": lambda content: content[::-1]}, "checksum"),
        ("M10", {"status": 404}, "404"),
        ("M10", {"status": 503}, "503"),
        ("M10", {"status": 429, "retry_after": "3600"}, "come back in 60 minutes"),
        ("20NewsGroup", {"spoil": lambda content: content[:12]}, "could not be downloaded"),
        *(
            ("20NewsGroup", {"gives_length": False, "spoil": spoil}, message)
            for spoil, message in [
                (lambda content: content[:2300], "has 100 row.*, not 16,309"),
                (lambda content: content[:-3], "cut off in its last row"),
                (lambda content: b"<html>Please sign in</html>", "has 1 row"),
                (lambda content: b"", "has 0 row"),
            ]
        ),
    ],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(
    server, tmp_path, name, fault, message
):
    sound = {key: server[key] for key in fault}
    server.update(fault)
    with pytest.raises(OSError, match=message):
        datasets.fetch_octis(name)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.update(sound)
    assert len(datasets.fetch_octis(name)) > 1


@pytest.mark.parametrize("name", ["DBLP", "Europarl_IT"])
def test_the_start_of_a_corpus_is_not_kept_as_the_whole(server, tmp_path, name):
    server.extra[f"/octis/{name}/corpus.tsv"] = b"one\ttrain\t1\n"
    with pytest.raises(OSError, match=r"download of .* does not match its checksum"):
        datasets.fetch_octis(name)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_every_file_has_a_check():
    assert {name for name, digest in checksums().items() if digest is None} == ROWS.keys()


def test_a_cut_off_copy_is_replaced_once_there_is_a_whole_one(server, tmp_path):
    (tmp_path / NEWS).parent.mkdir(parents=True)
    (tmp_path / NEWS).write_bytes(POSTS[:2300])
    with pytest.raises(OSError, match=r"100 row.*, and download_if_missing"):
        datasets.fetch_octis("20NewsGroup", download_if_missing=False)
    server.script = [404]
    with pytest.raises(OSError, match="404"):
        datasets.fetch_octis("20NewsGroup")
    assert (tmp_path / NEWS).read_bytes() == POSTS[:2300]
    for _ in range(2):
        assert len(datasets.fetch_octis("20NewsGroup")) == 16_309
    assert len(server.requests) == 2
    assert list((tmp_path / NEWS).parent.iterdir()) == [tmp_path / NEWS]


@pytest.mark.parametrize(
    ("retry_after", "pauses"),
    [
        ("30", [30, 30, 30]),
        ("1", [1, 1, 2]),
        ("soon", [0.5, 1, 2]),
        (formatdate(0, usegmt=True), [0.5, 1, 2]),
    ],
)
def test_a_busy_server_gets_the_pause_that_it_asks_for(server, retry_after, pauses):
    server.update(script=[429, 503, 429], retry_after=retry_after)
    assert len(datasets.fetch_octis("20NewsGroup")) == 16_309
    assert server.pauses == pauses


def test_a_pause_may_be_given_by_its_end(server):
    server.update(script=[429], retry_after=formatdate(time.time() + 3600, usegmt=True))
    with pytest.raises(OSError, match=r"come back in \d\d minutes"):
        datasets.fetch_octis("20NewsGroup")
    assert len(server.requests) == 1


def test_a_damaged_copy_is_replaced(server, tmp_path):
    datasets.fetch_octis("M10")
    (tmp_path / "octis/M10/corpus.tsv").write_text("one\ttrain\t1\n", encoding="utf-8")
    with pytest.raises(OSError, match="does not match"):
        datasets.fetch_octis("M10", download_if_missing=False)
    assert len(datasets.fetch_octis("M10")) == 8355


def test_offline_the_error_says_which_file_to_put_where(tmp_path, monkeypatch):
    monkeypatch.delenv("SKTOPIC_DATA_MIRROR", raising=False)
    with pytest.raises(OSError, match="is missing") as error:
        datasets.fetch_octis("M10", data_home=tmp_path, download_if_missing=False)
    assert "/MIND-Lab/OCTIS/8f9a0ac5a12e" in str(error.value)
    assert "/preprocessed_datasets/M10/corpus.tsv " in str(error.value)
    assert str(tmp_path / "octis/M10/corpus.tsv") in str(error.value)
    assert url_of("networks/cora_processed/all_links.txt").endswith("f/cora/link_train.txt")
    assert len({url_of(name) for name in checksums()}) == len(checksums())
    with pytest.raises(OSError, match="20news-bydate"):
        datasets.fetch_20newsgroups(data_home=tmp_path, download_if_missing=False)
    with pytest.raises(ValueError, match="one of"):
        datasets.fetch_network("../Cora")


def test_20newsgroups_joins_scikit_learns_splits(monkeypatch):
    def posts(subset, **options):
        return Bunch(data=[f"a {subset} post"], target=[subset == "test"], target_names=["x", "y"])

    monkeypatch.setattr(sklearn_datasets, "fetch_20newsgroups", posts)
    rows = datasets.fetch_20newsgroups().to_numpy().tolist()
    assert rows == [["a train post", "x", "train"], ["a test post", "y", "test"]]
