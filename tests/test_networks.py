"""The relational models, as users meet them."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from sktopic import LDA, RTM, WSBRTM, BiRTM, ConstrainedRTM, EntityConstrainedRTM, NeuralRTM
from sktopic._links.edges import draw_pairs
from sktopic.datasets import attach_edges, make_document_network

PLANTED = make_document_network(
    300, 3, 60, links_per_document=3, document_length=8, topic_word_prior=0.5, random_state=0
)
CORPUS = PLANTED.corpus
TRAIN, TEST = CORPUS[:240], CORPUS[240:]
MODELS = [
    RTM(3, max_iter=150, random_state=0),
    WSBRTM(3, n_blocks=3, max_iter=150, random_state=0),
    BiRTM(3, constraint_fraction=0.02, max_iter=150, random_state=0),
    ConstrainedRTM(3, constraint_fraction=0.02, max_iter=150, random_state=0),
    EntityConstrainedRTM(3, max_iter=150, random_state=0),
    NeuralRTM(3, random_state=0),
]


@pytest.fixture(scope="module", params=MODELS, ids=lambda model: type(model).__name__)
def fitted(request):
    return clone(request.param).fit(TRAIN, TRAIN["label"])


def quick(kind=RTM, **settings):
    return kind(**{"n_components": 3, "max_iter": 60, "random_state": 0} | settings)


def test_a_row_depends_only_on_itself(fitted):
    theta = fitted.transform(CORPUS)
    assert_array_equal(fitted.transform(CORPUS[::-1]), theta[::-1])
    for row in 0, 17, 250, 299:
        assert_array_equal(fitted.transform(CORPUS[row : row + 1])[0], theta[row])
    assert_array_equal(fitted.transform(pd.concat([CORPUS] * 9))[-300:], theta)
    polars = pl.DataFrame({name: CORPUS[name].tolist() for name in ("id", "text", "links")})
    assert_array_equal(fitted.transform(polars), theta)
    assert np.isfinite(fitted.score(TEST[TEST["text"].str.contains(" ")]))


def test_one_seed_gives_one_model(fitted):
    assert_array_equal(
        clone(fitted).set_params(n_jobs=2).fit(TRAIN, TRAIN["label"]).doc_topic_, fitted.doc_topic_
    )


def test_unseen_links_are_predicted(fitted):
    links = [
        (a, b) for a, cell in zip(TEST["id"], TEST["links"], strict=True) for b in cell if b < 240
    ]
    others = [
        (a, b)
        for (a, _), b in zip(
            links * 5, np.random.default_rng(0).integers(240, size=5 * len(links)), strict=True
        )
    ]
    renamed = [
        (-a, b) for a, b in links + others
    ]  # or training rows would bring their links to them
    found = fitted.predict_links(renamed, TEST[["text"]].assign(id=-TEST["id"]))
    assert roc_auc_score([1] * len(links) + [0] * len(others), found) > 0.62
    assert_allclose(fitted.predict_links([(1, 2)]), fitted.predict_links(np.array([[2, 1]])))


def test_suggestions_are_the_most_probable_new_links(fitted):
    rows = CORPUS.iloc[[3, 260]]
    suggested = fitted.suggest_links(rows, n=5, method="link_function")
    assert suggested[["row", "source"]].to_numpy().tolist() == [[0, 3]] * 5 + [[1, 260]] * 5
    everything = fitted.suggest_links(rows, n=999)
    for own, found in suggested.groupby("source"):
        taken = {own, *CORPUS["links"][own], *(i for i in range(240) if own in CORPUS["links"][i])}
        free = sorted(set(range(240)) - taken)
        every = fitted.predict_links([(own, i) for i in free], rows[rows["id"] == own])
        assert_allclose(found["score"], np.sort(every)[::-1][:5])
        assert set(found["target"]) <= set(free)
        assert sorted(everything["target"][everything["source"] == own]) == free


def test_suggestions_need_more_than_an_id():
    table = pd.DataFrame({"id": ["p1", "p2", "p3"], "text": ["cat dog", "bank loan", "cat"]})
    model = quick().fit(attach_edges(table, [("p1", "p2")]))
    with pytest.raises(ValueError, match="X holds ids, such as 'p3'"):
        model.suggest_links(["p3", "p1"])
    with pytest.warns(UserWarning, match="no known word and no link.*: 1, 2"):
        assert list(model.suggest_links(["cat", "", "zebra"])) == ["row", "target", "score"]


def test_combined_suggestions_match_a_plain_version(fitted):
    counts = fitted.vectorizer_.transform(CORPUS)
    tfidf = TfidfTransformer(sublinear_tf=True).fit(counts[:240]).transform(counts).toarray()
    near = [{*CORPUS["links"][i]} & {*range(240)} for i in range(300)]
    for i in range(240):
        for j in CORPUS["links"][i]:
            near[j].add(i)
    rows = CORPUS.iloc[[3, 260]]
    for own, found in fitted.suggest_links(rows, n=5).groupby("source"):
        free = sorted({*range(240)} - near[own] - {own})
        shared = [sum(1 / np.log1p(len(near[k])) for k in near[own] & near[i]) for i in free]
        degrees = [len(near[i]) for i in free]
        features = tfidf[free] @ tfidf[own], np.log1p(shared), np.log1p(degrees), [1] * len(free)
        topics = logit(fitted.predict_links([(own, i) for i in free], rows[rows["id"] == own]))
        expected = expit(
            fitted._link_features.weights[int(bool(near[own]))] @ np.array(features) + 0.2 * topics
        )
        assert_allclose(found["score"], np.sort(expected)[::-1][:5], rtol=1e-4)
        assert_allclose(found["score"], expected[np.searchsorted(free, found["target"])], rtol=1e-4)


@pytest.mark.parametrize("sign", ["words", "neighbours"])
def test_suggestions_find_hidden_links_that_topics_cannot(sign):
    """Cliques of four, whose members share three rare words, or nothing but their links."""
    groups = np.arange(200).reshape(50, 4)
    hidden = groups[:10, :2].tolist()
    known = [p for g in groups.tolist() for p in combinations(g, 2) if list(p) not in hidden]
    if sign == "words":  # the hidden links' first ends have no other
        known = [pair for pair in known if pair[0] not in groups[:10, 0]]
    rare = [[f"{c}{i // 4}" for c in "xyz"] * (sign == "words") for i in range(200)]
    texts = [text.split() + word for text, word in zip(TRAIN["text"], rare, strict=False)]
    corpus = attach_edges(pd.DataFrame({"id": range(200), "text": texts}), known)
    model = quick().fit(corpus)

    def found(**options):
        pairs = model.suggest_links(corpus, n=3, **options)[["source", "target"]]
        return sum(pair in hidden for pair in pairs.to_numpy().tolist())

    assert found() >= 9
    assert found(method="link_function") <= 3


def test_words_from_links_alone(fitted):
    groups = [TRAIN["id"][TRAIN["label"] == k][:20].tolist() for k in range(3)]
    found = fitted.predict_words([*groups, [], ["absent"]])
    assert_allclose(found.sum(axis=1), 1)
    assert_array_equal(found[3], found[4])
    true = PLANTED.components[:, np.searchsorted(PLANTED.words, fitted.words_)]
    assert (true @ np.log(found[:3]).T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_link_function_is_equation_19():
    model = quick().fit(TRAIN)
    shares = model._training_nodes.shares
    assert_allclose(
        model.predict_links([(4, 9)]),
        expit(model.link_coef_ @ (shares[4] * shares[9]) + model.link_intercept_),
    )
    assert model.link_coef_.min() > 0 > model.link_intercept_


def test_links_make_better_features_in_cross_validation():
    lda, rtm = (
        cross_val_score(
            make_pipeline(quick(kind, max_iter=200), LogisticRegression()), CORPUS, CORPUS["label"]
        ).mean()
        for kind in (LDA, RTM)
    )
    assert rtm > lda + 0.02


@pytest.mark.parametrize("kind", [ConstrainedRTM, BiRTM])
def test_constraints_from_labels_leak_nothing(kind):
    rng = np.random.default_rng(0)
    y, texts = rng.integers(2, size=400), rng.choice(PLANTED.words, (400, 8)).tolist()
    table = pd.DataFrame({"id": range(400), "text": texts})
    pipeline = make_pipeline(
        quick(kind, n_components=2, constraint_fraction=0.2), LogisticRegression()
    )
    assert cross_val_score(pipeline, table, y).mean() < 0.58  # three deviations above chance


def test_constraints_in_the_table_act_in_transform_only_on_request():
    rng = np.random.default_rng(0)
    y, texts = rng.integers(2, size=200), rng.choice(PLANTED.words, (200, 8)).tolist()
    pairs = draw_pairs(200, 0.2, rng)
    alike = y[pairs[:, 0]] == y[pairs[:, 1]]
    table = attach_edges(
        pd.DataFrame({"text": texts}), must_link=pairs[alike], cannot_link=pairs[~alike]
    )
    model = quick(ConstrainedRTM, n_components=2).fit(table[:150])
    assert adjusted_rand_score(y[:150], model.doc_topic_.argmax(axis=1)) > 0.9
    assert_array_equal(model.transform(table), model.transform(texts))
    model.set_params(transform_constraints=True)
    assert adjusted_rand_score(y[150:], model.transform(table[150:]).argmax(axis=1)) > 0.9


@given(st.integers(0, 30), st.floats(0, 1))
def test_drawn_pairs_are_distinct(n_rows, fraction):
    every = set(combinations(range(n_rows), 2))
    pairs = set(map(tuple, draw_pairs(n_rows, fraction, np.random.default_rng(0)).tolist()))
    assert pairs <= every
    assert -1e-6 <= fraction * len(every) - len(pairs) < 1


def test_only_labelled_documents_are_constrained():
    y = [0, 1, [0, 1], None, *[-1] * 236]
    assert quick(ConstrainedRTM, constraint_fraction=1).fit(TRAIN, y).n_constraints_ == 3
    with pytest.raises(MemoryError, match="constraint_fraction"):
        draw_pairs(10**6, 0.5, None)


def test_self_repeated_one_way_and_absent_links_change_nothing():
    both_ways = [
        [b for b in range(240) if a in CORPUS["links"][b] or b in CORPUS["links"][a]]
        for a in range(240)
    ]
    noisy = TRAIN.assign(links=[[own, *cell, *cell, 10**6] for own, cell in enumerate(both_ways)])
    plain, other = quick().fit(TRAIN), quick().fit(noisy)
    assert plain.n_links_ == sum(map(len, both_ways)) // 2
    assert_array_equal(plain.components_, other.components_)
    assert_array_equal(plain.transform(TRAIN), other.transform(noisy))


@pytest.mark.parametrize("kind", [RTM, WSBRTM])
def test_links_among_new_rows_are_opt_in(kind):
    model = quick(kind).fit(TRAIN)
    texts = [CORPUS["text"][0].split()[0], *[" ".join(model.top_words(5)[1] * 9)] * 9]
    new = pd.DataFrame({"id": range(1000, 1010), "text": texts, "links": [[]] + [[1000]] * 9})
    alone = model.transform(new)
    assert_array_equal(alone, model.transform(texts))
    assert model.set_params(link_new_rows=True).transform(new)[0, 1] > alone[0, 1] + 0.05


def test_a_hub_with_5000_links():
    corpus = make_document_network(
        5001, 3, document_length=8, links_per_document=1, random_state=0
    ).corpus
    corpus = attach_edges(
        corpus, [(0, i) for i in range(1, 5001)], must_link=[(1, i) for i in range(2, 5001)]
    )
    model = quick(
        ConstrainedRTM, potential="unnormalized", link_weight=30, transform_constraints=True
    ).fit(corpus)
    assert_allclose(model.transform(corpus[:2]).sum(axis=1), 1)
    tracemalloc.start()
    try:
        model.suggest_links(corpus, n=3)
        assert tracemalloc.get_traced_memory()[1] < 8 * 5000**2 * 0.6
    finally:
        tracemalloc.stop()


def test_a_hub_gets_no_topic_of_its_own_in_the_neural_model():
    star = TRAIN.assign(links=[[0]] * 240, text=["hubword hubterm " * 15, *TRAIN["text"][1:]])
    model = quick(NeuralRTM, max_iter=20).fit(star.assign(text=star["text"].str.split()))
    assert model.components_[:, np.char.startswith(model.words_.astype(str), "hub")].max() < 0.1
    assert model.predict_links([(0, 5)]) > model.predict_links([(5, 6)])


def test_one_cannot_link_does_not_undo_the_must_links():
    table = TRAIN.rename(columns={"links": "must_link"})
    alone, beside = (
        quick(BiRTM).fit(t) for t in (table, attach_edges(table, cannot_link=[(0, 1)]))
    )
    assert beside.constraint_coef_.min() > alone.constraint_coef_.min() / 2 > 0
    with pytest.warns(UserWarning, match="cannot-links alone"):
        quick(BiRTM).fit(TRAIN.rename(columns={"links": "cannot_link"}))


def test_a_warm_start_keeps_the_blocks():
    model = quick(WSBRTM, n_blocks=12, max_iter=100, warm_start=True).fit(TRAIN)
    before = model.blocks_
    model.set_params(max_iter=1).fit(TRAIN)
    assert np.mean(model.blocks_ == before) > 0.5


def test_blocks_are_found():
    model = quick(WSBRTM, n_blocks=3, max_iter=200).fit(CORPUS)
    assert adjusted_rand_score(CORPUS["label"], model.blocks_) > 0.6
    assert sorted(model.block_topic_.argmax(axis=1)) == [0, 1, 2]
    a, b = (set(np.flatnonzero(model.blocks_ == block)) for block in (0, 1))
    between = {
        frozenset((i, j)) for i in a | b for j in CORPUS["links"][i] if j in (b if i in a else a)
    }
    assert model.block_link_rate_[0, 1] == pytest.approx((len(between) + 1) / (len(a) * len(b) + 1))


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        (RTM, {"link_weight": 9, "link_penalty": 99, "negative_ratio": 9}),
        (BiRTM, {"constraint_fraction": 0.02, "constraint_weight": 3}),
        (
            WSBRTM,
            {
                "n_blocks": 2,
                "block_prior": 999,
                "block_topic_prior": 99,
                "rate_shape": 9,
                "rate_inverse_scale": 999,
            },
        ),
        (NeuralRTM, {"link_weight": 0, "validation_fraction": 0.2}),
    ],
)
def test_every_parameter_has_an_effect(kind, changes):
    base = quick(
        kind,
        max_iter=2 if kind is NeuralRTM else 70,
        **{"constraint_fraction": 0.01} if kind is BiRTM else {},
    )
    fits = [
        clone(base).set_params(**dict(change)).fit(TRAIN, TRAIN["label"])
        for change in [[], *zip(changes.items())]
    ]
    assert len({model.components_.tobytes() for model in fits}) == len(fits)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_small_and_odd_networks(model):
    table = pd.DataFrame(
        {"id": ["a", "b", "c"], "text": ["cat dog", "", "bank"], "links": [["b", "c"], ["c"], None]}
    )
    for max_iter in 1, 55:
        small = clone(model).set_params(max_iter=max_iter, warm_start=True)
        small.fit(table, [0, 0, 1]).fit(table, [0, 0, 1])
        assert_allclose(small.transform(table)[1], small.transform([""])[0])
        assert_allclose(small.doc_topic_[1], small.transform([""])[0])
        assert np.isfinite(small.predict_links([("a", "b")])).all()
        assert len(small.suggest_links(["cat"])) == 3


def test_mistakes_are_named():
    table = pd.DataFrame({"id": ["a", "b"], "text": ["cat dog", "bank loan"], "links": [["b"], []]})
    for bad, message in [
        (table.assign(id="a"), "2 rows have the id 'a'"),
        (table.drop(columns="id"), "no 'id' column"),
        (table.assign(links=["b", ""]), "lists of ids"),
        (table.assign(links=[[["b"]], []]), "strings or numbers"),
        (table.assign(must_link=[["b"], []], cannot_link=[[], ["a"]]), r"both.*\('a', 'b'\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            quick(ConstrainedRTM).fit(bad)
    with pytest.warns(UserWarning, match="No id in 'links'"):
        unlinked = quick().fit(table.assign(links=[["z"], []]))
    with pytest.raises(ValueError, match="without links"):
        unlinked.suggest_links(table)
    model = quick().fit(table)
    with pytest.raises(ValueError, match="one of 'combined', 'link_function'"):
        model.suggest_links(table, method="topics")
    with pytest.warns(UserWarning, match="Text never matches a number"):
        model.transform(table.assign(links=[[1], []]))
    with pytest.warns(UserWarning, match="'b' had other words"):
        model.transform(table.assign(text="cat dog"))
    with pytest.warns(UserWarning, match="without labels"):
        quick(ConstrainedRTM, constraint_fraction=0.5).fit(table)
    for pairs, message in ([("a", "z")], "id 'z'"), (["ab"], "pairs of ids"):
        with pytest.raises(ValueError, match=message):
            model.predict_links(pairs)
