"""Finding the languages of a corpus and of its documents."""

import gzip
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from processes import run_python

import sktopic
from sktopic import LDA
from sktopic._data import texts as _texts
from sktopic.preprocessing import TextVectorizer, _detection

SENTENCES = {
    "en": ["The man sold his car when his son went to the war", "Our parcel was left in the rain"],
    "de": ["Die Lieferung war zu spät und das Paket kam nicht", "Der Kellner ist sehr nett zu uns"],
    "fr": [
        "Le train est en retard car il neige",
        "L'hôtel est trop cher pour une si petite chambre",
    ],
    "es": ["El paquete llegó tarde y la caja estaba rota", "Los precios son muy altos para mí"],
    "ru": ["Доставка была очень медленной, и это плохо", "Цены в этом магазине слишком высокие"],
    "uk": ["Доставка була дуже повільною, і це погано", "Ціни в цьому магазині занадто високі"],
    "zh": ["我们在北京大学学习自然语言处理。", "这家餐厅的服务员非常热情。"],
    "ja": ["私は東京で猫の写真を撮りました。", "このホテルの朝食はとても美味しかったです。"],
}
MIXED = [text for code in ("en", "de", "fr") for text in SENTENCES[code]]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("en", "man sold car son war"),
        ("de", "lieferung spät paket"),
        ("fr", "train retard neige"),
        ("es", "paquete tarde caja rota"),
        ("ru", "доставка медленной плохо"),
        ("uk", "доставка повільною погано"),
        ("zh", "北京大学 学习 自然语言 处理"),
        ("ja", "東京 猫 写真 撮り"),
    ],
)
def test_a_language_is_found_and_followed(code, words):
    vectorizer = TextVectorizer().fit(SENTENCES[code])
    assert vectorizer.languages_ == [code]
    assert vectorizer.tokenize(SENTENCES[code])[0] == words.split()
    among_english = TextVectorizer().fit(SENTENCES[code] + SENTENCES["en"])
    assert among_english.tokenize(SENTENCES[code])[0] == words.split()


@pytest.mark.parametrize(
    "texts",
    [
        ["war"],
        ["Die Hard", "La La Land", "Los Angeles"],
        ["man dies", "son", "car", "van", "hat"],
        ["café latte", "naïve Bayes"],
        ["data visa", "pet care", "final sale", "net media"],
        ["Los Angeles", "Las Vegas", "El Paso", "La Jolla", "Des Moines", "Del Mar", "Boston"],
        ["Ludwig van Beethoven", "Charles de Gaulle"],
    ],
)
def test_tiny_english_corpora_stay_english(texts):
    assert TextVectorizer().fit(texts).languages_ == ["en"]


@pytest.mark.parametrize(
    ("code", "answers"),
    [
        ("de", "Zu teuer|Der Preis|Die App|Das Essen|Die Lage|Zu lang|Mehr Zeit"),
        ("fr", "Le prix|La vue|Les horaires|Trop cher|Le calme|La piscine"),
        ("es", "La comida|El precio|Los baños|Muy lejos|Más tiempo|La ubicación"),
        ("ru", "Долго ждать|Слишком далеко|Очень дорого|Всё хорошо|Мало времени"),
    ],
)
@pytest.mark.parametrize("n_english", [0, 200])
def test_brief_answers_show_their_language_and_keep_their_subject(code, answers, n_english):
    answers = answers.split("|")
    english = [f"Where is the card that I ordered on day {i}?" for i in range(n_english)]
    vectorizer = TextVectorizer(min_df=1).fit(answers * 10 + english)
    assert sorted(vectorizer.languages_) == sorted([code, "en"] if english else [code])
    assert not {"zu", "der", "la", "les", "los", "muy", "очень"} & set(vectorizer.vocabulary_)
    assert all(vectorizer.tokenize(answers))


def test_plain_english_does_not_load_the_identifier():
    printed = run_python("""
        import sys
        from sktopic.preprocessing import TextVectorizer
        TextVectorizer().fit(["The café was closed.", "Too expensive"])
        print({"py3langid", "ftfy"} & set(sys.modules))
    """)
    assert printed == "set()\n"


@pytest.mark.parametrize("language", ["auto", ["en", "de", "fr"], ["German", "FR", "en-GB"]])
def test_each_document_gets_its_own_stop_words(language):
    vectorizer = TextVectorizer(language=language).fit(MIXED)
    assert sorted(vectorizer.languages_) == ["de", "en", "fr"]
    texts = [MIXED[0], "Man dies in war", "Das Wetter war gut", "L'hôtel et son parc"]
    assert list(map(" ".join, vectorizer.tokenize(texts))) == [
        "man sold car son war",
        "man dies war",
        "wetter gut",
        "hôtel parc",
    ]


def test_a_document_in_two_languages_gets_the_stop_words_of_both():
    text = " ".join([*SENTENCES["de"], "They said that this would not be what you were after"])
    tokens = TextVectorizer().fit(MIXED).tokenize([text])
    assert tokens == [["lieferung", "spät", "paket", "kellner", "nett"]]


def test_lemmas_follow_the_document():
    texts = ["The mice were running in their houses", "Die Häuser wurden nicht von uns gebaut"]
    vectorizer = TextVectorizer(lemmatize=True).fit(texts + SENTENCES["zh"])
    assert vectorizer.tokenize(texts) == [["mouse", "run", "house"], ["haus", "bauen"]]


def test_short_texts_in_another_script_are_segmented_among_english():
    vectorizer = TextVectorizer().fit(SENTENCES["en"] * 2 + SENTENCES["zh"])
    assert vectorizer.tokenize(["猫和狗", "价格太贵"]) == [["猫", "狗"], ["价格", "太贵"]]


def test_a_row_depends_on_itself_alone_also_after_saving(tmp_path):
    lda = LDA(3, max_iter=20, random_state=0).fit(MIXED)
    sktopic.save(lda, tmp_path / "model")
    loaded = sktopic.load(tmp_path / "model")
    assert_array_equal([loaded.transform([text])[0] for text in MIXED], lda.transform(MIXED))
    english = TextVectorizer().fit(SENTENCES["en"])
    assert english.transform(["Das war der Krieg, und das ist nicht gut"] * 50).sum() == 50


@pytest.mark.parametrize("name", ["German", "DE", "de-CH", "deu", "Deutsch", ["german"]])
def test_ways_to_name_a_language(name):
    assert TextVectorizer(language=name).fit(["Haus"]).languages_ == ["de"]


def test_a_language_without_a_list_is_named():
    with pytest.warns(UserWarning, match="no list of stop words for Tamil"):
        TextVectorizer().fit(["இந்த உணவகத்தில் சேவை மிகவும் மெதுவாக இருந்தது"])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*MIXED, "Straße", "STRASSE", "n/a"]), min_size=1), st.integers(1, 4)
)
def test_parts_in_different_languages_give_what_the_whole_gives(texts, n_parts):
    texts = [*texts, "anchor"]
    whole = TextVectorizer().fit(texts)
    parts = [texts[start::n_parts] for start in range(n_parts)]
    summed = TextVectorizer()._fit_in_parts(lambda function: sum(map(function, parts)))
    assert (summed.languages_, summed.vocabulary_) == (whole.languages_, whole.vocabulary_)


def test_a_generator_that_changes_its_language(monkeypatch):
    monkeypatch.setattr(_texts, "BATCH_SIZE", 100)
    texts = SENTENCES["en"] + SENTENCES["de"]
    streamed, whole = TextVectorizer().fit(iter(texts)), TextVectorizer().fit(texts)
    assert (streamed.languages_, streamed.vocabulary_) == (whole.languages_, whole.vocabulary_)


def test_the_sample_does_not_depend_on_order_or_cuts():
    texts = [f"text {number}" for number in range(20_000)]
    whole = _detection.Sample.of(texts)
    assert len(whole.excerpts) == _detection.LARGEST_SAMPLE
    random.Random(0).shuffle(texts)
    assert _detection.Sample.of(texts[:50]) + _detection.Sample.of(texts[50:]) == whole


def raw(shared, name, column="text"):
    with gzip.open(shared / f"data/raw/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)[column] for line in lines]


@pytest.mark.parametrize("code", ["en", "de", "es", "ro", "ru", "zh"])
def test_real_paragraphs_and_their_first_words(shared, code):
    texts = raw(shared, "xquad_parallel", code)
    assert TextVectorizer().fit(texts).languages_ == [code]
    assert TextVectorizer().fit([text[:40] for text in texts]).languages_ == [code]


def test_real_english_in_tiny_pieces(shared):
    titles, rng = raw(shared, "stackoverflow"), random.Random(0)
    for size in [1, 2, 3, 10, 100] * 40:
        length = rng.choice([1, 2, 4, 50])
        texts = [" ".join(title.split()[:length]) for title in rng.sample(titles, size)]
        assert _detection.Sample.of(texts).languages == ("en",), texts


def test_a_minority_at_the_end_of_a_file(shared):
    texts = raw(shared, "banking77") + raw(shared, "xquad_parallel", "de")
    vectorizer = TextVectorizer().fit(texts)
    assert vectorizer.languages_ == ["en", "de"]
    assert not {"und", "der", "the"} & vectorizer.vocabulary_.keys()
