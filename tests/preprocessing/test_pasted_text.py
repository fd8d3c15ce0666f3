"""Text from PDF files, social media and scraped pages."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from processes import run_python

from sktopic import LDA
from sktopic.inspection import word_topics
from sktopic.preprocessing import TextVectorizer, _analyzer, _text_reader


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The govern-\nment's eco\xad\nnomic plan", "government economic plan"),
        ("govern- \r\n  ment GOVERN-\nMENT govern¬\nment govern- ment", "government " * 4),
        ("long-\nterm Anglo-\nSaxon cat-\nfriendly", "long term anglo saxon cat friendly"),
        ("pre- and post-war food- tasty", "pre post war food tasty"),
        ("infor-\n\n\fmation [url=http://a.org]site[/url]", "information site"),
        ("immunohisto-\nchemically", "immunohistochemically"),
        ("In 2024 my 401k paid for a 5G phone, 3D and 2FA", "401k paid 5g phone 3d 2fa"),
        ("the 21st at 10am, 3kg, £5m, 1990s, 3f2a9c", ""),
        ("I donâ€™t like the cafÃ© â€œpricesâ€\x9d", "café prices"),
        ("cafÃƒÂ© voilÃ  Ã©clair", "café voilà éclair"),
        ("naïve “café” São… Ångström", "naïve café são ångström"),
        ("don´t don`t donʼt don‘t don\ufffdt zero\u200bwidth", "zerowidth"),
        (r"line.\n\nnext\nlines caf\u00e9 don\xe2\x80\x99t", "line lines café"),
        (r"\theta \nabla \alpha", "theta nabla alpha"),
        (r"C:\new\table", "new table"),
        ("cats_x000D_\ndogs (cid:12)", "cats dogs"),
        ("cats &amp;amp; dogs &amp;#x200B; &lt;p&gt;cows&lt;/p&gt;", "cats dogs cows"),
        ("RT @some_one: #Climate news by u/some-one in r/science", "climate news science"),
        ("[quote=Ann]cats[/quote] [b]dogs[/b] [code](https://a.org)", "cats dogs code"),
        ("![gif](giphy|abc) cats :thumbs_up: std::vector::size", "cats std vector size"),
        ("cats pic.twitter.com/Ab1 bit.ly/xyz tcp/ip ASP.NET/VB", "cats tcp ip asp net vb"),
        ("𝐁𝐨𝐥𝐝 cats😀dogs", "bold cats dogs"),
    ],
)
def test_words(text, words):
    assert TextVectorizer(language="en").tokenize([text]) == [words.split()]


def test_the_language_of_garbled_text_is_found():
    texts = ["Доставка была очень медленной", "Цены в этом магазине высокие"]
    vectorizer = TextVectorizer().fit([text.encode().decode("cp1251") for text in texts])
    assert vectorizer.languages_ == ["ru"]
    assert "доставка" in vectorizer.vocabulary_


def test_each_step_can_be_turned_off():
    text = "govern-\nment cafÃ© @name 5G bit.ly/abc"
    off = TextVectorizer(fix_text=False, strip_social=False, keep_numbers=False)
    assert off.tokenize([text]) == [["govern", "ment", "cafã", "name", "bit", "ly", "abc"]]
    assert TextVectorizer(strip_urls=False).tokenize(["bit.ly/abc"]) == [["bit", "ly", "abc"]]
    assert TextVectorizer(keep_whole=re.compile(r"@\w+")).tokenize(["@Ann"]) == [["@Ann"]]


BITS = [*"aA1 \n-\xad@[]/:.<>&;\\_(`\u200b", "www.", "RT ", "u/", "_x000D_", "(cid:1)", "b", "amp;"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*BITS, "http://", "bit.ly", "govern", "ment"]), max_size=12))
def test_no_step_that_a_text_needs_is_skipped(bits):
    tokenize = TextVectorizer(language="en", min_length=1).tokenize
    quick = tokenize(["".join(bits)])
    with pytest.MonkeyPatch.context() as patch:
        for module in _analyzer, _text_reader, _text_reader.repair.__module__:
            patch.setattr(f"{getattr(module, '__name__', module)}.needs_of", lambda _: 62)
        assert tokenize(["".join(bits)]) == quick


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.text("abAB'_é1 .", max_size=30), min_size=1, max_size=20), st.booleans())
def test_the_cache_of_pieces_changes_nothing(texts, phrases):
    tokenize = TextVectorizer(language="en", phrases=phrases).tokenize
    assert tokenize(["filler " * 2500, *texts, *texts])[1:] == 2 * tokenize(texts)


@pytest.mark.slow
def test_no_text_takes_quadratic_time():
    printed = run_python(r"""
        from sktopic.preprocessing import TextVectorizer
        units = ["ab-\n", "a- ", "\\", "\\n", "[", "![", "[url=", ":a", "@a.", "a.ly/", "a.", "u/"]
        units += ["Ã©", "Ã", "&amp;", "&lt;/", "`", "ß", "- ", "a\u200b"]
        texts = [unit * 100_000 + " a.ly/" for unit in units]
        print(len(TextVectorizer().tokenize(texts)))
    """)
    assert printed == "20\n"


@pytest.mark.parametrize(
    ("texts", "words", "counts"),
    [
        (["Straße STRASSE", "Straße"], ["straße"], [[2], [1]]),
        (["Strasse Straße", "Strasse"], ["strasse"], [[2], [1]]),
        (["Masse"], ["masse"], [[1]]),
    ],
)
def test_sharp_s_is_shown_as_it_is_mostly_written(texts, words, counts):
    vectorizer = TextVectorizer(language="de")
    assert vectorizer.fit_transform(texts).toarray().tolist() == counts
    assert list(vectorizer.vocabulary_) == words
    assert vectorizer.transform(texts).toarray().tolist() == counts
    other_spellings = f"{words[0].upper()} {words[0].replace('ss', 'ß')}"
    assert vectorizer.transform([other_spellings]).sum() == 2


def test_sharp_s_in_phrases_and_given_words():
    texts = ["Weiße Straße. Haus", "weisse Straße. Baum", "Weiße STRASSE. Hund"] * 2
    vectorizer = TextVectorizer(language="de", phrases=True, phrase_threshold=0.1)
    counts = vectorizer.fit_transform(texts).toarray()
    assert counts[:, vectorizer.vocabulary_["weiße_straße"]].tolist() == [1] * 6
    assert_array_equal(vectorizer.transform(texts).toarray(), counts)
    given_words = TextVectorizer(vocabulary=["maße", "masse", "fuß"])
    assert given_words.fit_transform(["Maße Masse Masse FUSS"]).toarray().tolist() == [[1, 2, 1]]


def test_mended_words_are_marked_where_they_stand():
    text = "The govern-\nment and @cats like a cafÃ© and cats"
    found = word_topics(LDA(2, max_iter=5, random_state=0).fit([text]), text)
    written = [text[start:end] for start, end in zip(found["start"], found["end"], strict=True)]
    assert written == ["govern-\nment", "cafÃ©", "cats"]
    assert found["start"].tolist()[-1] == len(text) - 4
