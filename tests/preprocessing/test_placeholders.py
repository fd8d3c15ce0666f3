"""Texts that stand for a missing one."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktopic
from sktopic.datasets import attach_embeddings, make_topic_corpus
from sktopic.inspection import covariate_effects, top_documents, topic_table
from sktopic.preprocessing import TextVectorizer
from sktopic.report._data import report_data

NOTHING = """[deleted]|[removed]|[ Removed by Reddit ]|[No abstract available]|<Media omitted>|N/A
|n.a.|NULL|None.|No comment|no comments!|No further comments, thanks|Nothing to add|not applicable
|I don’t have any comments|Don't know|idk|(blank)|Abstract not available|This message was deleted
|<p>No answer</p>|NO RESPONSE GIVEN|none 🙂|Keine Angabe|k. A.|Sans commentaire|Sin comentarios
|Not at this time|Not provided|Respondent skipped this question|This Tweet is unavailable.
|No abstract is available for this article.|Can't think of anything|Нет замечаний
|This comment has been removed by a blog administrator.|Нет комментариев
|Затрудняюсь ответить|特になし|I donâ€™t know"""
SOMETHING = """Too expensive|No parking|No problems|Not good|Nothing works|Good|Account deleted
|They did not answer|No reply from support|Comments|My review|[Help] login [urgent]|['cat', 'dog']
|No comment on the price, but slow|(too slow)|Unknown charges|Trop cher|Kein Parkplatz|Нет парковки
|Sin|Time|Message"""
TEXTS = make_topic_corpus(60, 3, document_length=15, random_state=0).corpus["text"].tolist()
PLACEHOLDERS = ["[deleted]", "No comment"] * 15 + [""] * 10
needs_torch = pytest.mark.skipif(not find_spec("skorch"), reason="needs the neural extra")


@pytest.mark.parametrize(("texts", "expected"), [(NOTHING, True), (SOMETHING, False)], ids=str)
def test_which_texts_say_nothing(texts, expected):
    texts = [text.strip() for text in texts.split("|")]
    found = TextVectorizer().find_placeholders(texts)
    assert [text for text, is_one in zip(texts, found, strict=True) if is_one != expected] == []


def test_retweets_are_one_text():
    X = [f"RT @user{i}: {TEXTS[0]} https://t.co/a{i}" for i in range(9)] + TEXTS
    listed = top_documents(sktopic.LDA(3, max_iter=20, random_state=0).fit(X), X, n=69)
    assert listed.groupby("topic")["row"].agg(lambda rows: sum(rows < 10)).tolist() == [1] * 3


def test_one_sentence_among_short_answers_shows_rows_of_a_table():
    with pytest.raises(ValueError, match="rows of a table"):
        TextVectorizer().fit([["How do I claim a refund?"], *[["Good"], ["Price"]] * 9])


def test_a_bots_notice_is_set_aside():
    notice = (
        "Your post was removed for breaking rule 3.\n\n*I am a bot, and this action was performed "
        "automatically. Please [contact the moderators](/message/compose/?to=/r/cats).*"
    )
    texts = [notice, f"> {notice}\n\n" + "Why? My post was about cats. " * 12]
    assert TextVectorizer().find_placeholders(texts).tolist() == [True, False]
    assert not TextVectorizer(placeholders=None).find_placeholders(texts).any()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 0, 2, 2]),
        ({"placeholders": None}, [1, 1, 2, 2]),
        ({"placeholders": ["[DELETED]"]}, [0, 1, 2, 2]),
        ({"extra_placeholders": ["mystery shopper"]}, [0, 0, 0, 2]),
    ],
)
def test_the_user_can_overrule(options, expected):
    texts = ["[deleted]", "No comment", "Mystery shopper!", "Mystery shoppers"]
    assert TextVectorizer(**options).fit_transform(texts).sum(axis=1).tolist() == expected


def test_they_do_not_move_the_limits_on_frequency():
    texts = [f"common pair{i // 2} third{i % 3} fifth{i % 5}" for i in range(60)]
    alone, among = (TextVectorizer().fit(X).vocabulary_ for X in (texts, texts + ["N/A"] * 500))
    assert alone == among
    assert "common" not in alone


@pytest.mark.parametrize(
    "name",
    ["LDA", "NMF", "LSI", "VariationalLDA", pytest.param("ZeroShotTM", marks=needs_torch)],
)
def test_they_keep_their_rows_and_add_to_no_share(name, toy_encoder):
    model = getattr(sktopic, name)(3, random_state=0).fit(X := TEXTS + PLACEHOLDERS)
    assert not {"deleted", "comment"} & set(model.words_)
    theta = model.transform(X)
    assert_array_equal(theta[60:], np.tile(theta[-1], (40, 1)))
    assert_allclose(topic_table(model, X)["share"], topic_table(model, TEXTS)["share"])
    sizes = (model.doc_topic_[:60] ** (2 if name == "LSI" else 1)).sum(axis=0)
    assert_allclose(topic_table(model)["share"], sizes / sizes.sum())
    assert top_documents(model, X, n=100)["row"].max() < 60


@needs_torch
def test_an_embedding_does_not_make_one_count():
    table = attach_embeddings(TEXTS + PLACEHOLDERS[:2], np.random.default_rng(0).random((62, 4)))
    theta = sktopic.ZeroShotTM(3, max_iter=2, random_state=0).fit_transform(table)
    assert_array_equal(theta[60], theta[61])


def test_shares_over_batches():
    lda = sktopic.LDA(3, max_iter=20, random_state=0).partial_fit(TEXTS[:30] + PLACEHOLDERS)
    first = lda.doc_topic_[:30]
    lda.partial_fit(TEXTS[30:] + PLACEHOLDERS)
    assert_allclose(topic_table(lda)["share"], np.vstack([first, lda.doc_topic_[:30]]).mean(axis=0))


def test_they_do_not_dilute_an_effect():
    table = pd.DataFrame({"text": TEXTS + PLACEHOLDERS, "x": np.arange(100.0)})
    nmf = sktopic.NMF(3, random_state=0).fit(table)
    whole, filled = (covariate_effects(nmf, X, "x")["estimate"] for X in (table, table[:60]))
    assert_allclose(whole, filled)


def test_the_report_says_which():
    lda = sktopic.LDA(3, max_iter=20, random_state=0).fit(X := TEXTS + PLACEHOLDERS[1:])
    listed = [["No comment", 15], ["[deleted]", 14]]
    counts = {"nEmpty": 10, "nPlaceholders": 29}
    assert report_data(lda, X)["setAside"] == counts | {"placeholders": listed}
    assert report_data(lda, X, max_documents=0)["setAside"] == counts | {"placeholders": []}


@pytest.mark.parametrize("form", [list, lambda texts: [text.lower().split() for text in texts]])
def test_top_documents_are_distinct(form):
    X = form([*TEXTS, *TEXTS * 3, *map(str.upper, TEXTS)])
    lda = sktopic.LDA(3, max_iter=20, random_state=0).fit(X)
    with_copies, without = (top_documents(lda, rows, n=7)["row"] for rows in (X, X[:60]))
    assert with_copies.tolist() == without.tolist()
