"""A report splits its texts once, and gets what it would by splitting them each time."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sktopic import LDA
from sktopic.base._topics import Topics
from sktopic.cli import main
from sktopic.inspection._reading import Reading
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._text_reader import TextReader, reading_once

TEXTS = [
    "Die große Straße in New York",
    "Eine grosse Strasse, eine Straße in New York",
    "Banken geben Kredite",
] * 10


@pytest.mark.parametrize("options", [{}, {"phrases": True}, {"vocabulary": ["straße", "york"]}])
def test_kept_words_are_those_of_a_new_reading(options):
    with reading_once():
        lda = LDA(2, max_iter=5, vectorizer=TextVectorizer(**options), random_state=0).fit(TEXTS)
        reading = Reading(Topics(lda), TEXTS)
        theta, tokens = reading.theta, reading.tokens
        backwards = lda.vectorizer_.tokenize(TEXTS[::-1])
        assert "Banken" in TextVectorizer(lowercase=False).tokenize(TEXTS)[2]
    assert tokens == backwards[::-1] == lda.vectorizer_.tokenize(TEXTS)
    assert_array_equal(theta, lda.transform(TEXTS))


def test_the_command_splits_its_corpus_once(tmp_path, monkeypatch):
    texts, calls, read = [f"{TEXTS[i % 3]} {i}" for i in range(30)], [], TextReader._read
    monkeypatch.setattr(TextReader, "_read", lambda *a: calls.append(a[1]) or read(*a))
    pd.DataFrame({"text": texts}).to_csv(file := tmp_path / "texts.csv", index=False)
    assert main(["report", str(file), "-o", str(tmp_path / "page.html"), "-k", "2"]) == 0
    assert calls.count(texts) == 1
