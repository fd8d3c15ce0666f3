"""How the variants of LDA start and stop by default."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from saved_models import CORPUS, SETTINGS
from sklearn.base import clone

import sktopic
from sktopic import LDA
from sktopic.base._checkpoint import Checkpoint
from sktopic.gibbs import _base
from sktopic.gibbs._sampler import tempering
from sktopic.gibbs._sampler.chain import Chain

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VARIANTS = sorted(set(sktopic.gibbs.__all__) - {"LDA", "HDP"})
ORDINARY = {"SeededLDA", "BiRTM"}
FROM_RANDOM = ORDINARY | {"LabeledLDA", "PolylingualLDA"}
TABLE = pd.concat([CORPUS] * 2, ignore_index=True).assign(id=[f"d{row}" for row in range(24)])


def informed(name, **settings):
    model = getattr(sktopic, name)()
    known = SETTINGS.keys() & model.get_params().keys() - {"max_iter"}
    return model.set_params(**{key: SETTINGS[key] for key in known} | settings)


def fit(model):
    return model.fit(TABLE, TABLE["label"])


@pytest.mark.parametrize("name", VARIANTS)
def test_without_extra_information_the_default_is_ldas(name):
    table = pd.DataFrame({"id": range(90), "text": plant(90).texts, "links": [[]] * 90})
    model, lda = (kind(4, random_state=0).fit(table) for kind in (getattr(sktopic, name), LDA))
    assert model.n_iter_ == lda.n_iter_
    assert_array_equal(model.components_, lda.components_)


@pytest.mark.parametrize("name", VARIANTS)
def test_which_chains_start_from_clusters_and_how_long_they_run(name, monkeypatch):
    starts, first_state = [], _base.first_state
    monkeypatch.setattr(_base, "first_state", lambda *a: starts.append(a[1]) or first_state(*a))
    model = fit(informed(name))
    assert fit(informed(name, max_iter=7)).n_iter_ == 7
    assert [clusters is None for clusters in starts] == [name in FROM_RANDOM, True]
    fewest = 150 if isinstance(model, sktopic.RTM) else 50
    assert model.n_iter_ in (range(290, 1001) if name in ORDINARY else range(fewest, 301))

    before, trace = model.n_iter_, model.log_likelihood_
    fit(model.set_params(warm_start=True))
    assert len(starts) == 2
    assert model.n_iter_ >= before + 200
    assert_array_equal(model.log_likelihood_[: len(trace)], trace)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_default_fit_resumes_to_the_unbroken_one_even_from_its_last_sweep(
    name, tmp_path, monkeypatch
):
    for constant in "FEWEST_SWEEPS", "FEWEST_FOR_SHORT":
        monkeypatch.setattr(tempering, constant, 200)
    monkeypatch.setattr(tempering, "MOST_SWEEPS", 300)
    monkeypatch.setattr(tempering, "SETTLED_ERROR", np.inf)
    whole, write, n_crashes = fit(informed(name)), Checkpoint.write, 0

    def write_and_crash(self, arrays):
        write(self, arrays)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "write", write_and_crash)
    model = informed(name, checkpoint=tmp_path / "state", checkpoint_interval=0)
    while n_crashes < 30:
        try:
            resumed = fit(clone(model))
            break
        except KeyboardInterrupt:
            n_crashes += 1
    assert n_crashes == whole.n_iter_ // (10 if name == "PolylingualLDA" else 100) >= 2
    for attribute in "components_", "doc_topic_", "doc_topic_prior_", "log_likelihood_":
        assert_array_equal(getattr(resumed, attribute), getattr(whole, attribute))
    assert_array_equal(resumed.transform(TABLE), whole.transform(TABLE))


def test_a_real_response_gets_an_ordinary_chain():
    model, y = informed("SupervisedLDA", response="real"), np.arange(len(TABLE)) % 3
    coefficients = model.fit(TABLE, y).coef_
    assert_array_equal(model.set_params(max_iter=model.n_iter_).fit(TABLE, y).coef_, coefficients)


def test_heat_keeps_documents_to_their_labels():
    model = fit(informed("LabeledLDA"))
    assert_allclose(
        model.doc_topic_, TABLE["label"].to_numpy()[:, None] == model.classes_, atol=1e-9
    )


def test_priors_that_vary_by_row_are_heated_too(monkeypatch):
    means, advance = {}, Chain.advance

    def record(chain, n_sweeps, alpha, beta, expected=None, modifiers=None):
        if modifiers.doc_priors:
            rows = modifiers.doc_priors, modifiers.word_priors
            means[chain.n_sweeps] = np.array([own.table.mean() for own in rows])
        advance(chain, n_sweeps, alpha, beta, expected, modifiers)

    monkeypatch.setattr(Chain, "advance", record)
    vectors = {"cat": [1, -1], "dog": [1, 1], "bank": [-1, 1]}
    fit(informed("MetaLDA", embeddings=vectors))
    assert np.all(means[35] > means[34])
    assert_array_equal(means[37], means[34])
