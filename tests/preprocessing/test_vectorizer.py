import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from processes import run_python
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_param_validation

from sktopic import LDA
from sktopic.preprocessing import TextVectorizer

TEN = [
    "The cat sat on the sofa while the dog slept.",
    "My dog chased the neighbour's cat.",
    "A cat and a dog can be good pets.",
    "Pets such as a cat need food.",
    "The dog barks at other pets.",
    "The bank raised its interest rate.",
    "A loan from the bank carries interest.",
    "Interest on the loan is paid to the bank.",
    "The central bank cut the rate.",
    "What rate did you get on that loan?",
]


def words(X, **parameters):
    return TextVectorizer(**parameters).fit(X).get_feature_names_out().tolist()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("John's dog doesn’t bark; they've 3 cats", ["john", "dog", "bark", "cats"]),
        ("CO2 in new_york, 1990s, 5th, x", ["co2", "new_york"]),
        ("see https://a.org/b?c=d, WWW.x.com or me.too@mail.org today", ["today"]),
        ("well-known O'Brien 'quoted' _stressed_", ["o'brien", "quoted", "stressed"]),
        ("JOHN'S ﬁsh Cafe\u0301 hy\xadphen", ["john", "fish", "café", "hyphen"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
def test_tokenize(text, tokens):
    assert TextVectorizer().tokenize([text]) == [tokens]


@given(st.text("aB1_' .-@\n", max_size=30))
def test_the_fast_path_for_ascii_splits_alike(text):
    tokenize = TextVectorizer(stop_words=None, min_length=1).tokenize
    assert tokenize([text + " é"])[0][:-1] == tokenize([text])[0]


@given(st.text("aAzZ1_' `{[@", max_size=12), st.sampled_from([0, 60, 63, 64]))
def test_the_fast_path_for_letters_only_lowers_them(text, n_more):
    texts = ["Q" * n_more + text]
    lowered, cased = (TextVectorizer(lowercase=flag).tokenize(texts)[0] for flag in (True, False))
    assert lowered == [word.lower() for word in cased]


@given(st.lists(st.text(max_size=20), max_size=5))
def test_counts_are_those_of_the_tokens(texts):
    texts = [*texts, "anchor"]
    vectorizer = TextVectorizer()
    counts = vectorizer.fit_transform(texts).toarray()
    assert_array_equal(vectorizer.transform(texts).toarray(), counts)
    for row, tokens in zip(counts, vectorizer.tokenize(texts), strict=True):
        assert +Counter(dict(zip(vectorizer.get_feature_names_out(), row, strict=True))) == Counter(
            tokens
        )


@pytest.mark.parametrize(
    "limits", [{"min_df": 2}, {"min_df": 0.3}, {"max_df": 3}, {"max_df": 0.25}]
)
def test_limits_agree_with_scikit_learn(limits):
    texts = [text.replace("'s", "") for text in TEN]
    ours, theirs = TextVectorizer(stop_words=None, **limits), CountVectorizer(**limits)
    assert_array_equal(ours.fit_transform(texts).toarray(), theirs.fit_transform(texts).toarray())


def test_a_column_past_the_end_is_refused():
    vectorizer = TextVectorizer().fit(["cat dog"])
    del vectorizer.vocabulary_["cat"]
    with pytest.raises(ValueError, match="vocabulary_"):
        vectorizer.transform(["dog"])


def test_options():
    assert words(TEN, max_features=3) == ["bank", "cat", "dog"]
    assert words(["The Cat"], lowercase=False) == ["Cat"]
    assert words(["The Cat"], stop_words={"CAT"}) == ["the"]
    assert words(["ox cat"], min_length=3) == ["cat"]
    assert words(pd.DataFrame({"id": [1], "text": ["cat"]})) == ["cat"]
    fixed = TextVectorizer(vocabulary=["the", "a", "zebra"]).fit(TEN)
    assert fixed.transform(TEN[:3]).toarray().tolist() == [[3, 0, 0], [1, 0, 0], [0, 2, 0]]
    assert fixed.tokenize(["of the cat"]) == [["the", "cat"]]


@pytest.mark.parametrize(
    ("options", "text", "tokens"),
    [
        (
            {},
            '<p class="x">fish&amp;chips<br/>caf&eacute;</p><script>var y</script><!-- note -->',
            ["fish", "chips", "café"],
        ),
        ({}, "if cats<dogs and cows>pigs", ["cats", "dogs", "cows", "pigs"]),
        ({}, "p<alpha rejects (n=30), effects >5", ["alpha", "rejects", "effects"]),
        ({"keep_whole": ["Python"]}, "python at https://python.org/docs", ["Python"]),
        ({"strip_markup": False}, "<div>", ["div"]),
        ({"strip_urls": False}, "http://cats.org", ["http", "cats", "org"]),
        ({"keep_numbers": True}, "the 1990s and 42", ["1990s", "42"]),
        ({"strip_accents": True}, "Café naïve", ["cafe", "naive"]),
        ({"normalize": "NFC", "lowercase": False}, "ﬁsh", ["ﬁsh"]),
        ({"max_length": 4}, "cats elephants", ["cats"]),
        ({"extra_stop_words": ["Cats"]}, "the cats and dogs", ["dogs"]),
        ({"tokenizer": lambda text: text.split("/")}, "C++/The/Hot dog", ["c++", "hot dog"]),
        (
            {"keep_whole": ["C++", "R", "New York", "New York Times", "The Who"]},
            "c++, R or new\nyork; New York Times, New Yorker, the who",
            ["C++", "R", "New_York", "New_York_Times", "new", "yorker", "The_Who"],
        ),
        (
            {"keep_whole": re.compile(r"ENTITY/\S+|#\w+")},
            "ENTITY/Foo_(x) Cats #ML",
            ["ENTITY/Foo_(x)", "cats", "#ML"],
        ),
    ],
)
def test_each_step(options, text, tokens):
    vectorizer = TextVectorizer(**options).fit([text])
    assert vectorizer.tokenize([text]) == [tokens]
    assert set(vectorizer.vocabulary_) == set(tokens)


def test_its_parameters_can_be_searched_through_a_model(capsys):
    model = LDA(2, vectorizer=TextVectorizer(verbose=True), max_iter=10)
    search = GridSearchCV(model, {"vectorizer__min_df": [5]}, cv=2).fit(TEN[::-1] + TEN * 3)
    assert "sofa" not in search.best_estimator_.words_
    assert "40/40" in capsys.readouterr().err


def test_automatic_limits_start_at_fifty_documents_and_give_way():
    texts = [f"common only{i} pair{i // 2} third{i % 3} fifth{i % 5}" for i in range(60)]
    assert {"common", "only0"} <= set(words(texts[:49]))
    assert not {"common", "only0"} & set(words(texts))
    assert words(["cat dog"] * 60 + ["cow"] * 2) == ["cat", "cow", "dog"]
    assert len(words([f"only{i}" for i in range(60)])) == 60


def test_ten_documents_give_readable_topics():
    for seed in range(5):
        topics = sorted(sorted(top) for top in LDA(2, random_state=seed).fit(TEN).top_words(3))
        assert set(topics[0]) < {"bank", "interest", "loan", "rate"}
        assert topics[1] == ["cat", "dog", "pets"]


@pytest.mark.parametrize(
    ("X", "parameters", "message"),
    [
        (["a b", "c"], {}, "min_length=2 removed"),
        (["the and"], {}, "stop_words removed"),
        (TEN, {"min_df": 20}, "min_df=20 removed"),
        (TEN, {"max_df": 0.01}, "max_df=0.01 removed"),
        (["..."], {}, "no tokens at all"),
        (["12"], {}, "keep_numbers='auto' removed"),
        (TEN, {"tokenizer": str.lower}, "must return a list"),
        (np.ones((2, 2)), {}, "holds no text"),
        (TEN, {"stop_words": [1]}, "stop word must be a string"),
    ],
)
def test_errors_name_the_setting(X, parameters, message):
    with pytest.raises(ValueError, match=message):
        TextVectorizer(**parameters).fit(X)


def test_scikit_learn_conventions():
    check_param_validation("TextVectorizer", TextVectorizer())
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(TEN)
    with config_context(transform_output="pandas"):
        assert LDA(2, max_iter=1).fit_transform(TEN).shape == (10, 2)


@pytest.mark.slow
def test_no_text_makes_splitting_quadratic():
    printed = run_python("""
        from sktopic.preprocessing import TextVectorizer
        units = ["a", "a.", "a@", "a'", "1", "_", "@a", "www", "é", "1é", "\\u0301\\u0316", "a-"]
        units += ["<a ", "<script>", "<!--", "<a b=", "&a", "&#1", "new ", " ", "\\uff9e\\u0301"]
        texts = [unit * 300_000 + " @" for unit in units]
        print(len(TextVectorizer(keep_whole=["new york"]).tokenize(texts)))
    """)
    assert printed == "21\n"


@given(
    st.lists(st.lists(st.sampled_from("abcdef"), min_size=1), min_size=1),
    st.integers(1, 6),
    st.none() | st.integers(1, 12),
)
def test_limits_on_occurrences(documents, fewest, most):
    totals = Counter(word for document in documents for word in document)
    kept = sorted(word for word, n in totals.items() if fewest <= n <= (most or n))
    if kept:
        assert words(documents, min_count=fewest, max_count=most) == kept
    else:
        with pytest.raises(ValueError, match=r"min_count=1|max_count=None"):
            words(documents, min_count=fewest, max_count=most)
