"""What is saved comes back the same."""

import json
import re
import zipfile
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from processes import run_python
from saved_models import (
    CORPUS,
    DATA,
    MODELS,
    NAMES,
    NEWEST,
    PREDICTORS,
    every_kind_of_value,
    fit_tiny,
    stored_theta,
    theta,
)
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import sktopic
from sktopic import ETM, LDA, LSI, ConstrainedLDA, VariationalLDA
from sktopic._utils import catalog
from sktopic._utils.saved import TAGGED, Array, saved
from sktopic.model_selection import BayesSearchCV
from sktopic.persistence._decoding import decode
from sktopic.persistence._encoding import Encoder
from sktopic.persistence._tags import AROUND_MODELS, OF_VERSION_1
from sktopic.preprocessing import EntityMarker, SentenceEncoder, TextVectorizer

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
TEXTS = CORPUS["text"].tolist()
fitted = cache(fit_tiny)


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(model):
        sktopic.save(model, tmp_path / "model.sktopic")
        return sktopic.load(tmp_path / "model.sktopic")

    return save_and_load


def small_lda(**params):
    return LDA(3, max_iter=10, random_state=0).set_params(**params)


@pytest.mark.slow
def test_theta_and_names_are_identical_in_a_new_process(tmp_path):
    names = [name for name in MODELS if find_spec("skorch") or name not in sktopic.neural.__all__]
    names.append("Pipeline")
    for name in names:
        sktopic.save(fitted(name), tmp_path / name)
    printed = run_python(f"""
        import json, sys
        sys.path.insert(0, {str(DATA.parent)!r})
        import saved_models, sktopic
        models = {{name: sktopic.load({str(tmp_path)!r} + "/" + name) for name in {names}}}
        assert "torch" not in sys.modules
        for model in models.values():
            results = saved_models.theta(model), model.get_feature_names_out()
            print(json.dumps([result.tolist() for result in results]))
    """)
    for name, line in zip(names, printed.splitlines(), strict=True):
        model = fitted(name)
        assert json.loads(line) == [theta(model).tolist(), list(model.get_feature_names_out())]


def test_loading_an_lda_imports_no_other_family_and_not_skops():
    printed = run_python(f"""
        import sys, sktopic
        sktopic.load({str(NEWEST / "LDA.sktopic")!r})
        print(*sys.modules)
    """).split()
    assert "sktopic.gibbs._lda" in printed
    others = {"skops", "sktopic.neural", "sktopic.decomposition", "sktopic._links"}
    assert not others & set(printed)


def test_a_new_model_and_its_record_need_only_their_declarations(monkeypatch, reloaded, tmp_path):
    @dataclass
    class Centres:
        places: np.ndarray

    class Clusters(LDA):
        pass

    model = Clusters(3, max_iter=2).fit(TEXTS)
    monkeypatch.setattr(sktopic, "Clusters", Clusters, raising=False)
    monkeypatch.setattr(catalog, "MODEL_NAMES", [*catalog.MODEL_NAMES, "Clusters"])
    assert type(reloaded(model)) is Clusters
    model.centres_ = Centres(np.eye(3))
    with pytest.raises(ValueError, match=r"centres_ cannot be saved\. It is a Centres"):
        reloaded(model)
    with patch.dict(TAGGED):
        saved("Centres", places=Array("topics topics"))(Centres)
        saved(centres_=Centres)(Clusters)
        assert_array_equal(reloaded(model).centres_.places, np.eye(3))
        model.centres_ = Centres(np.eye(2))
        with pytest.raises(ValueError, match=r"Centres\.places does not fit"):
            reloaded(model)
        with pytest.raises(ValueError, match="'ChainState' belongs to"):
            saved("ChainState")(Centres)
    with pytest.raises(ValueError, match="names 'Centres', which this release does not know"):
        sktopic.load(tmp_path / "model.sktopic")


@pytest.mark.parametrize("name", MODELS)
def test_nothing_is_lost(name, reloaded, tmp_path):
    loaded = reloaded(model := fitted(name))
    assert vars(loaded).keys() == vars(model).keys()
    assert repr(clone(loaded)) == repr(model)
    sktopic.save(loaded, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model.sktopic").read_bytes()
    if hasattr(model, "predict_links"):
        assert_array_equal(*(m.suggest_links(CORPUS, 2) for m in (model, loaded)))


@pytest.mark.parametrize("name", PREDICTORS)
def test_a_pipeline_that_predicts(name, reloaded):
    loaded = reloaded(model := fitted(name))
    assert repr(loaded) == repr(model)
    assert_array_equal(theta(loaded), theta(model))
    assert_array_equal(loaded.predict(TEXTS), model.predict(TEXTS))


def test_a_saved_model_keeps_its_stop_words(reloaded, monkeypatch):
    model = reloaded(small_lda().fit(TEXTS))
    before = model.transform(TEXTS)
    monkeypatch.setattr("sktopic.preprocessing._rules._with_english", lambda _: frozenset({"dog"}))
    assert_array_equal(model.transform(TEXTS), before)
    assert "dog" in model.vectorizer_.tokenize(TEXTS)[0]
    assert "dog" not in model.vectorizer_.fit(TEXTS).vocabulary_


SAMPLES = sorted(DATA.glob("model-v*/*.sktopic"))
every_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda p: f"{p.parent.name}-{p.stem}")


@every_sample
def test_files_of_every_version_still_work(path):
    assert_allclose(theta(sktopic.load(path))[:3], stored_theta(path.parent)[path.stem], atol=1e-4)


@pytest.mark.filterwarnings("ignore:.*never found in strings")
@pytest.mark.parametrize("name", ["defaults", "languages", "counts"])
def test_a_model_of_version_1_reads_texts_as_it_did(name, reloaded):
    expected = json.loads((DATA / "texts-v1" / "expected.json").read_bytes())
    model = sktopic.load(DATA / "texts-v1" / f"{name}.sktopic")
    for version in model, reloaded(model):
        assert_allclose(version.transform(expected["texts"]), expected["theta"][name], atol=1e-4)


def layout(node):
    """Return the classes in a file, each with the names of what it has learned."""
    if isinstance(node, list):
        return set().union(*map(layout, node))
    if not isinstance(node, dict):
        return set()
    names = [*node.get("attributes", ()), *node.get("fields", ())] if "class" in node else []
    return {(node["class"], name) for name in names} | layout(list(node.values()))


@every_sample
def test_old_files_have_the_attributes_that_models_have_now(path):
    old, new = (Encoder().encode(model, ()) for model in (sktopic.load(path), fitted(path.stem)))
    # An LSI of version 1 weighted TF-IDF once more, and keeps the part that did so.
    gone = {"TfidfTransformer"} if path.stem == "Pipeline" else set()
    kept = {(tag, name) for tag, name in layout(old) if tag not in gone}
    # Version 1 learned no profile of its documents, and has None in its place.
    unlearned = {"WordProfile", "VectorProfile"} if path.parent.name == "model-v1" else set()
    wanted = {(tag, name) for tag, name in layout(new) if tag not in unlearned}
    assert kept == wanted, "Add a step in sktopic/persistence/_upgrades.py"


def test_every_model_and_every_tag_has_a_sample():
    assert {path.stem for path in NEWEST.glob("*.sktopic")} == set(NAMES), "See saved_models.py"
    tags = set()
    for path in SAMPLES:
        with zipfile.ZipFile(path) as archive:
            tags.update(re.findall(r'"class":"(\w+)"', archive.read("model.json").decode()))
    listed = [name for names in (AROUND_MODELS | OF_VERSION_1).values() for name in names]
    assert tags == {*catalog.models(), *TAGGED, *listed}


def test_every_kind_of_value_in_version_1():
    def shown(value):
        if hasattr(value, "random"):  # a generator
            return type(value), value.random()
        return repr(value.toarray() if hasattr(value, "toarray") else value)

    loaded = sktopic.load(DATA / "model-v1" / "values.sktopic").values_
    assert list(map(shown, loaded)) == list(map(shown, every_kind_of_value()))


@pytest.mark.parametrize("name", ["LDA", "WSBRTM", "ProdLDA"])
def test_a_warm_start_goes_on_as_if_nothing_had_happened(name, reloaded):
    model = fit_tiny(name).set_params(warm_start=True, max_iter=10)
    loaded = reloaded(model)
    assert_array_equal(loaded.fit(CORPUS).components_, model.fit(CORPUS).components_)
    assert (loaded.n_iter_, loaded.topic_names_) == (30, {1: "déjà vu"})


def test_partial_fit_goes_on_as_if_nothing_had_happened(reloaded):
    model = VariationalLDA(3, random_state=0).partial_fit(TEXTS[:6])
    loaded = reloaded(model).partial_fit(TEXTS[6:])
    assert_array_equal(loaded.components_, model.partial_fit(TEXTS[6:]).components_)


@pytest.mark.parametrize(
    "steps",
    [
        [text.CountVectorizer(ngram_range=(1, 2), stop_words="english", dtype=np.int32)],
        [text.CountVectorizer(analyzer=str.split, vocabulary=pd.Index(["fur", "cash", "fog"]))],
        [text.CountVectorizer(), text.TfidfTransformer(sublinear_tf=True, norm=None)],
        [text.TfidfVectorizer(norm=None, dtype=np.float32)],
        [text.TfidfVectorizer(norm=None, use_idf=False, max_features=5)],
        [text.HashingVectorizer(n_features=32, alternate_sign=False, norm=None)],
        [make_pipeline(TextVectorizer(keep_whole=re.compile("black CAT", re.I)), "passthrough")],
        [FrozenEstimator(TextVectorizer(extra_stop_words={"dog"}).fit(TEXTS))],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_pipelines(steps, reloaded):
    pipeline = make_pipeline(*steps, small_lda()).fit(TEXTS)
    loaded = reloaded(pipeline)
    assert_array_equal(loaded.transform(TEXTS), pipeline.transform(TEXTS))
    assert_array_equal(clone(loaded).fit_transform(TEXTS[:5]), pipeline.fit_transform(TEXTS[:5]))


def test_set_output_and_the_columns_of_a_frame_are_kept(reloaded):
    counts = pd.DataFrame(np.eye(3, dtype=int), columns=["a", "b", "c"])
    model = small_lda().set_output(transform="pandas").fit(counts).set_topic_names(["x", "y", "z"])
    pd.testing.assert_frame_equal(reloaded(model).transform(counts), model.transform(counts))


@pytest.mark.parametrize(
    "make",
    [
        lambda: small_lda(n_components=np.int8(2), doc_topic_prior=np.array([1, 2], np.float32)),
        lambda: small_lda(random_state=np.random.RandomState(1)),
        lambda: small_lda(random_state=np.random.default_rng(1)),
        lambda: small_lda(vocabulary=dict.fromkeys(["dog", "fee"]).keys()),
        lambda: ConstrainedLDA(
            random_state=0, must_link=pd.DataFrame({"a": ["dog"], "b": ["fee"]})
        ),
        lambda: ConstrainedLDA(
            random_state=0, must_link=pl.DataFrame({"a": ["dog"], "b": ["fee"]})
        ),
    ],
)
def test_parameters_give_the_same_next_fit(make, reloaded):
    model = make().set_params(max_iter=5).fit(TEXTS)
    assert_array_equal(reloaded(model).fit(TEXTS).components_, model.fit(TEXTS).components_)


def test_many_word_vectors_take_one_array(reloaded, tmp_path):
    vectors = {word: np.arange(3.0) + i for i, word in enumerate(["dog", *map(str, range(11_000))])}
    with pytest.warns(UserWarning, match="cover"):
        model = ETM(2, embeddings=vectors, max_iter=1).fit(TEXTS)
    assert reloaded(model).embeddings["7"].tolist() == [8, 9, 10]
    with zipfile.ZipFile(tmp_path / "model.sktopic") as archive:
        assert len(archive.namelist()) < 50


KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.tuples(st.text(), st.integers())


@given(
    st.recursive(
        KEYS | st.floats() | st.just(Path("a/b")),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
        max_leaves=10,
    )
)
def test_plain_values(value):
    document = json.dumps(Encoder().encode(value, ()), allow_nan=False)
    assert repr(decode(json.loads(document), {})) == repr(value)


@pytest.mark.parametrize("cls", [GridSearchCV, BayesSearchCV])
def test_a_search_saves_its_best_estimator(cls, reloaded):
    pipeline = make_pipeline(TextVectorizer(), LSI(random_state=0))
    settings = {"n_iter": 2, "n_repeats": 1} if cls is BayesSearchCV else {}
    search = cls(pipeline, {"lsi__n_components": [2, 3]}, cv=2, **settings).fit(TEXTS)
    assert_array_equal(reloaded(search).transform(TEXTS), search.transform(TEXTS))
    with pytest.raises(ValueError, match="refit=True"):
        reloaded(clone(search).set_params(refit=False).fit(TEXTS))


def test_caches_and_devices_stay_behind(reloaded, tmp_path):
    encoder = SentenceEncoder("no/such-model", cache_dir=tmp_path, device="cuda")
    loaded = reloaded(make_pipeline(encoder, memory=str(tmp_path)))
    assert (loaded.memory, loaded[0].cache_dir, loaded[0].device) == (None, None, "auto")
    assert loaded[0].model == "no/such-model"


class MyLDA(LDA):
    pass


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            small_lda(vectorizer=TextVectorizer(tokenizer=lambda text: text.split())),
            r"LDA.vectorizer.tokenizer cannot be saved. It is code \(<lambda>\)",
        ),
        (make_pipeline(small_lda(), SVC()), r"steps\[1\]\[1\] .* SVC cannot.*LinearSVC.*\[:-1\]"),
        (MyLDA(max_iter=1), "It is a MyLDA"),
    ],
    ids=["lambda", "classifier", "subclass"],
)
def test_what_cannot_be_stored_is_named_and_the_old_file_stays(model, message, tmp_path):
    (path := tmp_path / "model").write_bytes(b"old")
    with pytest.raises(ValueError, match=message):
        sktopic.save(model.fit(TEXTS, CORPUS["label"]), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_other_refusals(reloaded):
    with pytest.raises(NotFittedError):
        reloaded(LDA())
    with pytest.raises(TypeError, match="a model and then a path"):
        sktopic.save("model.sktopic", fitted("LDA"))
    with pytest.raises(ValueError, match="input='content'"):
        reloaded(text.CountVectorizer().fit(TEXTS).set_params(input="filename"))
    with pytest.raises(ValueError, match="spotlight_url"):
        reloaded(EntityMarker(spotlight_url="http://spotlight.invalid/annotate"))
    model = small_lda().fit(TEXTS)
    model.parent_ = [model]
    with pytest.raises(ValueError, match="holds itself"):
        reloaded(model)
