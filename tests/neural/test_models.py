import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from processes import run_python
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer, normalize

from sktopic import ETM, NVDM, CombinedTM, NeuralLDA, ProdLDA, ZeroShotTM
from sktopic._utils.extras import import_extra
from sktopic.base._documents import read_documents
from sktopic.datasets import attach_embeddings
from sktopic.metrics import cross_lingual_scores, evaluate
from sktopic.model_selection import BayesSearchCV, Categorical
from sktopic.neural._design import ACTIVATIONS, OPTIMIZERS
from sktopic.preprocessing import SentenceEncoder

CORPUS = plant()
X, TEXTS = CORPUS.counts, CORPUS.texts
TABLE = attach_embeddings(TEXTS, CORPUS.theta)
COUNT_MODELS = pytest.mark.parametrize("kind", [ProdLDA, NeuralLDA, NVDM, ETM])
CONTEXTUAL = pytest.mark.parametrize("kind", [CombinedTM, ZeroShotTM])


def quick(kind=ProdLDA, **settings):
    return kind(**{"n_components": 3, "max_iter": 2, "random_state": 0} | settings)


@COUNT_MODELS
@pytest.mark.slow
def test_the_defaults_recover_planted_topics(kind):
    corpus = plant(900, 3, 60, 40, seed=10)
    model = kind(3, random_state=0).fit(corpus.counts)
    order, distances = match(model.components_, corpus.phi)
    assert distances.max() < 0.5  # other topics are at about 0.9
    assert np.mean(model.doc_topic_[:, order].argmax(axis=1) == corpus.labels) > 0.9
    assert model.loss_curve_[-1] < model.loss_curve_[0]


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        (quick(), [{"activation": name} for name in ACTIVATIONS - {"softplus"}]),
        (quick(), [{"optimizer": name} for name in OPTIMIZERS - {"adam"}]),
        (quick(), [{"n_layers": 3}, {"n_neurons": 7}, {"dropout": 0}, {"learning_rate": 0.1}]),
        (quick(), [{"momentum": 0.5}, {"weight_decay": 0.1}, {"batch_size": 5}, {"max_iter": 3}]),
        (
            quick(),
            [{"doc_topic_prior": 0.1}, {"learn_priors": False}, {"validation_fraction": 0.5}],
        ),
        (quick(optimizer="sgd"), [{"momentum": 0.5}]),
        (quick(optimizer="rmsprop"), [{"momentum": 0.5}]),
        (quick(ETM), [{"embedding_size": 5}, {"embeddings": CORPUS.phi.T}]),
    ],
)
def test_every_parameter_has_an_effect(base, changes):
    fits = [clone(base).set_params(**change).fit(X) for change in [{}, *changes]]
    assert len({model.components_.tobytes() for model in fits}) == len(fits)


def test_the_prior_is_laplaces_approximation():
    alpha, K = np.full(5, 0.3), 5
    model = quick(n_components=K, doc_topic_prior=0.3, learn_priors=False, weight_decay=1).fit(X)
    assert_allclose(
        model.prior_variance_, (1 - 2 / K) / alpha + np.sum(1 / alpha) / K**2, rtol=1e-6
    )
    assert not model.prior_mean_.any()
    assert quick().fit(X).prior_mean_.all()


@COUNT_MODELS
def test_perplexity_uses_the_decoders_own_distribution(kind):
    model = quick(kind, max_iter=10).fit(X)
    documents = read_documents(model, X[:2])
    everything = sparse.coo_array(np.ones((2, 40)))
    found = np.exp(model._predictor(documents)(documents.counts, slice(0, 2), everything))
    assert_allclose(found.reshape(2, 40).sum(axis=1), 1)
    mixture = model.transform(X[:2]) @ model.components_
    assert np.allclose(found, mixture.ravel()) == (kind in (NeuralLDA, ETM))


@pytest.mark.parametrize("kind", [ProdLDA, CombinedTM, ZeroShotTM])
def test_the_three_rankings_of_a_product_of_experts(kind):
    weighted, unweighted, raw = (
        quick(kind, word_ranking=name).fit(TABLE) for name in ("weighted", "unweighted", "raw")
    )
    assert_array_equal(weighted.doc_topic_, raw.doc_topic_)
    beta, mean, variance = (
        raw._weights[f"decoder.{name}"].T.astype(float)
        for name in ("weight", "moments.mean", "moments.variance")
    )
    assert_allclose(raw.components_, softmax(beta, axis=1))
    assert_allclose(unweighted.components_, softmax((beta - mean) / (variance + 1e-5) ** 0.5, 1))
    totals = weighted.vectorizer_.transform(TEXTS).toarray().sum(axis=0)
    expected = normalize(unweighted.components_ * np.sqrt(totals + 0.5), "l1")
    assert_allclose(weighted.components_, expected, rtol=1e-6)


@pytest.mark.parametrize("n_documents", [2, 10, 65])
def test_awkward_numbers_of_documents_train(n_documents):
    counts = plant(n_documents).counts
    first, later = (quick(batch_size=64, max_iter=n).fit(counts) for n in (1, 5))
    assert not np.allclose(
        first._weights["encoder.from_words"], later._weights["encoder.from_words"]
    )
    assert later.transform(counts[[0]]).shape == (1, 3)


@COUNT_MODELS
@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_a_huge_learning_rate_never_gives_nan(kind, optimizer):
    try:
        model = quick(kind, learning_rate=1e3, optimizer=optimizer, max_iter=5).fit(X)
    except FloatingPointError as error:
        assert "diverged" in str(error)  # noqa: PT017
    else:
        assert np.isfinite(
            [model.components_.sum(), model.transform(X).sum(), model.score(X)]
        ).all()


def test_early_stopping_goes_back_to_the_best_epoch():
    model = quick(NeuralLDA, early_stopping=True, n_iter_no_change=3, max_iter=500).fit(X)
    assert len(model.loss_curve_) == len(model.validation_loss_curve_) == model.n_iter_ < 500
    best = quick(NeuralLDA, validation_fraction=0.1, max_iter=model.n_iter_ - 3).fit(X)
    assert_array_equal(model.components_, best.components_)
    with pytest.raises(ValueError, match="none is left"):
        model.fit(X[:1])


def test_warm_start():
    model = quick(NeuralLDA, max_iter=10, warm_start=True).fit(TEXTS).fit(TEXTS)
    assert model.n_iter_ == 20
    assert model.loss_curve_[10] < model.loss_curve_[2]
    with pytest.raises(ValueError, match="vocabulary"):
        model.fit(["other words"])
    with pytest.raises(ValueError, match="n_neurons"):
        model.set_params(n_neurons=5).fit(TEXTS)
    assert model.transform(TEXTS).shape == (60, 3)


def test_a_warm_start_follows_new_parameters():
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), index=CORPUS.words)
    model = quick(ETM, embeddings=vectors[::-1], vocabulary=CORPUS.words, warm_start=True)
    for frozen in True, False, True:
        model.set_params(freeze_embeddings=frozen).fit(X)
        assert np.allclose(model.word_embeddings_, vectors) == frozen
    model = quick(warm_start=True).fit(X).set_params(doc_topic_prior=0.01, learn_priors=False)
    assert_allclose(model.fit(X).prior_variance_, 200 / 3, rtol=1e-6)


def test_progress_and_bad_settings(capsys):
    quick(verbose=1).fit(X)
    assert "2/2" in capsys.readouterr().err
    with pytest.raises(ValueError, match="device 'cuda:99'"):
        quick(device="cuda:99").fit(X)
    with pytest.raises(MemoryError, match="smaller"):
        quick(n_neurons=10**6, n_layers=9).fit(X)


def test_a_fitted_model_holds_nothing_of_pytorchs(toy_encoder):
    stored = pickle.dumps(quick(CombinedTM, early_stopping=True).fit(TEXTS))
    assert b"torch" not in stored
    assert b"skorch" not in stored


@pytest.mark.slow
def test_a_missing_extra_is_named():
    printed = run_python("""
        import sys
        sys.modules["skorch"] = None
        from sktopic import ProdLDA
        try:
            ProdLDA().fit([[1]])
        except ImportError as error:
            print(error)
    """)
    assert 'pip install "sktopic[neural]"' in printed


@pytest.mark.slow
def test_a_large_sparse_matrix_trains_in_little_memory():
    import_extra("skorch", "neural")
    pytest.importorskip("resource")
    printed = run_python(
        """
        import resource, sys
        import numpy as np
        from scipy import sparse
        from sktopic import ProdLDA

        def peak():
            return resource.getrusage(0).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

        words = np.random.default_rng(0).integers(30_000, size=400_000)
        X = sparse.csr_array((np.ones(400_000), words, np.arange(0, 400_001, 20)), (20_000, 30_000))
        ProdLDA(max_iter=1).fit(X[:5, :99])
        before = peak()
        ProdLDA(max_iter=1).fit(X).transform(X)
        print(peak() - before)
    """,
        timeout=600,
    )
    assert int(printed) < 2**29  # made dense, X alone would take more than 2**31


@pytest.mark.parametrize("frozen", [True, False])
def test_etm_with_pretrained_vectors(frozen):
    vectors = dict(
        zip(CORPUS.words[1:], np.random.default_rng(0).normal(size=(39, 8)), strict=True)
    )
    model = quick(ETM, embeddings=vectors, freeze_embeddings=frozen, weight_decay=0.01)
    with pytest.warns(UserWarning, match="'w0000'. Theirs are learned"):
        model.set_params(vocabulary=CORPUS.words).fit(X)
    assert np.allclose(model.word_embeddings_[1:], list(vectors.values())) == frozen
    assert model.word_embeddings_[0].all()
    logits = model.topic_embeddings_ @ model.word_embeddings_.T
    assert_allclose(model.components_, softmax(logits, axis=1))


def test_etms_own_encoder_reads_shares_of_words():
    for network, reads_shares in ("etm", True), ("prodlda", False):
        model = quick(ETM, inference_network=network).fit(X)
        assert np.allclose(model.transform(3 * X), model.doc_topic_) == reads_shares
    model.set_params(inference_network="etm", warm_start=True)
    for go_on in model.fit, model.partial_fit:
        with pytest.raises(ValueError, match="inference_network"):
            go_on(X)


@pytest.mark.parametrize(
    ("embeddings", "message"),
    [
        (np.ones((39, 2)), "39 rows"),
        (np.full((40, 2), np.nan), "embeddings contains NaN"),
        ({"a": [1]}, "no words"),
    ],
)
def test_bad_word_vectors(embeddings, message):
    with pytest.raises(ValueError, match=message):
        quick(ETM, embeddings=embeddings).fit(X)


@CONTEXTUAL
def test_the_encoder_sees_raw_text_and_only_where_needed(kind, toy_encoder):
    texts = [f"The {text}!" for text in TEXTS]
    model = quick(kind).fit(texts)
    assert sorted(toy_encoder) == sorted(texts)
    assert "the" not in model.words_
    vectors, theta = model._sentence_encoder().transform(texts), model.transform(texts)
    toy_encoder.clear()
    for frame in pd.DataFrame, pl.DataFrame:
        table = frame({"text": texts, "embedding": [None, *vectors[1:].tolist()]})
        assert_array_equal(model.transform(table), theta)
        assert_array_equal(
            model.transform(attach_embeddings(frame({"text": texts}), vectors)), theta
        )
    assert toy_encoder == [texts[0]] * 2
    assert model.transform([]).shape == (0, 3)


@CONTEXTUAL
@pytest.mark.parametrize("form", [list, iter, lambda texts: pd.DataFrame({"text": texts})])
def test_fit_transform_embeds_each_text_once(kind, form, toy_encoder):
    model = quick(kind)
    theta = model.fit_transform(form(TEXTS))
    assert sorted(toy_encoder) == sorted(TEXTS)
    assert_array_equal(theta, quick(kind).fit(TEXTS).transform(TEXTS))
    assert_array_equal(model.transform(TEXTS[::-1]), theta[::-1])  # and keeps no embedding


@CONTEXTUAL
def test_without_words_it_warns_and_learns_from_the_counts(kind, toy_encoder):
    corpus = plant(600, length=50)
    with pytest.warns(UserWarning, match="nothing to embed.*vocabulary="):
        model = kind(3, random_state=0).fit(corpus.counts[:500])
    order, _ = match(model.components_, corpus.phi)
    found = model.transform(corpus.counts[500:])[:, order].argmax(axis=1)
    assert np.mean(found == corpus.labels[500:]) > 0.8
    assert not toy_encoder
    with pytest.raises(ValueError, match="cannot read text"):
        model.transform(TEXTS)
    quick(kind, vocabulary=CORPUS.words).fit(X)
    assert len(toy_encoder) == len(TEXTS)


def test_what_each_contextual_model_reads():
    other_words, other_vectors = (
        TABLE.assign(text=TEXTS[::-1]),
        attach_embeddings(TABLE, CORPUS.theta[::-1]),
    )
    for kind, reads_words in (CombinedTM, True), (ZeroShotTM, False):
        model = quick(kind).fit(TABLE)
        assert not np.allclose(model.transform(other_vectors), model.doc_topic_)
        assert np.allclose(model.transform(other_words), model.doc_topic_) != reads_words
    assert_array_equal(model.transform(TABLE[["embedding"]]), model.doc_topic_)


@CONTEXTUAL
@pytest.mark.slow
def test_the_held_out_half_is_hidden_from_the_encoder(kind):
    """With words drawn evenly and independently, no honest model beats guessing."""
    words = CORPUS.words[:20]
    texts = [" ".join(row) for row in np.random.default_rng(0).choice(words, (900, 4))]
    counter = FunctionTransformer(lambda X: [[x.count(word) for word in words] for x in X])
    model = quick(kind, n_components=20, encoder=counter, max_iter=30, learning_rate=0.02)
    model.set_params(momentum=0.9, dropout=0, doc_topic_prior=0.1).fit(texts[:600])
    assert model.perplexity(texts[600:]) > len(words)
    table = attach_embeddings(texts[600:], counter.transform(texts[600:]))
    assert model.score(table) == model.score(texts[600:])


@CONTEXTUAL
def test_given_embeddings_are_scored_only_with_their_encoder(kind, toy_encoder):
    table = attach_embeddings(TEXTS, SentenceEncoder("toy").transform(TEXTS))
    model = quick(kind).fit(table)
    for score in (
        model.score,
        model.perplexity,
        partial(evaluate, model, metrics=["neg_perplexity"]),
    ):
        with pytest.raises(ValueError, match=r"encoder=.*scoring='npmi'"):
            score(table)
    assert quick(kind, encoder="toy").fit(table).score(table) == quick(kind).fit(TEXTS).score(TEXTS)


@CONTEXTUAL
@pytest.mark.slow
def test_a_search_by_the_default_score_prefers_the_trained_model(kind, toy_encoder):
    space = {"learning_rate": Categorical([1e-9, 0.02])}
    search = BayesSearchCV(quick(kind, max_iter=20, momentum=0.9), space, cv=2, refit=False)
    assert search.set_params(random_state=0).fit(TEXTS).best_params_ == {"learning_rate": 0.02}


@CONTEXTUAL
def test_the_scale_of_embeddings_does_not_matter(kind):
    scaled = attach_embeddings(TEXTS, 1024 * CORPUS.theta)
    assert_allclose(quick(kind).fit(scaled).doc_topic_, quick(kind).fit(TABLE).doc_topic_)


@CONTEXTUAL
def test_bad_embeddings_are_refused_by_name(kind, toy_encoder):
    model = quick(kind).fit(TABLE)
    for cells, message in [
        ([[1, 2]] * 60, r"width 2, but .* width 3"),
        ([[1, 2, 3]] * 59 + [[1, np.nan, 3]], "embeddings hold NaN.*row 59"),
        ([[1, 2, 3]] * 59 + [[1, 2]], r"widths \[2, 3\]"),
        (["[1, 2, 3]"] * 60, "must hold lists"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.transform(TABLE.assign(embedding=cells))
    with pytest.raises(ValueError, match=r"\(59, 3\).*60 documents"):
        attach_embeddings(TEXTS, CORPUS.theta[1:])
    with pytest.raises(ValueError, match=r"encoder's embeddings have shape \(2, 2\)"):
        quick(kind, encoder=FunctionTransformer(lambda texts: np.eye(2))).fit(TEXTS)
    with pytest.warns(UserWarning, match="your own embeddings"):
        quick(kind).fit(attach_embeddings(TEXTS, np.eye(60, 32))).transform(TEXTS)


@pytest.mark.slow
def test_zero_shot_reads_words_that_it_never_saw(encoder_name):
    themes = (
        ["cat", "dog", "puppy", "fish", "horse", "mouse"],
        ["bank", "loan", "money", "tax", "debt", "profit"],
    )
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(themes[row % 2], 12)) for row in range(40)]
    model = ZeroShotTM(2, encoder=encoder_name, random_state=0).fit(texts)
    animals, finance = model.transform(["Kittens and rabbits", "Mortgage credit"]).argmax(axis=1)
    assert [animals, finance] == model.doc_topic_[:2].argmax(axis=1).tolist()
    assert animals != finance


def test_cross_lingual_scores():
    original, translated = (
        [[0.5, 0.25, 0.25], [0.1, 0.8, 0.1]],
        [[0.25, 0.25, 0.5], [0.1, 0.8, 0.1]],
    )
    vectors = {"a": [1, 0], "b": [0, 1], "c": [3, 0]}
    topics = [["a", "b"], ["b"], ["c"]]
    scores = cross_lingual_scores(original, translated, topics=topics, embeddings=vectors)
    expected = {"matches": 0.5, "kl": np.log(2) / 8, "centroid_similarity": (0.5**0.5 + 1) / 2}
    assert scores == pytest.approx(expected)
    for thetas, options, message in [
        ((original, translated[:1]), {}, "same order"),
        (([[1, 1]], [[1, 0]]), {}, "infinite"),
        ((original, translated), {"topics": [["a"]], "embeddings": vectors}, "3 topics"),
    ]:
        with pytest.raises(ValueError, match=message):
            cross_lingual_scores(*thetas, **options)
