"""``--chunk-size``."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sktopic
from sktopic.cli import _transform
from sktopic.preprocessing import TextVectorizer

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_fit_is_partial_fit_with_the_words_of_the_whole_file(run, corpus):
    result = run("fit docs.csv -m VariationalLDA -k 3 --chunk-size 40 -o new.sktopic")
    assert "90 documents" in result.err
    words = TextVectorizer().fit(corpus).get_feature_names_out()
    expected = sktopic.VariationalLDA(3, vocabulary=words, total_samples=90, random_state=0)
    for start in 0, 40, 80:
        expected.partial_fit(corpus[start : start + 40])
    assert_allclose(sktopic.load("new.sktopic").transform(corpus), expected.transform(corpus))


def test_late_phrases_are_joined_and_empty_first_chunks_passed_over(run):
    texts = ["the"] * 5 + ["cats, dogs"] * 5 + ["New York, rent"] * 5
    Path("late.txt").write_text("\n".join(texts), encoding="utf-8")
    run("fit late.txt -m NMF -k 2 --set vectorizer__phrases=true --chunk-size 5 -o new.sktopic")
    model = sktopic.load("new.sktopic")
    assert model.vectorizer_.tokenize(["New York"]) == [["new_york"]]
    assert "new_york" in model.words_
    assert isinstance(model.vectorizer, TextVectorizer)


@pytest.mark.parametrize("options", ["", "--json", "--tokenized --id-column label --keep id"])
def test_transform_writes_the_same(run, options):
    line = f"transform lda.sktopic docs.csv {options}"
    assert run(f"{line} --chunk-size 40").out == run(line).out


def test_each_chunk_gets_its_own_embeddings(run, monkeypatch):
    seen, with_shares = [], _transform._with_shares

    def spy(estimator, corpus, *others, **named):
        seen.append(np.stack(corpus["embedding"]))
        return with_shares(estimator, corpus, *others, **named)

    monkeypatch.setattr(_transform, "_with_shares", spy)
    np.save("vectors.npy", vectors := np.arange(180.0).reshape(90, 2))
    line = "transform lda.sktopic docs.csv --chunk-size 50 --embeddings vectors.npy"
    run(line)
    assert_allclose(np.vstack(seen), vectors)
    np.save("vectors.npy", np.zeros((91, 2)))
    assert "each of the 90 documents" in run(line, status=1).err


def test_a_late_error_leaves_the_old_output(run):
    pd.DataFrame({"text": ["cat", "dog", {"a": 1}]}).to_json(
        "bad.jsonl", orient="records", lines=True
    )
    Path("out.csv").write_text("old", encoding="utf-8")
    result = run("transform lda.sktopic bad.jsonl --chunk-size 1 -o out.csv", status=1)
    assert "record 3" in result.err
    assert Path("out.csv").read_text(encoding="utf-8") == "old"
    assert not list(Path().glob(".*tmp"))


@pytest.mark.parametrize(
    ("options", "message", "status"),
    [
        ("-m LSI", "LSI needs all documents at once. Leave out --chunk-size, or take one of", 2),
        ("-m NMF --links docs.csv", "--links joins", 2),
        ("-m ProdLDA --set checkpoint=a.npz", "writes no checkpoint", 2),
        ("-m NMF --set vocabulary=[zebra]", "No document has any word", 1),
        ("-m NMF --text-column body", "--text-column", 1),
    ],
)
def test_refusals(run, options, message, status):
    assert message in run(f"fit docs.csv --chunk-size 50 {options}", status=status).err
