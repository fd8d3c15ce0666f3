from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import FitFailedWarning
from toys import DATA, Bowl, small, trials

from sktopic.model_selection import ParetoSearchCV, WholeCorpus
from sktopic.model_selection._front import front, hypervolumes

# Row 4 is dominated, and row 2 is the knee.
TABLE = np.array([[0, 100], [0.3, 95], [0.8, 80], [1, 0], [0.2, 20]])
FROM_TABLE = {"a": lambda e, X: TABLE[e.extra, 0], "b": lambda e, X: TABLE[e.extra, 1]}


def search(space=None, estimator=None, **settings):
    settings = {"scoring": FROM_TABLE, "cv": WholeCorpus(), "random_state": 0} | settings
    return ParetoSearchCV(estimator or Bowl(), space or {"extra": range(5)}, **settings)


@given(
    st.integers(2, 3).flatmap(lambda n: st.lists(st.tuples(*[st.integers(-1, 4)] * n), min_size=1))
)
def test_front_and_hypervolume_against_brute_force(rows):
    scores = np.array(rows, dtype=float)
    beaten = [any((b >= a).all() and (b > a).any() for b in scores) for a in scores]
    assert (~front(scores)).tolist() == beaten
    cells = np.array(list(product(range(1, 5), repeat=scores.shape[1])))
    covered = np.logical_or.accumulate((scores[:, None] >= cells).all(axis=2))
    assert_allclose(hypervolumes(scores, np.zeros(scores.shape[1])), covered.sum(axis=1))


def test_exactly_the_non_dominated_trials_are_returned():
    fitted = search(reference_point=[0, 0]).fit(DATA)
    assert sorted(params["extra"] for params in fitted.pareto_params_) == [0, 1, 2, 3]
    assert_allclose(fitted.pareto_scores_, [TABLE[p["extra"]] for p in fitted.pareto_params_])
    assert fitted.hypervolume_[-1] == pytest.approx(0.3 * 95 + 0.5 * 80)
    assert len(fitted.hypervolume_) == 5


@pytest.mark.parametrize(
    ("refit", "at_least", "row"),
    [
        (True, None, 2),
        ("a", None, 3),
        ("a", {"b": 90}, 1),
        ({"a": 1, "b": 4}, None, 1),
        ({"a": 9, "b": 1}, None, 3),
        (True, {"a": 0.9}, 3),
        (lambda results: int(results["param_extra"].argmax()), None, 4),
    ],
)
def test_ways_to_choose(refit, at_least, row):
    fitted = search(refit=refit, at_least=at_least, surrogate="random").fit(DATA)
    assert fitted.best_estimator_.extra == row
    assert fitted.make_estimator(fitted.pick("b")).extra == 0


def test_a_limit_that_nothing_meets_loses_nothing():
    searching = search(at_least={"a": 2}, surrogate="random")
    with pytest.raises(ValueError, match="a reaches only 1"):
        searching.fit(DATA)
    assert searching.make_estimator(searching.pick()).extra == 2


def test_failed_trials_are_not_on_the_front():
    scoring = {"fit": None, "large": lambda e, X: e.n_components, "small": small}
    with pytest.warns(FitFailedWarning):
        fitted = search({"n_components": (3, 8)}, Bowl(fails=np.inf), scoring=scoring).fit(DATA)
    assert sorted(params["n_components"] for params in fitted.pareto_params_) == [3, 4, 5]
    assert np.all(np.diff(fitted.hypervolume_) >= 0)


@pytest.mark.parametrize("scalarization", ["tchebyshev", "linear"])
@pytest.mark.slow
def test_proposals_lie_near_the_front(scalarization):
    """The front is where extra is 0."""
    scoring = {"a": lambda e, X: e.x**0.5 - e.extra, "b": lambda e, X: (1 - e.x) ** 0.5 - e.extra}
    space = {"x": (0.0, 1.0), "extra": (0.0, 1.0)}
    settings = {"n_iter": 14, "n_initial_points": 8, "scalarization": scalarization}
    results = search(space, scoring=scoring, **settings).fit(DATA).cv_results_
    assert results["param_extra"][8:].mean() < 0.1
    assert np.ptp(results["param_x"][8:]) > 0.3


def test_a_resumed_search_is_the_unbroken_one(tmp_path):
    settings = {"space": {"n_components": (1, 99)}, "scoring": {"fit": None, "small": small}}
    search(n_iter=4, checkpoint=tmp_path, **settings).fit(DATA)
    resumed = search(n_iter=6, checkpoint=tmp_path, **settings).fit(DATA)
    assert trials(resumed) == trials(search(n_iter=6, **settings).fit(DATA))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scoring": "npmi"}, "use BayesSearchCV"),
        ({"refit": "c"}, "no score 'c'"),
        ({"at_least": {"c": 1}}, "no score 'c'"),
        ({"at_least": {"a": "high"}}, "finite numbers"),
        ({"refit": {"a": -1}}, "negative"),
        ({"refit": {}}, "all zero"),
        ({"reference_point": [0]}, "for each of"),
    ],
)
def test_mistakes_are_found_before_the_first_fit(settings, message):
    with pytest.raises(ValueError, match=message):
        search(estimator=Bowl(fails="raise"), error_score="raise", **settings).fit(DATA)
