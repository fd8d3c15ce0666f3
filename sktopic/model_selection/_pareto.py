"""Bayesian search for the best trade-offs between several scores."""

import os
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sktopic._compat import StrOptions
from sktopic._seeds import RandomStateLike
from sktopic.model_selection._front import check_preference, front, hypervolumes, nadir, ranking
from sktopic.model_selection._history import History
from sktopic.model_selection._proposals import SURROGATES, Strategy
from sktopic.model_selection._scoring import named
from sktopic.model_selection._search import BaseSearch
from sktopic.model_selection._space import Floats

MOST_OBJECTIVES = 6  # exact hypervolumes take exponentially longer


class ParetoSearchCV(BaseSearch):
    """Find the candidates that no other beats on every score, and choose among them.

    Each objective has its own surrogate. Each step draws random weightings, and takes the
    point whose upper confidence bounds gain most on the front under them. Repeats, failures
    and checkpoints work as in `BayesSearchCV`.

    Parameters
    ----------
    estimator : estimator
        Any scikit-learn estimator or Pipeline.
    search_spaces : dict, list, path or None, default=None
        For each parameter: ``(low, high)``, ``(low, high, "log-uniform")``, a list of choices,
        or a `Real`, `Integer` or `Categorical`. Several such dicts, or pairs of a dict and
        its `n_iter`, are searched in turn. A path goes to `load_space`, and None means
        `default_space`.
    scoring : list or dict, default=("npmi", "inverted_rbo")
        Two to six objectives: names of sktopic's and scikit-learn's scorers,
        "topic_stability", or scorers.
    n_iter : int, default=50
        The number of trials.
    n_jobs : int, default=1
        How many fits run at once, over folds, repeats and a batch's candidates. The
        estimator's own ``n_jobs`` is lowered to its share of the cores.
    n_points : int, default=1
        How many candidates are proposed as one batch.
    refit : bool, str, dict or callable, default=True
        Which trial to fit on all the data: True for the knee, or as `by` in `pick`. A
        callable picks an index from `cv_results_`.
    at_least : dict, default=None
        The lowest acceptable value of some scores, for that choice.
    cv : int, splitter or iterable, default=None
        As in scikit-learn; None means five folds, unshuffled. See also `WholeCorpus` and
        `PublishedSplit`.
    verbose : int or bool, default=0
        Whether to show a progress bar with the best so far.
    pre_dispatch : int or str, default="2*n_jobs"
        As in scikit-learn.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the proposals, the repeats, and whatever else has no seed.
    error_score : "raise" or float, default=nan
        What `cv_results_` shows for a run that failed. Its trial is ranked last either way.
    return_train_score : bool, default=False
        Whether to score the training folds too.
    n_repeats : int, default=1
        How many seeds each candidate is fitted with, on each fold. Above 1, they replace
        every nested ``random_state``.
    watch : list or dict, default=None
        More scores to record, given as in `scoring`.
    surrogate : {"gp", "random_forest", "extra_trees", "random"}, default="gp"
        The model of the scores. "random" is plain random search.
    scalarization : {"tchebyshev", "linear"}, default="tchebyshev"
        How the bounds are combined. A linear sum misses the hollow parts of a front.
    reference_point : list of float, default=None
        The corner from which hypervolume is measured, with a value for each objective.
        The search aims above it. None means a little below the worst values found; to
        compare searches, give one.
    n_initial_points : int, default=None
        How many trials come before the surrogate's first: `start_points`, then a Latin
        hypercube. None means the number of parameters plus two.
    start_points : list of dict, default=None
        Candidates to try first, such as those from `best_configurations`.
    patience : int, default=None
        Stop after this many trials, past the initial ones, that improve nothing.
    max_time : float, default=None
        Seconds after which a call to `fit` begins no further batch.
    checkpoint : str or path, default=None
        A journal to write each trial to, and to resume from.

    Attributes
    ----------
    pareto_indices_ : ndarray
        The trials that no other dominates, in order. ``cv_results_["pareto"]`` marks them.
    pareto_params_ : list of dict
        Their parameters.
    pareto_scores_ : ndarray of shape (n_pareto, n_objectives)
        Their median scores.
    hypervolume_ : ndarray of shape (n_trials,)
        The volume that the trials so far dominate, above `reference_point_`.
    reference_point_ : ndarray of shape (n_objectives,)
        As given or found.
    cv_results_ : dict of arrays
        A row for each trial, with scikit-learn's columns, ``error`` and ``median_test_*``,
        which decides the rank. Repeats add ``repeat<i>_test_*`` and ``seed_std_test_*``.
    run_scores_ : dict of ndarray of shape (n_trials, n_repeats, n_splits)
        Every run's score, by name.
    best_index_, best_params_, best_score_, best_estimator_
        The chosen trial, its parameters, its median score and its refitted estimator.
    objectives_ : list of str
        The names of the scores that were maximised.
    seeds_ : list of int
        The seed of each repeat. A nested ``random_state`` mixes its own name into it.
    corpus_features_ : dict or None
        `corpus_features` of the data, if it could be a corpus.
    scorer_, multimetric_, n_splits_, refit_time_
        As in scikit-learn.

    References
    ----------
    B. Paria, K. Kandasamy and B. Póczos, "A flexible framework for multi-objective Bayesian
    optimization using random scalarizations", UAI, 2019.

    D. Golovin and Q. Zhang, "Random hypervolume scalarizations for provable multi-objective
    black box optimization", ICML, 2020.

    S. Terragni, PhD thesis, section 7.1.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.model_selection import ParetoSearchCV, WholeCorpus
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> search = ParetoSearchCV(
    ...     LDA(), {"n_components": (1, 4)}, scoring=["nmi", "topic_diversity"],
    ...     cv=WholeCorpus(), refit="topic_diversity", at_least={"nmi": 0.9}, random_state=0,
    ... ).fit(texts, ["pets", "money"] * 10)
    >>> sorted(params["n_components"] for params in search.pareto_params_)
    [1, 2]
    >>> search.best_params_
    {'n_components': 2}
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseSearch._parameter_constraints,
        "refit": ["boolean", str, Mapping, callable],
        "at_least": [Mapping, None],
        "scalarization": [StrOptions({"tchebyshev", "linear"})],
        "reference_point": ["array-like", None],
    }
    _progress_name = "hypervolume"

    def __init__(
        self,
        estimator: Any,
        search_spaces: Any = None,
        *,
        scoring: Any = ("npmi", "inverted_rbo"),
        n_iter: int = 50,
        n_jobs: int | None = 1,
        n_points: int = 1,
        refit: bool | str | Mapping[str, float] | Callable[[dict[str, Any]], int] = True,
        at_least: Mapping[str, float] | None = None,
        cv: Any = None,
        verbose: int | bool = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: RandomStateLike = None,
        error_score: Literal["raise"] | float = np.nan,
        return_train_score: bool = False,
        n_repeats: int = 1,
        watch: Any = None,
        surrogate: Literal["gp", "random_forest", "extra_trees", "random"] = "gp",
        scalarization: Literal["tchebyshev", "linear"] = "tchebyshev",
        reference_point: Sequence[float] | None = None,
        n_initial_points: int | None = None,
        start_points: Sequence[Mapping[str, Any]] | None = None,
        patience: int | None = None,
        max_time: float | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> None:
        self.estimator = estimator
        self.search_spaces = search_spaces
        self.scoring = scoring
        self.n_iter = n_iter
        self.n_jobs = n_jobs
        self.n_points = n_points
        self.refit = refit
        self.at_least = at_least
        self.cv = cv
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.random_state = random_state
        self.error_score = error_score
        self.return_train_score = return_train_score
        self.n_repeats = n_repeats
        self.watch = watch
        self.surrogate = surrogate
        self.scalarization = scalarization
        self.reference_point = reference_point
        self.n_initial_points = n_initial_points
        self.start_points = start_points
        self.patience = patience
        self.max_time = max_time
        self.checkpoint = checkpoint

    def pick(
        self, by: str | Mapping[str, float] = "knee", *, at_least: Mapping[str, float] | None = None
    ) -> int:
        """Choose a trial, without searching again. `make_estimator` then builds its model.

        Parameters
        ----------
        by : "knee", a score's name or dict, default="knee"
            With each score scaled to run from 0 to 1 along the front: the trial nearest to
            the ideal point; the best by one score; or the best by a weighted sum.
        at_least : dict, default=None
            The lowest acceptable value of some scores.

        Returns
        -------
        index : int
            A row of `cv_results_`.
        """
        check_is_fitted(self)
        return int(ranking(self.cv_results_, self.objectives_, by, at_least)[0])

    def _preference(self) -> Any:
        return self.refit if isinstance(self.refit, str | Mapping) else "knee"

    def _objectives(self) -> list[str]:
        names = list(named(self.scoring))
        if not 2 <= len(names) <= MOST_OBJECTIVES:
            raise ValueError(
                f"scoring must list from 2 to {MOST_OBJECTIVES} objectives, not {len(names)}. For "
                "one, use BayesSearchCV; to record others, use watch."
            )
        check_preference(list(self._entries()), self._preference(), self.at_least)
        if (corner := self.reference_point) is not None and (
            len(corner) != len(names)
            or not all(isinstance(x, Real) and np.isfinite(x) for x in corner)
        ):
            raise ValueError(f"reference_point must have a finite number for each of {names}.")
        return names

    def _strategy(self) -> Strategy:
        given = self.reference_point
        return Strategy(
            SURROGATES[self.surrogate],
            self.n_initial_points,
            scalarization=self.scalarization,
            reference=None if given is None else np.array(given, dtype=float),
        )

    def _reference(self, scores: Floats) -> Floats:
        given = self._strategy().reference
        return nadir(scores) if given is None else given

    def _progress(self, scores: Floats) -> Floats:
        if np.isnan(scores).all():
            return scores[:, 0]
        return hypervolumes(scores, self._reference(scores))

    def _conclude(self, history: History) -> int:
        scores = history.objective_scores()
        self.cv_results_["pareto"] = front(scores)
        self.pareto_indices_ = np.flatnonzero(self.cv_results_["pareto"])
        self.pareto_params_ = [history.trials[i].params for i in self.pareto_indices_]
        self.pareto_scores_ = scores[self.pareto_indices_]
        self.reference_point_ = self._reference(scores)
        self.hypervolume_ = np.nan_to_num(self._progress(scores))
        return self.pick(self._preference(), at_least=self.at_least)
