import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from scipy import optimize, sparse, special
from sklearn import decomposition
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer

from sktopic import LSI, NMF, VariationalLDA, load, save
from sktopic._utils.seeds import draw_seed
from sktopic.decomposition._online import Memory, factorize_next
from sktopic.metrics import make_topic_scorer

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
CORPUS = plant(200)
X = CORPUS.counts


@pytest.mark.parametrize("model", [NMF(3, tfidf=False), NMF(3), VariationalLDA(3)], ids=repr)
def test_planted_topics_are_found(model):
    assert match(model.set_params(random_state=0).fit(X).components_, CORPUS.phi)[1].max() < 0.2


def test_sublinear_weights_keep_the_planted_words_but_flatten_them():
    found = NMF(3, tfidf="sublinear", random_state=0).fit(X).components_
    found = found[match(found, CORPUS.phi)[0]]
    for ours, planted in zip(found, CORPUS.phi, strict=True):
        assert len(np.intersect1d(ours.argsort()[-5:], planted.argsort()[-5:])) >= 4
        assert ours.max() < planted.max()


@pytest.mark.parametrize("regularization", ["both", "components", "transformation"])
def test_nmfs_transform_solves_the_problem_that_the_fit_did(regularization):
    settings = {"alpha": 0.2, "l1_ratio": 0.5, "tol": 1e-9, "max_iter": 3000, "random_state": 0}
    model = NMF(3, regularization=regularization, **settings).fit(X)
    assert_allclose(model.transform(X), model.doc_topic_, atol=2e-3)


def test_nmfs_score_is_the_relative_squared_error():
    weighted = TfidfTransformer().fit_transform(X).toarray()
    error = decomposition.NMF(3, tol=1e-9).fit(weighted).reconstruction_err_
    assert NMF(3, tol=1e-9).fit(X).score(X) == pytest.approx(-(error**2) / 200, rel=1e-5)
    with pytest.warns(UserWarning, match="topics are empty"):
        NMF(2, alpha=1, l1_ratio=1, tfidf=False).fit([[90, 0], [0, 1]])
    with pytest.raises(ValueError, match="every topic is empty"):
        NMF(3, alpha=1e6, l1_ratio=1).fit(X)


@pytest.mark.parametrize("tfidf", [False, True, "sublinear"])
def test_lsi_is_the_singular_value_decomposition(tfidf):
    weighting = TfidfTransformer(sublinear_tf=tfidf == "sublinear")
    dense = (weighting.fit_transform(X) if tfidf else X).toarray()
    _, values, right = np.linalg.svd(dense)
    model = LSI(3, tfidf=tfidf, random_state=0).fit(X)
    assert_allclose(np.abs(model.components_), np.abs(right[:3]), atol=1e-6)
    assert_allclose(model.transform(X), dense @ model.components_.T, atol=1e-12)
    assert model.score(X) == pytest.approx(-np.sum(values[3:] ** 2) / np.sum(values**2))
    assert (model.components_.max(axis=1) >= -model.components_.min(axis=1)).all()
    with pytest.raises(ValueError, match="negative"):
        make_topic_scorer("kl_uniform")(model, X)


@pytest.mark.parametrize("kind", [NMF, LSI, VariationalLDA])
def test_more_topics_than_documents(kind):
    assert kind(9, random_state=0).fit(X[:2]).transform(X).shape == (200, 9)
    assert kind(2).fit(CORPUS.texts).transform([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        (
            NMF(3, alpha=0.1, max_iter=9),
            {"tfidf": False, "init": "random", "alpha": 0, "l1_ratio": 1},
        ),
        (
            NMF(3, alpha=0.1, max_iter=9),
            {"regularization": "components", "max_iter": 4, "tol": 0.5},
        ),
        (LSI(9), {"max_iter": 1}),
        (
            VariationalLDA(3, max_iter=1),
            {"doc_topic_prior": 10, "topic_word_prior": 10, "max_iter": 2},
        ),
        (VariationalLDA(3, max_iter=1), {"learning_method": "online", "max_doc_update_iter": 1}),
        (
            VariationalLDA(3, max_iter=1, learning_method="online"),
            {"learning_decay": 0.9, "learning_offset": 2, "batch_size": 50},
        ),
    ],
)
def test_every_parameter_has_an_effect(base, changes):
    fits = [
        clone(base).set_params(random_state=0, **dict(c)).fit(X)
        for c in [[], *zip(changes.items())]
    ]
    assert len({model.components_.tobytes() for model in fits}) == len(fits)


def test_partial_fit_is_scikit_learns_and_a_refused_batch_changes_nothing():
    model = VariationalLDA(3, total_samples=200, vocabulary=CORPUS.words, random_state=0)
    plain = decomposition.LatentDirichletAllocation(
        3, total_samples=200, random_state=draw_seed(0) >> 32
    )
    texts = CORPUS.texts
    for start in range(0, 200, 50):
        plain.partial_fit(X[start : start + 50].astype(float))
        model.partial_fit(texts[start : start + 50])
    assert_allclose(model.transform(X), plain.transform(X))
    before = model.transform(X)
    with pytest.raises(ValueError, match="Negative"):
        model.partial_fit(-X)
    assert_array_equal(model.transform(X), before)


@pytest.mark.parametrize("alpha", [0, 0.3])
def test_nmfs_next_batch_minimises_the_error_of_all_documents(alpha):
    old, new = (sparse.csr_array(part.astype(float)) for part in (X[:60], X[60:]))
    rng, penalty = np.random.default_rng(0), (alpha, 2 * alpha)
    old_W, start = rng.random((60, 3)), rng.random((3, X.shape[1]))
    new_W, H, *_ = factorize_next(new, start, Memory.of(old_W, old), (penalty,) * 2, 3000, 1e-9)
    W = np.vstack([old_W, new_W])
    residual = W @ H - sparse.vstack([old, new]).toarray()
    for factor, gradient in (H, W.T @ residual), (new_W, residual[60:] @ H.T):
        gradient = gradient + penalty[0] + penalty[1] * factor
        assert_allclose(np.minimum(factor, gradient), 0, atol=1e-4)  # Karush, Kuhn and Tucker


def test_nmf_learns_a_word_that_its_first_batch_lacked():
    model = NMF(2, vocabulary=["cat", "dog", "bank", "loan"], random_state=0)
    money = model.partial_fit(["cat dog", "bank"] * 5).transform(["bank"]).argmax()
    assert model.partial_fit(["cat dog", "bank loan"] * 5).top_words(2)[money] == ["bank", "loan"]
    assert model.components_[money, 3] > 0.2


@pytest.mark.parametrize("tfidf", [False, True, "sublinear"])
@pytest.mark.parametrize("kind", [NMF, LSI])
def test_weights_are_not_weighted_again(kind, tfidf):
    weights, own = TfidfTransformer().fit_transform(X), kind(3, random_state=0).fit(X)
    model = kind(3, tfidf=tfidf, random_state=0).fit(weights)
    assert_allclose(model.components_, own.components_, atol=1e-9)
    for each in model, own:
        assert_allclose(each.transform(weights), own.transform(X), atol=1e-9)
        assert each.score(weights) == pytest.approx(own.score(X))
    if kind is NMF:
        model.partial_fit(weights[:50])
        assert_allclose(model.components_, own.partial_fit(X[:50]).components_, atol=1e-9)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_variational_lda_gives_weights_to_scikit_learn_as_they_are(method):
    weights = TfidfTransformer().fit_transform(X)
    model = VariationalLDA(3, max_iter=2, random_state=0)
    plain = decomposition.LatentDirichletAllocation(3, max_iter=2, random_state=draw_seed(0) >> 32)
    found, expected = (getattr(m, method)(weights).transform(weights) for m in (model, plain))
    assert_allclose(found, expected)


LEARNED = {"doc_topic_prior": "auto", "topic_word_prior": "auto", "random_state": 0}
UNEVEN = plant(300, n_words=100, length=60, alpha=[0.1, 0.3, 0.9])


def best_dirichlet(posteriors, n_free):
    """Maximise the bound's E[log Dirichlet(x | prior)] numerically, with each x ~ a posterior."""
    logs = (special.digamma(posteriors.T) - special.digamma(posteriors.sum(axis=1))).mean(axis=1)

    def loss(free):
        prior = np.broadcast_to(np.exp(free), logs.shape)
        return special.gammaln(prior).sum() - special.gammaln(prior.sum()) - prior @ logs

    return np.exp(optimize.minimize(loss, np.zeros(n_free)).x)


def test_learned_priors_maximise_the_bound():
    counts = UNEVEN.counts[:60].toarray()
    model = VariationalLDA(3, max_iter=200, **LEARNED).fit(counts)
    alpha, beta, topics = model.doc_topic_prior_, model.topic_word_prior_, model._solver.components_
    gamma = model.doc_topic_ * (alpha.sum() + counts.sum(axis=1, keepdims=True))
    assert_allclose(alpha, best_dirichlet(gamma, 3), rtol=0.01)
    assert_allclose(beta, best_dirichlet(topics, 1), rtol=0.01)
    # γ and λ solve the equations of Hoffman, Blei and Bach under these priors.
    by_word = special.digamma(topics) - special.digamma(topics.sum(axis=1, keepdims=True))
    tokens = counts[:, None] * special.softmax(special.digamma(gamma)[..., None] + by_word, axis=1)
    assert_allclose(gamma, alpha + tokens.sum(axis=2), atol=0.01)
    assert_allclose(topics, beta + tokens.sum(axis=0), atol=0.01, rtol=0.01)


def test_learned_priors_are_near_the_planted_ones():
    model = VariationalLDA(3, **LEARNED).fit(UNEVEN.counts)
    order = match(model.components_, UNEVEN.phi)[0]
    assert_allclose(model.doc_topic_prior_[order], [0.1, 0.3, 0.9], rtol=0.3)
    assert model.topic_word_prior_ == pytest.approx(0.1, rel=0.3)


@pytest.mark.parametrize("fixed", ["doc_topic_prior", "topic_word_prior"])
def test_priors_are_learned_batch_by_batch_and_each_on_its_own(fixed, tmp_path):
    settings = {"total_samples": 300, "batch_size": 50, **LEARNED, fixed: 0.2}
    whole = VariationalLDA(3, learning_method="online", max_iter=2, **settings).fit(UNEVEN.counts)
    save(VariationalLDA(3, **settings).partial_fit(UNEVEN.counts), tmp_path / "model")
    model = load(tmp_path / "model").partial_fit(UNEVEN.counts)
    assert_array_equal(model.transform(UNEVEN.counts), whole.doc_topic_)
    for name in "doc_topic_prior", "topic_word_prior":
        assert not np.allclose(getattr(model, f"{name}_"), 1 / 3)
        assert np.allclose(getattr(model, f"{name}_"), 0.2) == (name == fixed)
