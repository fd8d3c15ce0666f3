"""The real download code, against a server on this machine that holds the public files."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sklearn import datasets as sklearn_datasets
from sklearn.utils import Bunch

from sktopic import datasets
from sktopic.datasets._download import checksums, url_of


@pytest.fixture
def server(shared, tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            content = state.extra.get(self.path) or (shared / "data" / self.path[1:]).read_bytes()
            self.send_response(state.status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(state.spoil(content))

        def log_message(self, *arguments):
            pass

    state = Bunch(requests=[], status=200, spoil=lambda content: content, extra={})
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
        ("DBLP", {"spoil": lambda content: content[:12]}, "could not be downloaded"),
    ],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(
    server, tmp_path, name, fault, message
):
    server.extra["/octis/DBLP/corpus.tsv"] = b"one\ttrain\t1\ntwo\ttest\t2\n"
    sound = {key: server[key] for key in fault}
    server.update(fault)
    with pytest.raises(OSError, match=message):
        datasets.fetch_octis(name)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.update(sound)
    assert len(datasets.fetch_octis(name)) > 1


def test_a_web_page_is_not_kept_as_a_corpus(server, tmp_path):
    server.extra["/octis/DBLP/corpus.tsv"] = b"<html>Please sign in</html>"
    with pytest.raises(OSError, match="not an OCTIS corpus"):
        datasets.fetch_octis("DBLP")
    assert not (tmp_path / "octis/DBLP/corpus.tsv").exists()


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
