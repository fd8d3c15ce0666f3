"""Names and descriptions, from planted subjects and from a language model's answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from own_inputs import Hasher
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopic import LDA, LabeledLDA, SemanticTM
from sktopic.base._topics import Topics
from sktopic.datasets import attach_embeddings
from sktopic.inspection import describe_topics, propose_names
from sktopic.inspection._names.prompts import clean_description, clean_name
from sktopic.inspection._names.proposals import descriptions_of, names_of
from sktopic.inspection._names.twins import TakenNames
from sktopic.inspection._reading import Reading
from sktopic.preprocessing import SentenceEncoder, TextVectorizer

NEWS = [
    "Rates rose as the Central Bank met; loans and debt.",
    "A red card in the match; fans saw goals.",
    "The Central Bank cut debt. Loans fell.",
    "Goals, fans, and a red card.",
    "Markets await the Central Bank.",
    "The referee showed a red card.",
] * 3
DESKS = ["money", "sport"] * 9
PLACES = ["Notting Hill", "Leeds", "York", "Bath", "Derby", "Dover", "Hull", "Luton", "Wells"]


def planted(*groups, **options):
    """Return a model with a nameless topic for each group of texts, and all the texts."""
    texts = [text for group in groups for text in group]
    labels = [k for k, group in enumerate(groups) for _ in group]
    model = LabeledLDA(max_iter=5, random_state=0, **options).fit(texts, labels)
    model._topic_names = list  # as if the labels were not names
    return model, texts


def everywhere(sentence):
    return [f"{place}: {sentence}" for place in PLACES]


@pytest.fixture
def news():
    return planted(NEWS[::2], NEWS[1::2])[0]


def test_names_are_phrases_as_they_are_written():
    model = LDA(2, doc_topic_prior=0.01, random_state=0).fit(NEWS)
    assert sorted(propose_names(model, NEWS)) == ["Central Bank", "red card"]
    tokens = model.vectorizer_.tokenize(NEWS)
    assert sorted(propose_names(model, tokens)) == ["central bank", "red card"]
    lists = [", ".join(words) for words in model.top_words(3)]
    assert propose_names(model) == lists
    assert propose_names(model, NEWS[:2]) == lists  # too few documents to tell
    assert propose_names(model, model.vectorizer_.transform(NEWS)) == lists
    assert propose_names(model.set_topic_names({1: "mine"}), NEWS)[1] == "mine"


def test_labels_are_names():
    model = LabeledLDA(max_iter=5, random_state=0).fit(NEWS, DESKS)
    assert propose_names(model, NEWS) == ["money", "sport"]
    assert Topics(model).labels() == ["0: money", "1: sport"]


def test_a_phrase_that_topics_share_names_none():
    groups = (["New York: " * 3 + f"{s}, {s.lower()}."] * 6 for s in ("Red card", "Central bank"))
    assert propose_names(*planted(*groups)) == ["red card", "central bank"]


def test_a_phrase_of_a_few_documents_does_not_name_the_topic():
    declined = [f"{place.lower()}: declined; the cash, too." for place in PLACES[1:]]
    model, texts = planted(
        declined + ["Declined at Notting Hill. " * 9] * 4, everywhere("a red card")
    )
    assert "declined" in (name := propose_names(model, texts)[0])
    assert "Notting" not in name


@pytest.mark.parametrize(
    ("language", "sentence", "other", "name"),
    [
        ("en", "My card is about to expire.", "a red flag", "card about to expire"),
        ("en", "Why has my top up failed?", "a red flag", "top up failed"),
        ("en", "I haven't received my card", "a red flag", "haven't received card"),
        ("en", "<b>Anti-virus software</b> is on", "a red flag", "anti-virus software"),
        ("de", "Die Karte funktioniert nicht.", "ein roter Hut", "Karte funktioniert nicht"),
        ("es", "Es la tarjeta de crédito.", "un gato rojo", "tarjeta de crédito"),
        ("fr", "Où est le retrait d'argent ?", "un chat rouge", "retrait d'argent"),
        ("ru", "Это возврат денег.", "красный кот", "возврат денег"),
        ("hi", "यह क्रेडिट कार्ड है", "लाल बिल्ली", "क्रेडिट कार्ड"),
        ("zh", "我们的银行转账。", "红色的猫", "银行转账"),
    ],
)
def test_names_read_as_headings(language, sentence, other, name):
    if language == "zh":
        pytest.importorskip("rjieba")
    vectorizer = TextVectorizer(language=language)
    model, texts = planted(everywhere(sentence), everywhere(other), vectorizer=vectorizer)
    assert propose_names(model, texts)[0] == name


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(stop_words="english", ngram_range=(1, 2)),
        TextVectorizer(keep_whole=["central bank", "red card"]),
        TextVectorizer(lemmatize=True),
    ],
)
def test_other_vectorizers(vectorizer):
    model, texts = planted(NEWS[::2], NEWS[1::2], vectorizer=vectorizer)
    assert propose_names(model, texts) == ["Central Bank", "red card"]


def test_no_two_names_are_twins():
    first, second = "illegal immigration; borders", "illegal immigrants; wages"
    model, texts = planted(everywhere(first) * 2, everywhere(second))
    names = propose_names(model, texts)
    assert names[0].startswith("illegal immigration")
    assert "wages" in names[1]
    model.set_topic_names({1: "The Immigrants (illegal)"})
    assert "borders" in propose_names(model, texts)[0]


@pytest.mark.parametrize(
    ("one", "other", "are_twins"),
    [
        ("illegal immigration", "Illegal immigrants", True),
        ("withdraw cash", "cash withdrawals", True),
        ("verify my identity", "identity verification", True),
        ("ATM fee", "fees at ATMs", True),
        ("экономический рост", "экономического роста", True),
        ("银行转账", "银行的转账", True),
        ("cancel transfer", "cancel transaction", False),
        ("Java", "JavaScript", False),
        ("cash withdrawal fee", "cash withdrawal declined", False),
        ("car", "card", False),
    ],
)
def test_twins(news, one, other, are_twins):
    assert (other in TakenNames(Topics(news.set_topic_names({0: one})))) == are_twins


def test_identical_and_empty_topics_get_different_names():
    class Foreign:
        components_ = np.array([[4.0, 3, 2, 1]] * 5 + [[0, 0, 0, 0]])
        words_ = np.array(list("wxyz"))

    assert propose_names(Foreign()) == ["w, x, y", "w, x, z", "w, y, z", "x, y, z", "4", "5"]


def test_the_encoder_chooses_among_few_candidates(toy_encoder):
    texts = [f"{text} Number {i}." for i, text in enumerate(NEWS * 20)]
    model = SemanticTM(2, random_state=0).fit(texts)
    toy_encoder.clear()
    assert all("Bank" in name or "card" in name for name in propose_names(model, texts))
    assert len(texts) < len(toy_encoder) <= len(texts) + 2 * 2 * 12
    reading = Reading(Topics(model), texts)
    assert len(reading.theta) == len(texts)
    toy_encoder.clear()
    assert len(names_of(reading, use_encoder=False)) == len(descriptions_of(reading)) == 2
    assert not toy_encoder


def test_names_that_the_encoder_finds_alike_are_twins():
    class Synonyms(Hasher):
        def transform(self, X):
            return super().transform([text.replace("close", "delete") for text in X])

    texts = everywhere("delete account") * 2 + everywhere("close account")
    corpus = attach_embeddings(texts, [[1, 0]] * 18 + [[0, 1]] * 9)
    for encoder, has_twins in (Hasher(), True), (Synonyms(), False):
        names = propose_names(SemanticTM(2, encoder=encoder, random_state=0).fit(corpus), corpus)
        assert (sorted(names) == ["close account", "delete account"]) == has_twins


def test_own_embeddings_need_no_encoder(monkeypatch):
    def missing(self, texts):
        raise ImportError("No such package.")

    monkeypatch.setattr(SentenceEncoder, "_embed", missing)
    monkeypatch.delenv("SKTOPIC_EMBEDDING_CACHE", raising=False)
    corpus = attach_embeddings(NEWS, [[1, 0], [0, 1]] * 9)
    model = SemanticTM(2, random_state=0).fit(corpus)
    assert Topics(model).encoder is None
    assert sorted(names := propose_names(model, corpus)) == ["Central Bank", "red card"]
    with pytest.warns(UserWarning, match="without the model's encoder. No such package"):
        assert propose_names(model.set_params(encoder="theirs"), corpus) == names


def test_a_description_is_the_most_typical_short_text():
    filler = "Nothing of the sort was seen there. " * 10
    cards = [f"In {place}, my card was stolen from me." for place in PLACES]
    cards += ["My card\nwas stolen!", "Stolen."]
    rates = [f"{filler}The exchange rate fell. {place} was quiet." for place in PLACES]
    model, texts = planted(cards, rates)
    table = describe_topics(make_pipeline(model), pd.DataFrame({"text": ["", *texts]}))
    assert list(table) == ["topic", "name", "description"]
    assert table["name"].tolist() == propose_names(model, texts)
    assert table["description"][0] == "My card was stolen!"
    assert table["description"][1] in ("The exchange rate fell.", filler[:35])
    model.set_topic_descriptions({1: "Mine."})
    assert describe_topics(model, texts)["description"][1] == "Mine."


def test_documents_that_say_nothing(news):
    table = describe_topics(news, ["", "zebra"])
    assert table["name"].tolist() == propose_names(news)
    assert table["description"].tolist() == [None, None]
    counts = news.vectorizer_.transform(NEWS)
    assert descriptions_of(Reading(Topics(news), counts)) == {}
    with pytest.raises(ValueError, match="only counts"):
        describe_topics(news, counts)


@given(
    st.lists(st.lists(st.sampled_from([*" -'.\n_é银", "red", "card ", "not ", "Bank"])), min_size=1)
)
def test_any_text_gives_names_that_the_model_takes(pieces):
    model = planted(NEWS[::2], NEWS[1::2])[0]
    table = describe_topics(model, [*map("".join, pieces), "red card"])
    assert model.set_topic_names(table["name"]).get_feature_names_out().tolist() == list(table.name)
    assert all(name.isprintable() for name in table["name"])


def answering(*answers):
    """Return a language model that gives, or raises, these in turn."""

    def ask(prompt):
        ask.prompts.append(prompt)
        if isinstance(answer := answers[len(ask.prompts) - 1], BaseException):
            raise answer
        return answer

    ask.prompts = []
    return ask


def test_a_language_model_names_and_describes(news, capsys):
    ask = answering('Name: "Monetary policy"', "What the bank does.", "Players are sent off.")
    table = describe_topics(news.set_topic_names({1: "Fouls"}), NEWS, language_model=ask, verbose=1)
    assert table.values.tolist() == [
        [0, "Monetary policy", "What the bank does."],
        [1, "Fouls", "Players are sent off."],
    ]
    assert NEWS[0] in ask.prompts[0]
    assert "red card" not in ask.prompts[0]
    assert "Fouls" in ask.prompts[2]
    assert "2/2" in capsys.readouterr().err


def test_without_documents_only_words_are_shown(news):
    ask = answering("Money", "Football")
    assert propose_names(news, language_model=ask) == ["Money", "Football"]
    assert "Markets await" not in ask.prompts[0]


@pytest.mark.parametrize(
    ("answers", "names"),
    [
        (["Banking news", "News of banking!"], ["Banking news", "red card"]),
        (["Red cards", "???"], ["Central Bank", "red card"]),
        (["Money", OSError("down")], ["Money", "red card"]),
        ([KeyError("odd"), "Fouls"], ["Central Bank", "Fouls"]),
    ],
)
def test_a_twin_a_failure_or_nonsense_leaves_the_plain_name(news, answers, names):
    with pytest.warns(UserWarning, match="no usable name"):
        assert propose_names(news, NEWS, language_model=answering(*answers)) == names


def test_a_dead_language_model_is_soon_left_alone():
    model, texts = planted(*([f"{place} news"] * 3 for place in PLACES))
    ask = answering("London", *[OSError("down")] * 8)
    with pytest.warns(UserWarning, match="8 of 9 topics.*down"):
        assert propose_names(model, texts, language_model=ask)[0] == "London"
    assert len(ask.prompts) == 4
    with pytest.raises(OSError, match="down"):
        propose_names(model, texts, language_model=answering(*[OSError("down")] * 3))
    with pytest.raises(KeyboardInterrupt):
        propose_names(model, texts, language_model=answering("London", KeyboardInterrupt()))
    with pytest.raises(TypeError, match="ChatClient"):
        propose_names(model, texts, language_model="http://localhost")


@pytest.mark.parametrize(
    "answer",
    [
        ' "Lost cards".\n',
        "**Topic name:** Lost cards",
        "Sure! Here is a name:\n\n1. Lost cards\n2. Stolen cards",
        "<think>\nName: something else\n</think>\n\n“Lost cards”",
        "```text\nLost\x00 cards\x1b[0m\u202e\n```",
        "## Lost \t cards<|im_end|>",
        'The topic is "Lost cards."',
        'The topic is about "Lost cards", since most texts say so.',
    ],
)
def test_answers_are_cleaned(answer):
    assert clean_name(answer) == "Lost cards"


@pytest.mark.parametrize(
    "answer",
    [
        None,
        b"Lost cards",
        "",
        "<think>Lost cards",
        "I'm sorry, I can't help.",
        "Sure!",
        '{"name": "Lost cards"}',
        "=HYPERLINK(A1)",
        "<script>alert</script>",
        "see https://example.org",
        "12345 67",
        "la la la la la la la",
        "Here is one topic from a collection of texts.",
        "word and " * 20_000,
    ],
    ids=lambda answer: repr(answer)[:30],
)
def test_nonsense_is_no_answer(answer):
    assert clean_name(answer) is None
    assert clean_description(answer) is None


def test_a_long_answer_is_no_name_but_its_first_sentences_describe():
    answer = " ".join(f"People in {place} write about cards that were lost." for place in PLACES)
    assert clean_name(answer) is None
    assert answer.startswith(description := clean_description(answer))
    assert 200 < len(description) <= 300
    assert description.endswith("lost.")


@given(st.text())
def test_any_answer_gives_a_short_line_or_nothing(answer):
    name = clean_name(answer) or "none"
    assert len(name) <= 60
    assert name == name.strip()
    assert name.replace("\u200c", "").replace("\u200d", "").isprintable()
