"""STM on corpora drawn from it, on R's example, and with covariates that are not all there."""

import copy
import os
import tracemalloc
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone

import sktopic
from sktopic import LDA, STM
from sktopic.persistence import _encoding
from sktopic.plotting import TopicCorrelationsDisplay
from sktopic.structural._posterior import centred

WORDS = np.array([f"w{i:03}" for i in range(300)])


@pytest.fixture(scope="module")
def truth():
    """Return a corpus in which each party favours three words of each topic."""
    rng, n, k = np.random.default_rng(0), 1500, 5
    party, age = rng.integers(2, size=n), rng.normal(50, 10, n)
    of_party, of_age = np.array([1, -0.6, 0, 0, -0.4]), np.array([0, 0, 0.5, -0.5, 0])
    covariance = np.eye(k)
    covariance[0, 2] = covariance[2, 0] = 0.8
    eta = np.outer(party, of_party) + np.outer((age - 50) / 10, of_age)
    eta += rng.multivariate_normal(np.zeros(k), covariance, n)
    shared = rng.dirichlet(np.full(len(WORDS), 0.05), k)
    favoured = np.argsort(-shared)[:, 2:8].reshape(k, 3, 2).transpose(2, 0, 1)
    phi = np.array([shared, shared])
    np.put_along_axis(phi, favoured, 3 * np.take_along_axis(phi, favoured, 2), 2)
    phi /= phi.sum(axis=2, keepdims=True)
    counts = rng.multinomial(150, np.einsum("dk,dkv->dv", softmax(eta, axis=1), phi[party]))
    texts = [np.repeat(WORDS, row).tolist() for row in counts]
    table = pd.DataFrame({"text": texts, "party": np.array(["Left", "Right"])[party], "age": age})
    return SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def model(truth):
    model = STM(5, prevalence="party + age", content="party", vocabulary=WORDS, random_state=0)
    return model.fit(truth.table[:1300])


@pytest.fixture
def order(model, truth):
    return match(model.components_, truth.phi.mean(axis=0))[0]


@pytest.fixture
def new(truth):
    return truth.table[1300:]


def test_planted_effects_and_covariance_are_recovered(model, truth, order):
    left, right, age = model.prevalence_coef_[:, order]
    assert model.prevalence_names_ == ["party[Left]", "party[Right]", "age"]
    assert_allclose(right - left, truth.of_party, atol=0.15)
    assert_allclose(age, truth.of_age, atol=0.1)
    assert_allclose(model.covariance_[np.ix_(order, order)], centred(truth.covariance), atol=0.12)
    correlations = np.corrcoef((truth.eta - truth.eta.mean(axis=1, keepdims=True)).T)
    assert_allclose(model.topic_correlations_[np.ix_(order, order)], correlations, atol=0.08)


def test_planted_wording_is_recovered(model, truth, order):
    assert model.groups_ == ["Left", "Right"]
    found = model.group_components_[:, order]
    assert np.abs(found - truth.phi).sum(axis=2).max() / 2 < 0.06
    for own, other, favoured in zip(found, found[::-1], truth.favoured, strict=True):
        contrast = (own - other) * np.abs(np.log(own / other))
        assert_array_equal(np.sort(np.argsort(-contrast)[:, :3]), np.sort(favoured))
    assert (model.components_ >= model.group_components_.min(axis=0) - 1e-12).all()
    assert (model.components_ <= model.group_components_.max(axis=0) + 1e-12).all()


def test_a_covariate_of_no_effect_is_shrunk_and_leaves_the_others_alone(truth):
    table = truth.table[:400].assign(noise=np.random.default_rng(1).integers(100, size=400))
    formulas = "party", "party + C(noise)"
    alone, model = (STM(5, prevalence=f, random_state=0).fit(table) for f in formulas)
    assert_allclose(model.prevalence_coef_[:2], alone.prevalence_coef_, atol=0.02)
    plain = pd.DataFrame(np.log(model._without_covariates(table)))
    plain = plain.sub(plain.mean(axis=1), axis=0).groupby(table["noise"]).mean()
    assert model.prevalence_coef_[2:].std() < plain.std().mean() / 2


def test_covariates_help_to_predict_new_words(model, new):
    swapped = new.assign(party=new["party"].map({"Left": "Right", "Right": "Left"}))
    assert model.score(new) > model.score(new["text"]) + 0.02 > model.score(swapped) + 0.04


def test_an_empty_document_gets_the_prior_of_its_covariates(model):
    empty = pd.DataFrame({"text": "", "party": ["Left", "Right"], "age": 50})
    left, right = np.log(model.transform(empty))
    difference = model.prevalence_coef_[1] - model.prevalence_coef_[0]
    assert_allclose(right - left - np.mean(right - left), difference, atol=1e-9)


def test_without_covariates_a_document_is_read_by_its_words(model, new):
    plain, whole = model.transform(new["text"]), model.transform(new)
    assert not np.allclose(plain, whole, atol=0.01)
    assert_array_equal(model._without_covariates(new), plain)
    with pytest.warns(UserWarning, match="lacks 'age', 'party'"):
        assert_allclose(model.transform(new[["text"]]), plain, atol=1e-5)
    gaps = new.astype({"party": object})
    gaps.iloc[:3, 1:] = [[None, np.nan], [" ", np.nan], ["Pirate", np.nan]]
    with pytest.warns(UserWarning, match="is missing in|No training document had 'Pirate'"):
        theta = model.transform(gaps)
    assert_allclose(theta[:3], plain[:3], atol=1e-5)
    assert_array_equal(theta[3:], whole[3:])


def test_a_fit_keeps_rows_whose_covariates_are_missing(model, truth):
    table = truth.table[:1300].copy()
    table.loc[:99, ["party", "age"]] = None, np.nan
    table.at[100, "text"], table.at[100, "party"] = [], "Silent"
    with pytest.warns(UserWarning, match="missing in 100 row"):
        partial = clone(model).fit(table)
    assert partial.groups_ == ["Left", "Right", "Silent"]
    assert_array_equal(partial.group_components_[2], partial.components_)
    order, distances = match(partial.components_, model.components_)
    assert distances.max() < 0.02
    assert_allclose(partial.doc_topic_[101:, order], model.doc_topic_[101:], atol=0.05)


def test_spelling_units_and_the_kind_of_table_do_not_matter(model, truth):
    table, model = truth.table[:200], clone(model).set_params(max_iter=5)
    expected = model.fit(table).doc_topic_
    typed = table.assign(age=table["age"] * 365 + 7)
    typed.loc[::3, "party"] = typed["party"].str.lower() + " "
    assert_allclose(model.fit(typed).doc_topic_, expected, atol=1e-3)
    assert model.groups_ == ["Left", "Right"]
    polars = pytest.importorskip("polars").DataFrame(table.to_dict("list"))
    assert_array_equal(model.fit(polars).doc_topic_, expected)
    assert_array_equal(model.transform(table.to_dict("records")), expected)


@pytest.mark.parametrize(
    ("parameters", "columns", "message"),
    [
        ({"prevalence": "party"}, "text", "must be a table"),
        ({"prevalence": "s(year)"}, slice(None), "include 'year', but the table has"),
        ({"content": "party + age"}, slice(None), "name of one column"),
        ({"content": "age"}, slice(None), "Group its values"),
        ({"content": "text"}, slice(None), "one value in each cell"),
    ],
)
def test_covariates_that_cannot_be_used_say_why(truth, parameters, columns, message):
    with pytest.raises(ValueError, match=message):
        STM(2, **parameters).fit(truth.table.loc[:200, columns])


def test_a_saved_model_gives_the_same_theta(truth, new, tmp_path):
    formula = "party * s(age, 4) + I(scale(age)**2)"
    model = STM(5, prevalence=formula, content="party", max_iter=3).fit(truth.table[:200])
    sktopic.save(model, tmp_path / "stm.sktopic")
    loaded = sktopic.load(tmp_path / "stm.sktopic")
    assert_array_equal(loaded.transform(new), model.transform(new))
    assert loaded.score(new) == model.score(new)


@pytest.fixture
def forge(model, tmp_path, monkeypatch):
    """Return a function that loads a file of the model with some attributes replaced."""
    monkeypatch.setattr(_encoding, "check_estimator", lambda estimator: None)

    def forge(**attributes):
        vars(forged := copy.copy(model)).update(attributes)
        sktopic.save(forged, tmp_path / "forged.sktopic")
        return sktopic.load(tmp_path / "forged.sktopic")

    return forge


@pytest.mark.parametrize(
    "damage",
    [
        {"covariance_": np.eye(4)},
        {"covariance_": -np.eye(5)},
        {"_marginal_covariance": np.full((5, 5), np.nan)},
        {"prior_mean_": np.zeros(9)},
        {"prevalence_coef_": np.zeros((2, 5))},
        {"group_components_": np.ones((2, 5, 7))},
        {"groups_": ["Left", "Right", "More"]},
        {"_design": None},
    ],
    ids=lambda damage: next(iter(damage)),
)
def test_a_damaged_file_is_refused(forge, damage):
    with pytest.raises(ValueError, match=r"does not fit|out of its range"):
        forge(**damage)


def test_a_formula_in_a_file_is_never_run(forge, model, new, tmp_path):
    code = f"I(open({(tmp_path / 'made').as_posix()!r}, 'w'))"
    loaded = forge(prevalence=code)
    for call in loaded.transform, clone(loaded).fit:
        with pytest.raises(ValueError, match="may have only columns"):
            call(new)
    party, (age,) = model._design.terms
    for factor in (
        replace(age, expression=code),
        replace(age, curve=replace(age.curve, degree=9**9)),
    ):
        with pytest.raises(ValueError, match=r"may have only columns|out of its range"):
            forge(_design=replace(model._design, terms=[party, [factor]]))
    assert not (tmp_path / "made").exists()


def test_the_plot_shows_the_correlations_of_any_model(model, new):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    display = TopicCorrelationsDisplay.from_estimator(model)
    order = [int(label.get_text()) for label in display.ax_.get_xticklabels()]
    drawn = display.ax_.images[0].get_array()
    assert_array_equal(drawn.data, model.topic_correlations_[np.ix_(order, order)])
    assert abs(np.subtract(*np.unravel_index(drawn.argmax(), drawn.shape))) == 1  # side by side
    lda = LDA(3, max_iter=20, random_state=0).fit(new)
    for X, theta in (None, lda.doc_topic_), (new[:50], lda.transform(new[:50])):
        found = TopicCorrelationsDisplay.from_estimator(lda, X).correlations
        assert_allclose(found, np.corrcoef(theta.T))
    pyplot.close("all")


@pytest.mark.parametrize("seed", range(5))
def test_gadarian_gives_the_two_large_effects_that_r_finds(seed):
    if not os.environ.get("SKTOPIC_SHARED"):
        pytest.skip("SKTOPIC_SHARED is not set")
    folder = Path(os.environ["SKTOPIC_SHARED"], "data", "stm")
    answers, of_r = (pd.read_csv(folder / f"gadarian{end}.csv") for end in ("", "_theta"))
    theta = STM(3, prevalence="treatment * pid_rep", random_state=seed).fit(answers).doc_topic_
    order, _ = match(theta.T, of_r.to_numpy().T)
    treated = answers["treatment"] == 1
    effects = (theta[treated].mean(axis=0) - theta[~treated].mean(axis=0))[order]
    assert effects[0] == pytest.approx(-0.161, abs=2 * 0.030)
    assert effects[1] == pytest.approx(0.246, abs=2 * 0.032)


@pytest.mark.parametrize(
    "counts",
    [[[3]], [[1, 0], [0, 0]], [[2**30, 5, 0], [0, 1, 2**30]], np.eye(4), np.ones((30, 6))],
    ids=["one word", "one token", "long", "no shared word", "all alike"],
)
@pytest.mark.parametrize("n_topics", [1, 2, 9])
def test_odd_corpora_give_shares(counts, n_topics, tmp_path):
    model = STM(n_topics, random_state=0).fit(counts)
    assert_allclose(model.doc_topic_.sum(axis=1), 1)
    sktopic.save(model, tmp_path / "stm.sktopic")  # which checks the covariances
    assert_array_equal(sktopic.load(tmp_path / "stm.sktopic").transform(counts), model.doc_topic_)


def test_memory_follows_the_size_of_the_results():
    n_documents, n_words, n_topics = 3000, 20_000, 40
    counts = (
        sparse.random_array((n_documents, n_words), density=5e-4, random_state=0).ceil().tocsr()
    )
    STM(2, max_iter=1).fit(counts[:50])  # imports are not counted
    tracemalloc.start()
    try:
        STM(n_topics, max_iter=2).fit(counts)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 80 * (n_documents + n_words) * n_topics  # a twentieth of words × words floats
