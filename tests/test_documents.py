"""The input convention."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from sktopic import LDA, MetaLDA
from sktopic._data.texts import find_texts
from sktopic.datasets import attach_edges
from sktopic.inspection import top_documents
from sktopic.metrics import make_topic_scorer
from sktopic.model_selection import BayesSearchCV, PublishedSplit
from sktopic.preprocessing import TextVectorizer

CORPUS = plant(n_documents=30, n_words=12, beta=5)
DENSE, WORDS, TEXTS, TOKENS = CORPUS.counts.toarray(), CORPUS.words, CORPUS.texts, CORPUS.tokens
TABLE = pd.DataFrame(
    {"id": range(100, 130), "text": TEXTS, "split": ["train", "train", "val"] * 10}
)


class Dataset:
    """What we use of Hugging Face's class of that name."""

    features = None
    shape = TABLE.shape

    def __len__(self):
        return len(TABLE)

    def to_pandas(self):
        return TABLE.copy()


def database_rows():
    with closing(sqlite3.connect(":memory:")) as database:
        TABLE.to_sql("documents", database, index=False)
        database.row_factory = sqlite3.Row
        return database.execute("SELECT * FROM documents").fetchall()


TABLE_FORMS = {
    "records": lambda: TABLE.to_dict("records"),
    "stream of records": lambda: iter(TABLE.to_dict("records")),
    "named tuples": lambda: list(TABLE.itertuples()),
    "record array": lambda: TABLE.to_records(),
    "database rows": database_rows,
    "data set": Dataset,
}
NAMED_FORMS = {
    **TABLE_FORMS,
    "strings": lambda: TEXTS,
    "tuple": lambda: tuple(TEXTS),
    "generator": lambda: iter(TEXTS),
    "array": lambda: np.array(TEXTS),
    "column array": lambda: np.array(TEXTS, dtype=object)[:, None],
    "pandas series": lambda: pd.Series(TEXTS, index=range(5, 35)),
    "pandas index": lambda: pd.Index(TEXTS),
    "polars series": lambda: pl.Series(TEXTS),
    "tokens": lambda: TOKENS,
    "token arrays": lambda: [np.array(tokens) for tokens in TOKENS],
    "token series": lambda: pd.Series(TOKENS),
    "pandas table": lambda: pd.DataFrame({"id": range(30), "text": TEXTS, "label": "a"}),
    "categories": lambda: pd.DataFrame({"text": TEXTS}, dtype="category"),
    "polars table": lambda: pl.DataFrame({"id": range(30), "text": TEXTS}),
    "lazy table": lambda: pl.LazyFrame({"text": TEXTS}),
    "table of tokens": lambda: pl.DataFrame({"id": range(30), "text": TOKENS}),
    "only column": lambda: pd.DataFrame({"review": TEXTS}),
    "pandas counts": lambda: pd.DataFrame(DENSE, columns=WORDS),
    "sparse frame": lambda: pd.DataFrame(DENSE, columns=WORDS).astype(pd.SparseDtype(int, 0)),
    "polars counts": lambda: pl.DataFrame(DENSE, schema=WORDS),
}
MATRIX_FORMS = [
    np.ndarray.tolist,
    np.asfortranarray,
    lambda a: a.astype(np.uint8),
    lambda a: a.astype(np.float16),
    lambda a: a.astype(object),
    lambda a: a.astype(">i4"),
    sparse.csr_matrix,
    *(getattr(sparse, f"{f}_array") for f in ("bsr", "coo", "csc", "dia", "dok", "lil")),
]


def lda(**parameters):
    return LDA(3, max_iter=20, random_state=0, **parameters)


@pytest.fixture(scope="module")
def expected():
    return lda(vocabulary=WORDS).fit(DENSE)


@pytest.mark.parametrize("form", NAMED_FORMS.values(), ids=NAMED_FORMS)
def test_every_form_gives_the_same_model(form, expected):
    model = lda().fit(form())
    assert model.words_.tolist() == WORDS
    assert_array_equal(model.components_, expected.components_)
    for fitted, X in (model, form()), (model, TEXTS), (model, TOKENS), (lda().fit(TEXTS), form()):
        assert_array_equal(fitted.transform(X), expected.transform(DENSE))


@pytest.mark.parametrize("form", MATRIX_FORMS)
def test_every_matrix_gives_the_same_model(form, expected):
    assert_array_equal(lda().fit(form(DENSE)).components_, expected.components_)


def test_wide_indices_and_read_only_arrays(expected):
    X = sparse.csr_array(DENSE.astype(np.int32))
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    for array in X.data, X.indices, X.indptr:
        array.flags.writeable = False
    assert_array_equal(lda().fit_transform(X), expected.transform(DENSE))


def test_repeated_small_entries_do_not_wrap_round():
    X = sparse.coo_array((np.ones(300, np.uint8), (np.zeros(300, int), np.zeros(300, int))), (1, 2))
    assert_array_equal(lda().fit(X).components_, lda().fit([[300, 0]]).components_)


def test_text_and_id_are_also_words_in_a_frame_of_counts():
    frame = pd.DataFrame(DENSE[:, :3], columns=["text", "id", "links"])
    assert lda().fit(frame).words_.tolist() == ["text", "id", "links"]


@pytest.mark.filterwarnings("ignore:.*never found in strings")
@pytest.mark.parametrize("vectorizer", [None, CountVectorizer(stop_words="english")])
def test_token_lists_are_taken_as_they_are(vectorizer):
    documents = [["The", "a", "New York", "42"]] * 60 + [["once"]]
    model = lda(vectorizer=vectorizer).fit(documents)
    assert model.words_.tolist() == ["42", "New York", "The", "a", "once"]
    assert_array_equal(model.transform([["a", "a"]]), model.transform([[0, 0, 0, 2, 0]]))
    assert_array_equal(
        model.transform(["42!"]), model.transform([[int(bool(vectorizer)), 0, 0, 0, 0]])
    )


def test_a_vectorizer_is_cloned_and_its_limits_apply_to_tokens():
    for vectorizer in TextVectorizer(max_features=5), CountVectorizer(max_features=5):
        for X in TEXTS, TOKENS:
            assert len(lda(vectorizer=vectorizer).fit(X).words_) == 5
        assert not hasattr(vectorizer, "vocabulary_")


def test_vocabulary_names_columns_or_limits_texts(expected):
    mapping = {word: i for i, word in reversed(list(enumerate(WORDS)))}
    assert lda(vocabulary=mapping).fit(DENSE).words_.tolist() == WORDS
    assert_array_equal(expected.transform(TEXTS), expected.transform(DENSE))
    model = lda(vocabulary=[WORDS[3], "absent", WORDS[0]]).fit(TEXTS)
    same = lda().fit(np.column_stack([DENSE[:, 3], np.zeros(30), DENSE[:, 0]]))
    assert_array_equal(model.components_, same.components_)


def test_refitting_on_another_form_forgets_the_first():
    model = lda().fit(pd.DataFrame(DENSE[:, :3], columns=list("abc"))).fit(TEXTS)
    assert not hasattr(model, "feature_names_in_")
    assert model.fit(DENSE[:, :4]).vectorizer_ is None


def test_no_documents_or_only_empty_ones_can_be_transformed(expected):
    assert expected.transform([]).shape == (0, 3)
    assert_allclose(expected.transform([[], []]), expected.transform(["", ""]))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", r"write \[text\]"),
        ({"text": TEXTS}, "data frame"),
        ([], "no documents"),
        (["cat", None], "Document 1 .* missing"),
        ([np.nan, "cat"], "Document 0 .* missing"),
        (pd.DataFrame({"text": ["cat", None]}), "Document 1 .* missing"),
        ([b"cat"], "Decode"),
        (["cat", ["dog"]], "same form"),
        ([{"text": "cat"}, "dog"], "Document 1 should be a record"),
        ([{"text": "cat"}, {"body": "dog"}], "Document 1 .* missing"),
        ([{"body": "cat", "year": 1}], "'body', 'year'. Rename"),
        ({"train": Dataset(), "test": Dataset()}, r"X\['train'\]"),
        ([["It rained.", "We were wet."], ["So it goes on."]], "lists of sentences"),
        ([["dog"], "cat"], "same form"),
        ([["dog", 3]], "token must be a string"),
        ([["dog", ["cat"]]], "token must be a string"),
        ([[(0, 1), (2, 3)], [(1, 1)]], "corpus2csc"),
        (pd.DataFrame({"body": ["cat"], "year": [1]}), "'body', 'year'. Rename"),
        (sparse.csr_array(([1], [7], [0, 1]), (1, 3)), "damaged"),
        (sparse.csc_array(([1], [-1], [0, 1]), (3, 1)), "damaged"),
    ],
)
def test_bad_input_names_its_cause(X, message):
    with pytest.raises(ValueError, match=message):
        lda().fit(X)


@pytest.mark.parametrize("form", TABLE_FORMS.values(), ids=TABLE_FORMS)
def test_records_and_data_sets_are_tables_everywhere(form, expected):
    def search(X):
        space, cv = {"n_components": [2, 3]}, PublishedSplit()
        found = BayesSearchCV(lda(), space, n_iter=2, n_repeats=1, cv=cv, random_state=0)
        return found.fit(X).cv_results_["mean_test_score"]

    meta = MetaLDA(3, max_iter=5, doc_features="split", random_state=0)
    for use in (
        search,
        meta.fit_transform,
        lambda X: TextVectorizer().fit(X).get_feature_names_out(),
        lambda X: top_documents(expected, X).astype(str),
        lambda X: make_topic_scorer("npmi")(expected, X),
    ):
        assert_array_equal(use(form()), use(TABLE))
    assert attach_edges(TABLE.to_dict("records"), [(100, 101)])["links"][0] == [101]


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        ["The food was cold"],
        ["Cats chase dogs", "Banks raise loan rates"],
        ["Das Essen war kalt.", None, "Gut"],
        ["今天的饭很冷，服务也慢", "银行提高了贷款利率。"],
        [f"{a} {b}" for a in ("too", "very", "quite") for b in ("slow", "dear", "loud", "far")],
    ],
    ids=range(6),
)
@pytest.mark.parametrize("before", [{}, {"n": 7}, {"id": "a1", "label": "spam"}], ids=range(3))
def test_rows_of_a_table_are_not_taken_for_tokens(texts, before, expected):
    table = pd.DataFrame(before | {"text": texts})
    forms = [table.to_numpy().tolist(), list(table.itertuples(index=False, name=None))]
    for rows in forms + [table.to_numpy()] * bool(before):
        with pytest.raises(ValueError, match=rf"rows of a table.*row\[{len(before)}\] for row"):
            expected.transform(rows)


TERMS = ["cat", "U.S.", ".", "it", "北京大学", "new york", "Apple Inc.", "bank of england"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(TERMS), max_size=3), min_size=1, max_size=12))
def test_terms_of_several_words_are_tokens_in_any_batch(documents):
    assert find_texts(documents) == documents


def test_long_names_are_tokens_too():
    name = "centers for disease control and prevention"
    for documents in [[name]], [["flu", name]], [[name], [], ["flu", "shot"]]:
        assert find_texts(documents) == documents


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_nothing_but_missing_texts(missing, expected):
    series, record = pd.Series([missing] * 2), {"id": 1, "text": missing}
    for X in [missing], series, series.to_numpy(), pd.DataFrame([record]), [record]:
        with pytest.raises(ValueError, match=r"Document 0 .* missing"):
            expected.transform(X)


@pytest.mark.parametrize(
    ("vocabulary", "message"),
    [(WORDS[:3], "3 words, but X has 12"), (["a"] * 12, "'a' 12 times"), ({"a": 1}, "0, 1, 2")],
)
def test_bad_vocabulary(vocabulary, message):
    with pytest.raises(ValueError, match=message):
        lda(vocabulary=vocabulary).fit(DENSE)


def test_new_documents_must_fit_the_model():
    with pytest.raises(ValueError, match="vocabulary="):
        lda().fit(DENSE).transform(TEXTS)
    with pytest.raises(ValueError, match=r"3 features.* 12"):
        lda().fit(TEXTS).transform(DENSE[:, :3])
    with pytest.raises(ValueError, match="order"):
        lda().fit(TEXTS).transform(pd.DataFrame(DENSE, columns=WORDS[::-1]))
    with pytest.raises(ValueError, match="order"), pytest.warns(UserWarning, match="feature names"):
        lda(vocabulary=WORDS).fit(DENSE).transform(pd.DataFrame(DENSE, columns=WORDS[::-1]))
    with pytest.raises(ValueError, match="vocabulary differs"):
        lda(vocabulary=WORDS[::-1]).fit(pd.DataFrame(DENSE, columns=WORDS))


def test_words_that_no_string_can_hold_are_named():
    for model in lda().fit([["NASA", "moon"]]), lda(vocabulary=["NASA", "moon"]).fit([[1, 1]]):
        with pytest.warns(UserWarning, match=r"\['NASA'\]"):
            model.transform(["NASA"])
