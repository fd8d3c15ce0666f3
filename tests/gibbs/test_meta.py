import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from replay import make_chain, replay, tables
from scipy import optimize, sparse, stats
from scipy.special import gammaln

from sktopic import LDA, MetaLDA
from sktopic.gibbs._knowledge.feature_priors import DocFeaturePrior, WordFeaturePrior
from sktopic.gibbs._knowledge.features import binary_word_features
from sktopic.gibbs._sampler.factors import gather
from sktopic.gibbs._sampler.priors import DocPrior, WordPrior
from sktopic.persistence import load, save

CORPUS = plant(90)
TABLE = pd.DataFrame(
    {
        "text": CORPUS.texts,
        "desk": np.array(["a", "b", "c"])[CORPUS.labels],
        "tags": [["x", "y"][: row % 3] for row in range(90)],
        "day": pd.date_range("2020-01-01", periods=90),
    }
)


def quick(**settings):
    return MetaLDA(3, max_iter=100, random_state=0, **settings)


def feature_priors(n_topics):
    rng = np.random.default_rng(0)

    def arguments(features):
        return features, rng.normal(-1, 0.3, n_topics), rng.normal(0, 0.5, (2, n_topics)), 2.0

    by_doc = arguments(sparse.csr_array([[1, 0.5], [0, -1], [1, 0]]))
    docs = DocFeaturePrior(DocPrior(np.ones(n_topics), True), np.arange(90) % 3, *by_doc)
    return docs, WordFeaturePrior(WordPrior(1, True), *arguments(rng.integers(2, size=(40, 2))))


def test_every_tokens_conditional_has_its_own_priors(build):
    chain, (docs, words) = make_chain(CORPUS.counts, 11), feature_priors(11)
    alpha, beta = (np.exp(p.intercept + p.features @ p.weights) for p in (docs, words))

    def conditional(in_docs, in_words, d, w):
        return (in_docs[d] + alpha[d % 3]) * (in_words[w] + beta[w]) / (in_words + beta).sum(axis=0)

    modifiers = gather([docs, words], chain, docs.alpha)
    assert_allclose(*replay(chain, docs.alpha, 1, modifiers, conditional), rtol=1e-4)


@pytest.mark.parametrize("side", [0, 1], ids=["documents", "words"])
def test_learning_ends_at_the_most_probable_weights(side):
    chain, prior = make_chain(CORPUS.counts, 3), feature_priors(3)[side]
    chain.advance(30, np.full(3, 0.2), 0.1)
    counts = tables(chain.grid, chain.grid.topics, 3)[side]

    def log_probability(coefficients):
        table = np.exp(coefficients[0] + prior.features @ coefficients[1:])
        draws, a = (counts, table[prior.index]) if side == 0 else (counts.T, table.T)
        orders = gammaln(draws.sum(axis=1) + 1).sum() - gammaln(draws + 1).sum()
        return stats.dirichlet_multinomial.logpmf(draws, a, draws.sum(axis=1)).sum() - orders

    def loss(flat):
        logs, shapes = flat.reshape(3, 3), np.array([[1], [2], [2]])
        densities = stats.gamma.logpdf(np.exp(logs), shapes, scale=1 / shapes) + logs
        return -log_probability(logs) - densities.sum()

    for _ in range(150):
        prior.learn(chain, None)
    found = np.vstack([prior.intercept, prior.weights])
    assert_allclose(found.ravel(), optimize.minimize(loss, np.zeros(9)).x, atol=0.01)
    assert prior.log_probability(chain, None) == pytest.approx(log_probability(found))


def test_a_planted_effect_on_the_prior_is_found():
    rng = np.random.default_rng(0)
    phi, year = plant().phi, rng.normal(2000, 10, 1000)
    alpha = 0.3 * np.exp(np.outer((year - 2000) / 10, [1, 0, -0.5]))
    counts = rng.multinomial(40, np.array([rng.dirichlet(row) for row in alpha]) @ phi)
    table = pd.DataFrame({"text": [np.repeat(CORPUS.words, r) for r in counts], "year": year})
    model = quick(doc_features="year", vocabulary=CORPUS.words).set_params(max_iter=300).fit(table)
    order, _ = match(model.components_, phi)
    assert_allclose(model.doc_feature_weights_[0, order], [1, 0, -0.5], atol=0.12)
    assert_allclose(model.doc_topic_prior_[order], alpha.mean(axis=0), rtol=0.2)


def test_word_vectors_help_with_rare_words():
    corpus = plant(400, 4, 800, length=6, alpha=0.1)
    vectors = np.log(corpus.phi.T + 1e-4) + np.random.default_rng(0).normal(size=(800, 4))
    vectors -= vectors.mean(axis=1, keepdims=True)
    train, test = corpus.counts[:200], corpus.counts[200:]
    plain = LDA(4, max_iter=300, random_state=0).fit(train)
    model = MetaLDA(4, embeddings=vectors, max_iter=300, random_state=0).fit(train)
    assert model.perplexity(test) < 0.9 * plain.perplexity(test)
    assert model.word_feature_weights_.shape == (8, 4)


def test_binarising():
    marks = binary_word_features(np.array([[3.0, 1, -1, -5], [0, 0, 0, 0]]), 50)
    assert_array_equal(marks, [[1, 0, 0, 0, 0, 0, 0, 1], [0] * 8])
    wide = np.random.default_rng(0).normal(size=(30, 20)) * (np.arange(30) > 0)[:, None]
    assert binary_word_features(wide, 5).shape == (30, 10)
    assert not binary_word_features(wide, 5)[0].any()
    assert_array_equal(binary_word_features(np.eye(30), 5), np.eye(30))


def test_columns_of_every_kind_in_either_kind_of_table():
    model = quick(doc_features=["desk", "tags", "day"]).fit(TABLE)
    assert model.doc_feature_names_ == ["desk=a", "desk=b", "desk=c", "tags=x", "tags=y", "day"]
    theta = model.transform(TABLE)
    assert_array_equal(model.transform(pl.from_pandas(TABLE)), theta)
    assert_array_equal(np.vstack([model.transform(TABLE[i : i + 1]) for i in range(9)]), theta[:9])
    by_desk = model.transform(TABLE.assign(text="")).argmax(axis=1)
    assert np.mean(by_desk == theta.argmax(axis=1)) > 0.85
    assert model.score(TABLE) > model.score(TABLE["text"])


def test_what_is_unknown_gets_the_mean_prior():
    model = quick(doc_features="desk").fit(TABLE)
    plain = model.transform(CORPUS.texts[:1])
    for cell, message in ("z", "No training document had 'z'"), (None, "'desk' is missing in 1"):
        with pytest.warns(UserWarning, match=message):
            assert_array_equal(model.transform(TABLE[:1].assign(desk=[cell])), plain)


def test_a_warm_start_continues_the_chain():
    settings = {
        "doc_features": "desk",
        "embeddings": dict(zip(CORPUS.words, CORPUS.phi.T + 1, strict=True)),
    }
    whole = quick(**settings).fit(TABLE)
    halves = quick(**settings, warm_start=True).set_params(max_iter=50).fit(TABLE).fit(TABLE)
    assert_array_equal(halves.components_, whole.components_)


def test_a_date_beyond_the_training_range_does_not_outweigh_the_text():
    later = TABLE.assign(day=pd.Timestamp("2030-01-01"))
    for days in TABLE["day"], pd.Series([pd.Timestamp("2021-03-05")] * 90):
        model = quick(doc_features="day").fit(TABLE.assign(day=days))
        assert_array_equal(model.transform(later), model.transform(TABLE.assign(day=days.max())))
        assert_allclose(model.transform(later), model.transform(CORPUS.texts), atol=0.1)
    with pytest.warns(UserWarning, match="occur once"):
        quick(doc_features="day").fit(TABLE.assign(day=[f"day {n}" for n in range(90)]))


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%b %d, %Y"])
def test_dates_as_text_are_dates_even_in_one_later_row(spelling, tmp_path):
    written = TABLE.assign(day=TABLE["day"].dt.strftime(spelling))
    theta = quick(doc_features="day").fit(TABLE).transform(TABLE)
    save(quick(doc_features="day").fit(written), tmp_path / "meta.sktopic")
    model = load(tmp_path / "meta.sktopic")
    assert_array_equal(model.transform(written), theta)
    assert_array_equal(model.transform(TABLE), theta)
    assert_array_equal(model.transform(written[1:2]), theta[1:2])  # 2 January, not 1 February


def test_a_later_date_in_the_other_order_is_refused():
    model = quick(doc_features="day").fit(TABLE.assign(day=TABLE["day"].dt.strftime("%d/%m/%Y")))
    with pytest.raises(ValueError, match=r"had the day first.*'01/31/2020'"):
        model.transform(TABLE.assign(day="01/31/2020"))


def test_dates_that_were_fitted_as_categories_stay_so():
    written = TABLE.assign(day=["01/02/2020", "03/04/2020"] * 45)
    categories = written.astype({"day": "category"})
    model = quick(doc_features="day").fit(categories)
    assert_array_equal(model.transform(written), model.transform(categories))


def test_bad_features():
    for X, message in [
        (CORPUS.texts, "X must be a table"),
        (TABLE.drop(columns="day"), "names 'day', but the table has"),
        (TABLE.assign(day=np.inf), "infinity"),
    ]:
        with pytest.raises(ValueError, match=message):
            quick(doc_features="day").fit(X)
    with pytest.raises(ValueError, match="numbers or dates"):
        quick(doc_features="day").fit(TABLE).transform(TABLE.assign(day="Monday"))
