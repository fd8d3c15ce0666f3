import gzip
import pickle
from importlib.util import find_spec

import numpy as np
import pytest
from planted import plant

from sktopic import LDA
from sktopic.metrics import embedding_coherence, make_topic_scorer
from sktopic.preprocessing import _word_vectors

WORDS = ["cat", "café", "dog", "12"]
MATRIX = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
EXPECTED = embedding_coherence([WORDS], dict(zip(WORDS, MATRIX, strict=True)))


@pytest.fixture
def keyed(unavailable):
    if not find_spec("gensim"):
        unavailable("needs gensim")
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(3)
    vectors.add_vectors(WORDS, MATRIX)
    return vectors


def test_keyed_vectors(keyed):
    assert embedding_coherence([WORDS], keyed) == EXPECTED


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_files_as_gensim_writes_them(tmp_path, keyed, options, zipped):
    path = tmp_path / "vectors"
    keyed.save_word2vec_format(str(path), **options)
    if zipped:
        path.write_bytes(gzip.compress(path.read_bytes()))
    for name in path, str(path):
        assert embedding_coherence([WORDS], name) == pytest.approx(EXPECTED, abs=1e-6)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfcat 1 0\r\n\r\nnew york 1 0 \r\n",
        b"cat\t1\t0\nnew york\t1\t0\ncat\t0\t1",
        b"new york 1 0\ncat 1 0\n",
        b"2 1\ncat \0\0\x80\x3f\nnew \0\0\x80\x3f\n",
    ],
)
def test_untidy_files(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    other = "new york" if b"york" in content else "new"
    assert embedding_coherence([["cat", other]], tmp_path / "v") == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "neither"),
        (b"cat 1 0\ndog 1\n", "line 2 has 1 numbers"),
        (b"cat 1 0\ndog 1 x\n", "line 2"),
        (b"cat 1 0\ndog 1.0 0.5 1.5\n", "line 2 has more"),
        (b"3 2\ncat 1 0\ndog 1 0\n", "promises 3 words"),
        (b"1 2\ncat \0\0\0", "middle of a vector"),
        (b"1 99999999\n", "dimensions"),
        (b"cat 1 nan\ndog 1 0\n", "NaN"),
        ("cat 1 0\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(b"cat 1 0\n" * 100)[:-9], "not a sound"),
        (gzip.compress(b"cat 1 0\n" + b"x" * 2**23), "line 2 is longer"),
        (pickle.dumps({"cat": [1.0]}), "not a sound"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        embedding_coherence([["cat", "dog"]], tmp_path / "v")


@pytest.mark.parametrize("name", ["glove.6B.50d.txt", "data/vectors.bin", "/no/such/vectors"])
def test_a_mistyped_path_is_not_looked_for_online(name):
    with pytest.raises(FileNotFoundError):
        embedding_coherence([WORDS], name)


def test_a_scorer_reads_its_file_once(tmp_path, monkeypatch):
    corpus, reads, read = plant(), [], _word_vectors.read_vectors
    path = tmp_path / "vectors.txt"
    path.write_text(
        "".join(f"{word} 1 {i}\n" for i, word in enumerate(corpus.words)), encoding="utf-8"
    )
    monkeypatch.setattr(_word_vectors, "read_vectors", lambda *args: reads.append(1) or read(*args))
    scorer = make_topic_scorer("embedding_coherence", embeddings=path)
    scores = {scorer(LDA(k, max_iter=5).fit(corpus.texts)) for k in (2, 5, 9)}
    assert (len(scores), len(reads)) == (3, 1)


def test_an_encoder_by_name(encoder_name):
    topics = [["cat", "dog", "rabbit"], ["cat", "inflation", "purple"]]
    animals, mixed = embedding_coherence(topics, encoder_name, average=False)
    assert animals > mixed + 0.15
