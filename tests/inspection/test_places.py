"""Where `word_topics` finds words in the text, whatever the vectorizer did to them."""

import time

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopic import LDA, EntityConstrainedLDA, PolylingualLDA
from sktopic.inspection import word_topics
from sktopic.preprocessing import EntityMarker, TextVectorizer


def fit(vectorizer, texts):
    return LDA(2, max_iter=2, vectorizer=vectorizer, random_state=0).fit(texts)


def found(model, text):
    return [
        f"{w.word}={text[w.start : w.end]}" if isinstance(w.start, int) else f"{w.word}?"
        for w in word_topics(model, text).astype({"start": object, "end": object}).itertuples()
    ]


def text_vectorizer(**settings):
    return TextVectorizer(min_df=1, max_df=1.0, **settings)


CASES = {
    "case and clitics": (text_vectorizer(), "The CAT, John’s cat", "cat=CAT|john=John’s|cat=cat"),
    "longer when folded": (
        text_vectorizer(),
        "😀 Straße ﬁsh ｃａｔ co\xadop",
        "straße=Straße|fish=ﬁsh|cat=ｃａｔ|coop=co\xadop",
    ),
    "accents": (
        text_vectorizer(strip_accents=True),
        "Cafe\u0301 café",
        "cafe=Cafe\u0301|cafe=café",
    ),
    "lemmas": (text_vectorizer(lemmatize=True), "The mice were running", "mouse=mice|run=running"),
    "elision": (
        text_vectorizer(language="fr"),
        "l'homme d’affaires",
        "homme=homme|affaires=affaires",
    ),
    "whole terms": (
        text_vectorizer(keep_whole=["C++", "state of the art"]),
        "State of the  art C++ art",
        "state_of_the_art=State of the  art|C++=C++|art=art",
    ),
    "right to left": (text_vectorizer(), "حديقة، קפה", "حديقة=حديقة|קפה=קפה"),
    "own tokenizer": (text_vectorizer(tokenizer=str.split), "A-1  b/2", "a-1=A-1|b/2=b/2"),
    "Chinese": (
        text_vectorizer(tokenizer="jieba"),
        "北京，上海天气",
        "北京=北京|上海=上海|天气=天气",
    ),
    "scikit-learn": (CountVectorizer(strip_accents="ascii"), "Café a b2b", "cafe=Café|b2b=b2b"),
    "n-grams": (
        CountVectorizer(ngram_range=(1, 2), stop_words="english"),
        "Bank of England",
        "bank england=Bank of England|bank=Bank|england=England",
    ),
    "own analyzer": (CountVectorizer(analyzer=str.split), "A-1 b", "A-1=A-1|b=b"),
    "characters": (CountVectorizer(analyzer="char", ngram_range=(2, 2)), "cat", "at?|ca?"),
}


@pytest.mark.parametrize("case", CASES)
def test_places(case):
    vectorizer, text, expected = CASES[case]
    assert found(fit(vectorizer, [text] * 2), text) == expected.split("|")


def test_words_in_markup_and_addresses_are_passed_over():
    text = '<p class="cat">See www.cat.example or cat@pets.example</p> cat'
    words = word_topics(fit(text_vectorizer(), [text] * 2), text)
    assert words[words["word"] == "cat"]["start"].tolist() == [len(text) - 3]


def test_learned_phrases_do_not_reach_across_marks():
    texts = ["New York. Cats. Dogs. Fish. Birds."] * 6 + ["York. New."]
    model = fit(text_vectorizer(phrases=True), texts)
    assert found(model, "new. York, New-York") == ["new=new", "york=York", "new_york=New-York"]


def test_entities_are_placed_in_the_text_as_the_user_wrote_it():
    model = make_pipeline(EntityMarker(["San Marino"]), LDA(2, max_iter=2, random_state=0))
    model[-1].set_params(vectorizer=EntityConstrainedLDA()._default_vectorizer())
    model.fit(["Trains to San Marino", "Cats"] * 5)
    assert found(model, "San Marino trains") == ["ENTITY/San_Marino=San Marino", "trains=trains"]


def test_each_language_is_read_in_its_own_way():
    texts = ["The cats die.", "Die Katzen der Straße.", "Loans", "Kredite"] * 4
    table = pd.DataFrame(
        {"text": texts, "language": ["en", "de"] * 8, "group": sorted([*range(8)] * 2)}
    )
    model = PolylingualLDA(2, max_iter=2, random_state=0).fit(table)
    assert found(model, texts[0]) == ["cats=cats", "die=die"]
    assert found(model, texts[1]) == ["katzen=Katzen", "straße=Straße"]


PIECES = [
    "cat",
    "Cat",
    "DOG",
    "ß",
    "é",
    "e\u0301",
    "😀",
    "\ud800",
    "<b>",
    "'s",
    "_",
    "-",
    ".",
    " ",
    "\n",
]
MODEL = fit(text_vectorizer(), ["cat dog ss catdog cat_dog caté"] * 2)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))
def test_every_counted_word_is_found_once_and_reads_as_itself(text):
    words = word_topics(MODEL, text)
    expected = [w for w in MODEL.vectorizer_.tokenize([text])[0] if w in MODEL.words_]
    assert words["word"].tolist() == expected
    pieces = [text[w.start : w.end] for w in words.itertuples()]
    assert MODEL.vectorizer_.tokenize(pieces) == [[word] for word in expected]


def test_time_does_not_grow_with_the_n_grams_of_one_word():
    text = " ".join(f"the w{i}" for i in range(10_000))
    model = fit(CountVectorizer(ngram_range=(2, 2)), [text])
    start = time.process_time()
    assert word_topics(model, text)["start"].count() == 19_999
    assert time.process_time() - start < 3


@pytest.mark.parametrize("piece", ["cat ", "_", "a'", "<a ", "\u0301", "-"], ids=ascii)
def test_time_grows_with_the_text_alone(piece):
    start = time.process_time()
    word_topics(MODEL, "dog " + piece * 50_000)
    assert time.process_time() - start < 3
