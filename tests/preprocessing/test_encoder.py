import hashlib
import pickle
import sqlite3
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from sktopic import CombinedTM
from sktopic.preprocessing import SentenceEncoder, _encoder
from sktopic.preprocessing._embedding_cache import FILE_NAME, EmbeddingCache
from sktopic.preprocessing._encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL

TEXTS = ["The cat sat on the mat.", "", "Interest rates rose.", "The cat sat on the mat."]


@pytest.fixture(scope="module")
def network(encoder_name):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(encoder_name, device="cpu")


def test_vectors_are_the_models_own(encoder_name, network, capsys):
    encoder = SentenceEncoder(encoder_name, device="cpu", batch_size=2, verbose=True)
    for X in TEXTS, pd.DataFrame({"id": range(4), "text": TEXTS}), [t.split() for t in TEXTS]:
        assert_allclose(encoder.fit_transform(X), network.encode(TEXTS), atol=1e-5)
    assert "3/3" in capsys.readouterr().err
    assert encoder.transform([]).shape == (0, 384)
    assert encoder.set_output(transform="pandas").transform(["\ud800"]).shape == (1, 384)
    assert len(pickle.dumps(encoder)) < 1000


@pytest.mark.parametrize(
    "text", ["the cat and the dog " * 300, "猫" * 1000, "a " * 400 + "😀é," * 400]
)
def test_chunks_fit_the_window_and_lose_nothing(network, text):
    chunks = [chunk for chunk, _ in _encoder._chunks(network, text)]
    assert "".join(chunks) == text
    assert max(len(network.tokenizer(chunk)["input_ids"]) for chunk in chunks) <= 256


def test_the_end_of_a_long_text_counts(encoder_name, network):
    text = "The cat chased the dog. " * 60 + "The bank raised its interest rates. " * 200
    long, money, pets = SentenceEncoder(encoder_name).transform(
        [text, "bank interest rates", "cat and dog"]
    )
    assert long @ money > long @ pets
    assert network.encode(text) @ money < network.encode(text) @ pets  # cut off, it is all pets
    assert np.linalg.norm(long) == pytest.approx(1, abs=1e-5)


def test_a_static_model_reads_a_whole_text(network, tmp_path):
    from sentence_transformers import SentenceTransformer
    from tokenizers import Tokenizer

    models = pytest.importorskip("sentence_transformers.sentence_transformer.modules")
    tokenizer = Tokenizer.from_str(network.tokenizer.backend_tokenizer.to_str())
    tokenizer.enable_truncation(512)
    table = np.random.default_rng(0).random((tokenizer.get_vocab_size(), 4), dtype=np.float32)
    SentenceTransformer(modules=[models.StaticEmbedding(tokenizer, table)]).save(str(tmp_path))
    cat, dog = (table[tokenizer.token_to_id(word)] for word in ("cat", "dog"))
    vectors = SentenceEncoder(tmp_path).transform(["cat", "cat " * 600 + "dog " * 600, ""])
    assert_allclose(vectors, [cat, (cat + dog) / 2, np.zeros(4)], atol=1e-4)


PROMPT = "Say what this text is all about: "  # 8 tokens
FULL = "cat " * 250 + "dog " * 4  # which fills the window by itself


@pytest.fixture(scope="module")
def prompted(encoder_name, tmp_path_factory):
    """Return the folder of a model that has a default prompt."""
    from sentence_transformers import SentenceTransformer

    folder = tmp_path_factory.mktemp("prompted")
    settings = {"prompts": {"topic": PROMPT}, "default_prompt_name": "topic"}
    SentenceTransformer(encoder_name, device="cpu", **settings).save(str(folder))
    return folder


def test_a_prompt_takes_its_room_from_the_window(encoder_name, network, prompted):
    halves = network.encode([PROMPT + "cat " * 127, PROMPT + "cat " * 123 + "dog " * 4])
    expected = [network.encode(PROMPT + "cat"), halves.sum(0) / np.linalg.norm(halves.sum(0))]
    for encoder in SentenceEncoder(prompted), SentenceEncoder(encoder_name, prompt=PROMPT):
        assert_allclose(encoder.transform(["cat", FULL]), expected, atol=1e-5)
    with pytest.raises(ValueError, match="shorter prompt"):
        SentenceEncoder(encoder_name, prompt=FULL).transform(["cat"])


def test_the_cache_tells_prompts_apart(network, prompted, tmp_path):
    for prompt, prefix in [("auto", PROMPT), ("", ""), ("On: ", "On: ")] * 2:
        encoder = SentenceEncoder(prompted, prompt=prompt, cache_dir=tmp_path)
        assert_allclose(encoder.transform(["cat"]), network.encode([prefix + "cat"]), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("intfloat/e5-small-v2", "query: "),
        ("intfloat/multilingual-e5-large", "query: "),
        ("intfloat/multilingual-e5-large-instruct", ""),
        ("e5-small/another", ""),
    ],
)
def test_e5_gets_the_prompt_of_its_model_card(network, monkeypatch, name, prefix):
    monkeypatch.setattr(_encoder, "_load", lambda *args: network)
    encoder = SentenceEncoder(name)
    assert_allclose(encoder.transform(["cat"]), network.encode([prefix + "cat"]), atol=1e-5)
    encoder.set_params(prompt=None)
    assert_allclose(encoder.transform(["cat"]), network.encode(["cat"]), atol=1e-5)


def test_an_encoder_of_version_1_keeps_its_chunks_to_itself(network, prompted, tmp_path):
    old, new = (SentenceEncoder(prompted, prompt=p, cache_dir=tmp_path) for p in (None, "auto"))
    assert_allclose(old.transform([FULL]), network.encode([PROMPT + FULL]), atol=1e-5)
    assert not np.allclose(new.transform([FULL]), old.transform([FULL]), atol=1e-3)


def test_a_folder_and_its_cache(network, tmp_path, monkeypatch):
    network.save(str(tmp_path / "model"))
    encoder = SentenceEncoder(tmp_path / "model", cache_dir=tmp_path / "cache")
    first = encoder.transform(TEXTS)
    assert_allclose(first, network.encode(TEXTS), atol=1e-5)

    monkeypatch.setattr(_encoder, "_load", lambda *args: pytest.fail("loaded"))
    assert_array_equal(clone(encoder).transform(TEXTS[::-1]), first[::-1])
    (tmp_path / "model" / "README.md").write_text("retrained", encoding="utf-8")
    with pytest.raises(pytest.fail.Exception, match="loaded"):
        encoder.transform(TEXTS)


WRITER = """
import itertools, pathlib, sys, numpy as np
from sktopic.preprocessing._embedding_cache import EmbeddingCache
cache = EmbeddingCache(pathlib.Path(sys.argv[1]), "model")
for i in itertools.count(0, 50):
    cache.put({str(n): np.full(384, n, np.float32) for n in range(i, i + 50)})
    print(i, flush=True)
"""


@pytest.mark.slow
def test_the_cache_survives_two_writers_that_are_killed(tmp_path):
    command = [sys.executable, "-c", WRITER, str(tmp_path)]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as a,
        subprocess.Popen(command, stdout=subprocess.PIPE) as b,
    ):
        try:
            for writer in a, b:
                assert [int(writer.stdout.readline()) for _ in range(10)][-1] == 450
                writer.kill()
        finally:
            a.kill()
            b.kill()
    found = EmbeddingCache(tmp_path, "model").get([str(n) for n in range(20_000)])
    assert len(found) >= 500
    assert len(found) % 50 == 0
    assert all((vector == int(text)).all() and len(vector) == 384 for text, vector in found.items())
    assert not EmbeddingCache(tmp_path, "another model").get(["0"])


def test_a_cache_of_format_1_opens(tmp_path):
    database = sqlite3.connect(tmp_path / "embeddings-v1.sqlite")
    database.executescript("""
        CREATE TABLE embeddings (key BLOB PRIMARY KEY, vector BLOB);
        INSERT INTO embeddings
        VALUES (x'8789a33c82eb6b47c73a14d675885c71fbce499424bd045fc30b5f35c5dadee0', x'0000803f');
    """)
    database.close()
    assert EmbeddingCache(tmp_path, "model").get(["cat"])["cat"].tolist() == [1]
    key = hashlib.sha256(ascii((ENGLISH_MODEL, [])).encode()).hexdigest()
    EmbeddingCache(tmp_path, key).put({"cat": np.float32([2])})
    assert SentenceEncoder(cache_dir=tmp_path).transform(["cat"]).tolist() == [[2]]


def test_errors_name_the_cure(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no model folder"):
        SentenceEncoder(tmp_path / "absent").transform(TEXTS)
    (tmp_path / FILE_NAME).write_text("not a database", encoding="utf-8")
    with pytest.raises(OSError, match="Delete it"):
        SentenceEncoder(cache_dir=tmp_path).transform(TEXTS)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match=r"sktopic\[embeddings\]"):
        SentenceEncoder("some-model").fit(TEXTS).transform(TEXTS)


GERMAN = ["Die Lieferung ist zu spät gekommen", "Der Preis ist zu hoch für die Portion"] * 3


@pytest.fixture
def models_used(monkeypatch):
    used = []

    def embed(self, texts):
        used.append(self._model)
        return np.random.default_rng(0).random((len(texts), 4), dtype=np.float32)

    monkeypatch.setattr(SentenceEncoder, "_embed", embed)
    return used


def test_the_default_model_follows_the_language(models_used):
    SentenceEncoder().transform(["The parcel came late"])
    SentenceEncoder().fit(GERMAN).transform(["The parcel came late"])
    assert models_used == [ENGLISH_MODEL, MULTILINGUAL_MODEL]
    with pytest.raises(ValueError, match=r"in German.*Call fit"):
        SentenceEncoder().transform(GERMAN)


@pytest.mark.filterwarnings("ignore:.*never found in strings")
@pytest.mark.parametrize("encoder", ["auto", SentenceEncoder(batch_size=4)])
@pytest.mark.parametrize(
    ("X", "expected"),
    [
        (["The parcel came late", "Prices are high"], ENGLISH_MODEL),
        (GERMAN, MULTILINGUAL_MODEL),
        ([text.split() for text in GERMAN], MULTILINGUAL_MODEL),
    ],
)
def test_a_contextual_model_keeps_the_encoder_of_its_corpus(models_used, encoder, X, expected):
    pytest.importorskip("skorch")
    CombinedTM(2, encoder=encoder, max_iter=1).fit(X).transform(["late", *GERMAN])
    assert set(models_used) == {expected}
