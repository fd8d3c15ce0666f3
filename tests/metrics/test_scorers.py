import pickle
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from inspection.clusters import ClusterTopics
from own_inputs import where_known
from planted import plant
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF, PCA, LatentDirichletAllocation, TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from sktopic import LDA, LSI, PolylingualLDA, ZeroShotTM, metrics
from sktopic._utils.catalog import models
from sktopic.base._tags import tags_of
from sktopic.base._topics import Topics
from sktopic.metrics import evaluate, get_scorer_names, make_topic_scorer, npmi_coherence
from sktopic.metrics._reference import Index
from sktopic.preprocessing import TextVectorizer

CORPUS = plant(n_documents=90, n_words=60, beta=0.3)
TEXTS, TOKENS, LABELS = CORPUS.texts, CORPUS.tokens, CORPUS.labels
TABLE = pd.DataFrame({"body": TEXTS, "year": range(90)})
VECTORS = dict(zip(CORPUS.words, np.random.default_rng(0).normal(size=(60, 5)), strict=True))


def lda(**parameters):
    return LDA(3, max_iter=30, random_state=0, **parameters)


def scorer_for(name):
    return make_topic_scorer(
        name, **{"embeddings": VECTORS} if name.startswith(("emb", "wess")) else {}
    )


@pytest.fixture(scope="module")
def model():
    return lda().fit(TEXTS)


def test_each_scorer_is_its_function(model):
    topics, phi, theta = model.top_words(), model.components_, model.transform(TEXTS)
    expected = {
        **{
            n: getattr(metrics, f"{n}_coherence")(topics, TOKENS)
            for n in ("npmi", "uci", "umass", "cv")
        },
        **{
            n: getattr(metrics, n)(topics, VECTORS)
            for n in ("embedding_coherence", "embedding_diversity")
        },
        **{n: getattr(metrics, n)(topics) for n in ("topic_diversity", "inverted_rbo")},
        **{
            n: getattr(metrics, n)(phi)
            for n in ("kl_diversity", "log_odds_ratio", "exclusivity", "kl_uniform")
        },
        "neg_jaccard_similarity": -metrics.jaccard_similarity(topics),
        "wess_diversity": metrics.embedding_diversity(model, VECTORS, metric="wess"),
        "kl_vacuous": metrics.kl_vacuous(phi, theta),
        "kl_vacuous_empirical": metrics.kl_vacuous(
            phi, frequencies=[sum(tokens.count(w) for tokens in TOKENS) for w in model.words_]
        ),
        "kl_background": metrics.kl_background(theta),
        "purity": metrics.topic_purity(theta, LABELS),
        "nmi": metrics.topic_nmi(theta, LABELS),
        "neg_perplexity": -model.perplexity(TEXTS),
    }
    assert sorted(expected) == get_scorer_names()
    for name, value in expected.items():
        scorer = pickle.loads(pickle.dumps(scorer_for(name)))
        labels = [LABELS] if name in ("purity", "nmi") else []
        assert scorer(model, TEXTS, *labels) == pytest.approx(value), name


ON_PHI = "exclusivity kl_diversity kl_uniform kl_vacuous kl_vacuous_empirical log_odds_ratio"
ON_PHI, ON_THETA = [*ON_PHI.split(), "wess_diversity"], ["kl_background", "nmi", "purity"]


def check_every_scorer(estimator):
    """Each scorer gives a number, unless the model's tags or zeros call for this very refusal."""
    model = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    tags, refusals = tags_of(model), {}
    if not tags.has_likelihood:
        refusals["neg_perplexity"] = f"{type(model).__name__} gives words no probability"
    if tags.word_weights == "signed":
        refusals |= dict.fromkeys(ON_PHI, "phi has negative entries")
        refusals |= dict.fromkeys(ON_THETA, "theta has negative entries")
    elif not model.components_.all():
        refusals["kl_diversity"] = "The divergence is infinite"
    for name in get_scorer_names():
        if name in refusals:
            with pytest.raises(ValueError, match=f"^{refusals[name]}"):
                scorer_for(name)(estimator, TEXTS, LABELS)
        else:
            assert np.isfinite(scorer_for(name)(estimator, TEXTS, LABELS)), name


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.usefixtures("toy_encoder")
@pytest.mark.parametrize("name", models())
def test_the_tags_say_which_scorers_take_a_model(name, unavailable):
    model = where_known(models()[name](n_components=3, random_state=0), max_iter=3)
    if tags_of(model).needs_torch and not find_spec("torch"):
        unavailable("needs the neural extra")
    check_every_scorer(model.fit(TEXTS, LABELS))


@pytest.mark.parametrize(
    ("vectorizer", "theirs", "word_weights", "has_likelihood"),
    [
        (CountVectorizer(), LatentDirichletAllocation(3), "non_negative", True),
        (TfidfVectorizer(), NMF(3, max_iter=2000), "non_negative", False),
        (CountVectorizer(), TruncatedSVD(3), "signed", False),
        (TfidfVectorizer(), PCA(3), "signed", False),
    ],
    ids=["LDA", "NMF", "LSI", "PCA"],
)
def test_the_tags_of_scikit_learns_models_are_guessed(
    vectorizer, theirs, word_weights, has_likelihood
):
    tags = tags_of(theirs)
    assert (tags.word_weights, tags.has_likelihood) == (word_weights, has_likelihood)
    check_every_scorer(make_pipeline(vectorizer, theirs.set_params(random_state=0)).fit(TEXTS))


@pytest.mark.parametrize("name", ["nmi", "purity", "kl_vacuous", "kl_background"])
def test_scores_do_not_depend_on_how_scikit_learn_scales_nmf(name):
    X, labels = np.array([[9.0, 1], [1, 3], [3, 2], [2, 8]]), [0, 1, 0, 1]
    model = NMF(2, init="random", random_state=0).fit(X)
    model.components_ = np.diag([100, 0.01])  # a word for each topic, so θ is X's row shares
    inputs = {"kl_vacuous": (np.eye(2), X), "kl_background": (X,)}.get(name, (X, labels))
    metric = getattr(metrics, name if name.startswith("kl") else f"topic_{name}")
    assert make_topic_scorer(name)(model, X, labels) == pytest.approx(metric(*inputs))


def test_a_model_on_the_base_class_alone():
    model = ClusterTopics(3, random_state=0).fit(TEXTS)
    check_every_scorer(model)
    assert evaluate(model, TEXTS, LABELS).loc["ClusterTopics", "nmi"] > 0.3
    with pytest.raises(ValueError, match=r"'ClusterTopics' by neg_perplexity.*no perplexity"):
        evaluate(model, TEXTS, metrics="neg_perplexity")


@pytest.mark.parametrize("model", [LSI(1), TruncatedSVD(1)], ids=["ours", "theirs"])
def test_loadings_that_happen_to_be_positive_are_no_probabilities(model):
    assert model.fit(CORPUS.counts.toarray() + 1).components_.min() > 0
    with pytest.raises(ValueError, match="has signed loadings"):
        make_topic_scorer("kl_uniform")(model)
    with pytest.raises(ValueError, match="has signed loadings"):
        metrics.topic_similarity(model, metric="jensen_shannon")


@pytest.mark.parametrize("form", ["texts", "pipeline", "counts"])
def test_a_document_without_a_known_word_has_no_topic(form):
    X = ["cat dog cat dog"] * 4 + ["bank loan bank loan"] * 2 + ["zebra", ""]
    labels, words = list("ppppmmzz"), CountVectorizer(vocabulary=["cat", "dog", "bank", "loan"])
    model = LDA(2, doc_topic_prior=[0.2, 0.1], random_state=0)
    if form == "counts":
        X = words.transform(X)
    elif form == "pipeline":
        model = make_pipeline(words, model)
    else:
        model.set_params(vectorizer=words)
    theta = model.fit(X).transform(X)
    assert theta[6:] == pytest.approx(np.array([[2 / 3, 1 / 3]] * 2))
    assert metrics.topic_purity(theta, labels) == 6 / 8

    expected = {
        "purity": 1,
        "nmi": 1,
        "kl_background": metrics.kl_background(theta[:6]),
        "kl_vacuous": metrics.kl_vacuous(Topics(model).components, theta[:6]),
    }
    table = evaluate(model, X, labels, metrics=list(expected))
    assert table.iloc[0].to_dict() == pytest.approx(expected)
    for name, value in expected.items():
        given = X if form == "counts" else iter(X)
        assert make_topic_scorer(name)(model, given, labels) == pytest.approx(value)


@pytest.mark.usefixtures("toy_encoder")
def test_a_model_of_embeddings_gives_no_topic_to_blank_texts_alone(unavailable):
    if not find_spec("torch"):
        unavailable("needs the neural extra")
    model = ZeroShotTM(3, max_iter=2, random_state=0).fit(TEXTS)
    assert Topics(model).is_empty([TEXTS[0], "zebra crossing", " "]).tolist() == [0, 0, 1]


def test_another_librarys_model_may_read_texts_itself(model):
    class Theirs:
        top_words, transform = model.top_words, model.transform

    scorer = make_topic_scorer("nmi")
    assert scorer(Theirs(), TEXTS, LABELS) == scorer(model, TEXTS, LABELS)


def test_word_frequencies_in_several_languages_follow_the_models_columns():
    texts = ["zebra zebra zebra taxi", "ape taxi"] * 10
    table = pd.DataFrame({"text": texts, "language": ["a", "b"] * 10, "group": np.arange(20) // 2})
    model = PolylingualLDA(2, vectorizer=CountVectorizer(), max_iter=5, random_state=0).fit(table)
    assert model.words_.tolist() == ["ape", "taxi", "zebra"]
    expected = metrics.kl_vacuous(model.components_, frequencies=[10, 20, 30])
    assert make_topic_scorer("kl_vacuous_empirical")(model, table) == pytest.approx(expected)


def test_perplexity_of_scikit_learns_lda_does_not_depend_on_the_test_sets_size(model):
    converged = LatentDirichletAllocation(3, max_iter=40, random_state=0)
    theirs = make_pipeline(CountVectorizer(), converged).fit(TEXTS)
    scorer = make_topic_scorer("neg_perplexity")
    assert scorer(theirs, TEXTS[:20] * 2) == pytest.approx(scorer(theirs, TEXTS[:20]))
    assert scorer(theirs, TEXTS) == pytest.approx(scorer(model, TEXTS), rel=0.1)


def reverse(texts):
    return [text[::-1] for text in texts]


@pytest.mark.parametrize(
    ("estimator", "X"),
    [
        (lda(), TOKENS),
        (lda(), TABLE.rename(columns={"body": "text"})),
        (lda(vectorizer=CountVectorizer()), TEXTS),
        (make_pipeline(lda(), PCA(2), LinearSVC()), TEXTS),
        (make_pipeline(TextVectorizer(max_df=1.0, min_df=1), "passthrough", lda()), TEXTS),
        (make_pipeline(CountVectorizer(analyzer=list), lda()), TOKENS),
        (make_pipeline(FunctionTransformer(reverse), CountVectorizer(), lda()), reverse(TEXTS)),
        (make_pipeline(make_pipeline(CountVectorizer()), make_pipeline(lda(), LinearSVC())), TEXTS),
        (make_pipeline(make_union(TfidfVectorizer(), lda()), LinearSVC()), TEXTS),
        (make_column_transformer(("passthrough", ["year"]), (lda(), "body")), TABLE),
        (make_pipeline(make_column_transformer((CountVectorizer(), "body")), lda()), TABLE),
        (GridSearchCV(lda(), {"n_components": [3]}, cv=2), TEXTS),
    ],
)
def test_the_topic_step_is_found_anywhere(estimator, X):
    estimator.fit(X, LABELS)
    found = pickle.loads(pickle.dumps(estimator))
    step = Topics(found)
    words = np.array(sorted({w for tokens in TOKENS for w in tokens} & set(step.words)))
    assert step.words.tolist() == words.tolist()
    expected = npmi_coherence(words[np.argsort(-step.model.components_)[:, :10]], TOKENS)
    assert make_topic_scorer("npmi")(found, X) == expected
    assert make_topic_scorer("npmi", reference=X)(found) == expected
    assert make_topic_scorer("npmi", reference=TOKENS)(found) == expected
    if X is TABLE:
        assert make_topic_scorer("npmi", reference=TEXTS)(found) == expected
    assert make_topic_scorer("nmi")(found, X, LABELS) > 0.3


def test_words_follow_the_steps_between():
    selection = SelectKBest(chi2, k=20)
    pipeline = make_pipeline(
        CountVectorizer(), selection, TfidfTransformer(), NMF(3, max_iter=2000)
    )
    words = pipeline.fit(TEXTS, LABELS)[0].get_feature_names_out()[selection.get_support()]
    expected = npmi_coherence(words[np.argsort(-pipeline[-1].components_)[:, :4]], TOKENS)
    assert make_topic_scorer("npmi", top_n=4)(pipeline, TEXTS) == expected


def test_two_word_terms_are_counted_in_the_reference():
    texts = ["new york pizza", "red wine cheese"] * 10
    model = make_pipeline(CountVectorizer(ngram_range=(1, 2)), LDA(2, random_state=0)).fit(texts)
    assert make_topic_scorer("npmi", top_n=5, unknown="raise")(model, texts) == 1


def test_counts_never_switch_the_measure_silently():
    X = CORPUS.counts
    nameless, named = lda().fit(X), lda(vocabulary=CORPUS.words).fit(X)
    expected = npmi_coherence(named.top_words(), TOKENS, window_size=None)
    for model in nameless, named:
        with pytest.raises(ValueError, match="window_size=None"):
            make_topic_scorer("npmi")(model, X)
        assert make_topic_scorer("npmi", window_size=None)(model, X) == expected
        assert make_topic_scorer("npmi", window_size=None, reference=X)(model) == expected
    with pytest.raises(ValueError, match="vocabulary="):
        make_topic_scorer("npmi", reference=TEXTS)(nameless)
    score = make_topic_scorer("npmi", reference=TEXTS, vocabulary=CORPUS.words)(nameless)
    assert score == make_topic_scorer("npmi")(named, TEXTS) != expected


@pytest.mark.filterwarnings("ignore:.*never occur")
@pytest.mark.slow
def test_cross_validate_in_two_processes_without_labels():
    scoring = {
        name: scorer_for(name) for name in get_scorer_names() if name not in ("nmi", "purity")
    }
    scoring["fixed"] = make_topic_scorer("npmi", reference=TEXTS)
    one, two = (
        cross_validate(lda(), TEXTS, scoring=scoring, cv=2, n_jobs=n, error_score="raise")
        for n in (1, 2)
    )
    for name in scoring:
        assert one[f"test_{name}"] == pytest.approx(two[f"test_{name}"])


@pytest.mark.parametrize("vectorizer", [CountVectorizer(), TextVectorizer()])
def test_a_reference_is_indexed_once_for_each_way_of_splitting(monkeypatch, vectorizer):
    calls, index = [], Index.of_tokens
    scorer = make_topic_scorer("npmi", reference=TEXTS)
    monkeypatch.setattr(Index, "of_tokens", lambda *args: calls.append(1) or index(*args))
    pipeline = Pipeline([("words", vectorizer), ("lda", lda())])
    grid = {"lda__n_components": [2, 3], "words__min_df": [1, 3]}
    GridSearchCV(pipeline, grid, scoring=scorer, cv=2, error_score="raise").fit(TEXTS)
    assert len(calls) == 1

    pipeline.set_params(words__stop_words=CORPUS.words[::3]).fit(TEXTS)
    expected = make_topic_scorer("npmi")(pipeline, TEXTS)
    calls.clear()
    copies = [pickle.loads(pickle.dumps(scorer)) for _ in range(3)]  # as a worker gets them
    assert [copy(pipeline) for copy in copies] == [expected] * 3
    assert len(calls) == 1
    assert scorer(pipeline) == expected


class Lines:
    """A corpus that can only be iterated over, as one read from a file would be."""

    def __iter__(self):
        yield from TEXTS


def test_references_that_are_streams(model):
    expected = make_topic_scorer("npmi")(model, TEXTS)
    for reference in Lines(), iter(TOKENS):
        scorer = make_topic_scorer("npmi", reference=reference)
        assert scorer(model) == scorer(model) == expected


def test_a_users_own_model_and_metric(model):
    class Lists:
        def top_words(self, n):
            return model.top_words(n)

    def mean_frequency(topics, texts, floor=0):
        tokens = [token for text in texts for token in text]
        return [max(floor, tokens.count(words[-1])) for words in topics]

    assert make_topic_scorer("npmi")(Lists(), TOKENS) == make_topic_scorer("npmi")(model, TEXTS)
    expected = np.mean(mean_frequency(model.top_words(2), TOKENS, 100))
    assert make_topic_scorer(mean_frequency, top_n=2, floor=100)(model, TEXTS) == expected
    with pytest.raises(ValueError, match="components_"):
        make_topic_scorer("kl_uniform")(Lists())
    with pytest.raises(ValueError, match="cannot be ranked"):
        make_topic_scorer(lambda phi: np.nan)(model)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("c_npmi", {}, "Choose from"),
        ("npmi", {"window": 5}, "window"),
        ("npmi", {"window_size": 1}, "window_size"),
        ("npmi", {"reference": CORPUS.counts}, "window_size=None"),
        ("npmi", {"top_n": 0}, "top_n"),
        ("npmi", {"average": False}, "one number"),
        ("npmi", {"reference": []}, "no documents"),
        ("kl_uniform", {"top_n": 5}, "no top words"),
        ("embedding_coherence", {}, "embeddings"),
        (lambda model: 0, {}, "parameters named"),
    ],
)
def test_mistakes_are_raised_before_any_fit(name, options, message):
    with pytest.raises(ValueError, match=message):
        make_topic_scorer(name, **options)


def test_what_cannot_be_scored(model):
    for estimator in lda(), make_pipeline(CountVectorizer(), NMF()), LinearSVC():
        with pytest.raises(NotFittedError):
            make_topic_scorer("npmi")(estimator, TEXTS)
    with pytest.raises(ValueError, match="Pass y"):
        make_topic_scorer("nmi")(model, TEXTS)
    with pytest.raises(ValueError, match="Pass X"):
        make_topic_scorer("npmi")(model)


def test_evaluate(model):
    nmf = make_pipeline(TfidfVectorizer(), NMF(3, max_iter=2000, random_state=0)).fit(TEXTS)
    table = evaluate([model, nmf, model], TEXTS, LABELS)
    assert table.index.tolist() == ["LDA 0", "NMF", "LDA 2"]
    assert table.columns.tolist() == ["npmi", "topic_diversity", "inverted_rbo", "nmi"]
    assert table.loc["NMF", "nmi"] == make_topic_scorer("nmi")(nmf, TEXTS, LABELS)

    wanted = {
        "coherence": "npmi",
        "own": make_topic_scorer("embedding_diversity", embeddings=VECTORS),
    }
    table = evaluate(
        {"model": model, "lists": model.top_words(20)}, metrics=wanted, reference=TOKENS, top_n=5
    )
    assert table.loc["model"].tolist() == table.loc["lists"].tolist()
    assert table.loc["model", "coherence"] == npmi_coherence(model.top_words(5), TOKENS)
    with pytest.raises(ValueError, match=r"'NMF' by kl_diversity.*infinite"):
        evaluate(nmf, metrics=["kl_diversity"])
    with pytest.raises(ValueError, match="takes windows"):
        evaluate(model, TEXTS, windows=3)


@pytest.mark.parametrize(
    "metrics",
    ["neg_perplexity", ["npmi", "neg_perplexity"], {"own": make_topic_scorer("neg_perplexity")}],
)
def test_evaluate_compares_perplexities_of_the_same_tokens_alone(metrics):
    models = {
        "all": lda(vectorizer=CountVectorizer()).fit(TEXTS),
        "reordered": lda(vocabulary=CORPUS.words[::-1]).fit(TEXTS),
        "theirs": make_pipeline(CountVectorizer(), LatentDirichletAllocation(3)).fit(TEXTS),
    }
    assert len(evaluate(models, TEXTS, metrics=metrics)) == 3
    models["few"] = make_pipeline(CountVectorizer(max_features=20), lda()).fit(TEXTS)
    with pytest.raises(ValueError, match="'all' and 'few' know different words"):
        evaluate(models, TEXTS, metrics=metrics)
    assert len(evaluate(models, TEXTS)) == 4


@pytest.mark.filterwarnings("ignore:.*never occur")
def test_a_coherence_in_a_fold_of_scikit_learns_asks_for_a_reference(recwarn):
    cross_validate(lda(), TEXTS, scoring=make_topic_scorer("npmi", reference=TEXTS), cv=3)
    assert not recwarn
    with pytest.warns(UserWarning, match="reference=X"):
        cross_validate(lda(), TEXTS, scoring=make_topic_scorer("npmi"), cv=3)


def test_a_matrix_as_reference_keeps_its_own_words():
    pipeline = make_pipeline(CountVectorizer(), lda()).fit(TEXTS)
    X, words = CORPUS.counts[:, ::-1], CORPUS.words[::-1]
    expected = make_topic_scorer("npmi", window_size=None)(pipeline, TEXTS)
    assert (
        make_topic_scorer("npmi", window_size=None, reference=X, vocabulary=words)(pipeline)
        == expected
    )
    with pytest.raises(ValueError, match="without names"):
        make_topic_scorer("npmi", window_size=None, reference=X)(pipeline)


def test_evaluate_reads_x_as_the_pipeline_does():
    shout = CountVectorizer(analyzer=lambda tokens: [token.upper() for token in tokens])
    pipeline = make_pipeline(shout, lda()).fit(TOKENS)
    assert (
        evaluate(pipeline, TOKENS)["npmi"].item() == make_topic_scorer("npmi")(pipeline, TOKENS) > 0
    )


def test_the_topic_model_is_preferred_to_a_look_alike_and_found_when_frozen():
    theirs = LatentDirichletAllocation(3, max_iter=2)
    pipeline = make_pipeline(CountVectorizer(), make_union(TruncatedSVD(2), theirs)).fit(TEXTS)
    assert Topics(make_pipeline(FrozenEstimator(pipeline), LinearSVC())).model is theirs
    forked = make_pipeline(
        make_union(CountVectorizer(), TfidfVectorizer(norm=None, use_idf=False)), lda()
    )
    with pytest.raises(ValueError, match="several branches"):
        make_topic_scorer("npmi")(forked.fit(TEXTS), TEXTS)


def test_evaluate_infers_and_splits_the_documents_once_for_each_model(model, monkeypatch):
    names = ["nmi", "npmi", "purity", "umass", "kl_background"]
    alone = [make_topic_scorer(name)(model, TEXTS, LABELS) for name in names]
    calls = []
    for owner, name in (LDA, "transform"), (TextVectorizer, "tokenize"):

        def counted(*arguments, real=getattr(owner, name)):  # noqa: B008
            calls.append(real.__name__)
            return real(*arguments)

        monkeypatch.setattr(owner, name, counted)
    assert evaluate([model, model], TEXTS, LABELS, metrics=names).to_numpy().tolist() == [alone] * 2
    assert calls == ["transform", "tokenize"] * 2
