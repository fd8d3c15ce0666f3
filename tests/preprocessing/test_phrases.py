import pickle
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sktopic import LDA
from sktopic.metrics import make_topic_scorer
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._phrases import count_pairs, join_pairs, learn_pairs
from sktopic.preprocessing._sequences import Sequences
from sktopic.preprocessing._tally import Frequencies

DOCUMENTS = st.lists(st.lists(st.sampled_from("abc"), max_size=8), max_size=6)
PAIRS = st.sets(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")))
TEXTS = [f"The New York Times; word{i} of cats. Dogs and other{i}" for i in range(8)]


@given(DOCUMENTS)
def test_scores_against_a_plain_count(documents):
    tokens = [token for document in documents for token in document]
    by_document = [list(zip(document, document[1:], strict=False)) for document in documents]  # noqa: RUF007
    expected = {}
    for a, b in {pair for pairs in by_document for pair in pairs}:
        joint = sum(pairs.count((a, b)) for pairs in by_document) / len(tokens)
        chance = tokens.count(a) * tokens.count(b) / len(tokens) ** 2
        if a != b and sum((a, b) in pairs for pairs in by_document) >= 2:
            expected[a, b] = log(joint / chance) / -log(joint)
    sequences = Sequences.of_tokens(documents)
    totals = sequences.counts().sum(axis=0)
    found = Frequencies(sequences.words, totals, None, *count_pairs(sequences))
    assert learn_pairs(found, -1, 2) == pytest.approx(expected)


@given(DOCUMENTS, PAIRS)
def test_joining_against_a_plain_loop(documents, pairs):
    def join(tokens):
        if tuple(tokens[:2]) in pairs:
            return ["_".join(tokens[:2]), *join(tokens[2:])]
        return tokens[:1] + join(tokens[1:]) if tokens else []

    joined = join_pairs(Sequences.of_tokens(documents), dict.fromkeys(pairs, 1))
    assert joined.token_lists() == list(map(join, documents))


def test_phrases_stop_at_punctuation_and_stop_words():
    vectorizer = pickle.loads(pickle.dumps(TextVectorizer(phrases=True).fit(TEXTS)))
    assert vectorizer.tokenize(TEXTS[:1]) == [["new_york_times", "word0", "cats", "dogs", "other0"]]
    new = ["new york", "New. York", "new to York", "new… york", "york new"]
    assert [len(tokens) for tokens in vectorizer.tokenize(new)] == [1, 2, 2, 2, 2]
    assert (vectorizer.transform(TEXTS) != vectorizer.fit_transform(TEXTS)).nnz == 0
    assert "new" in TextVectorizer(phrases=True, phrase_min_df=9).fit(TEXTS).vocabulary_
    uneven = [*TEXTS, "york", "times"]
    assert "new" in TextVectorizer(phrases=True, phrase_threshold=1).fit(uneven).vocabulary_


def test_coherence_finds_phrases_in_the_reference():
    model = LDA(1, vectorizer=TextVectorizer(phrases=True), max_iter=1).fit(TEXTS)
    assert model.top_words(3) == [["cats", "dogs", "new_york_times"]]
    assert make_topic_scorer("npmi", reference=TEXTS, top_n=3, unknown="raise")(model) == 1


def test_given_words_and_stop_words_come_before_phrases():
    given = TextVectorizer(phrases=True, vocabulary=["new_york", "times"])
    assert given.fit_transform(TEXTS).toarray().tolist() == [[1, 1]] * 8
    stopped = TextVectorizer(phrases=True, extra_stop_words=["New_York"]).fit(TEXTS)
    assert stopped.tokenize(["New York Times"]) == [["times"]]
    with pytest.warns(UserWarning, match="List their parts"):
        TextVectorizer(extra_stop_words=["e-mail"]).fit(TEXTS)
