"""Bayesian search for the best value of one score."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.optimize import OptimizeResult
from sklearn.utils.validation import check_is_fitted

from sktopic._compat import StrOptions
from sktopic._seeds import RandomStateLike
from sktopic.model_selection._evaluation import nested
from sktopic.model_selection._history import History
from sktopic.model_selection._proposals import ACQUISITIONS, SURROGATES, Strategy
from sktopic.model_selection._results import ties
from sktopic.model_selection._scoring import named
from sktopic.model_selection._search import BaseSearch
from sktopic.model_selection._skopt import optimizer_result, with_optimizer_kwargs
from sktopic.model_selection._space import Floats
from sktopic.model_selection._space_sources import spaces_and_budgets


class BayesSearchCV(BaseSearch):
    """Tune an estimator by Bayesian optimisation, and say which candidates tie with the best.

    A candidate's score is the median, over `n_repeats` seeds, of its mean over the folds. All
    candidates get the same seeds and folds, and none is tried twice. The arguments before
    `n_repeats` are those of scikit-optimize's class of this name.

    Parameters
    ----------
    estimator : estimator
        Any scikit-learn estimator or Pipeline.
    search_spaces : dict, list, path or None, default=None
        For each parameter: ``(low, high)``, ``(low, high, "log-uniform")``, a list of choices,
        or a `Real`, `Integer` or `Categorical`. Several such dicts, or pairs of a dict and
        its `n_iter`, are searched in turn. A path goes to `load_space`, and None means
        `default_space`.
    optimizer_kwargs : dict, default=None
        scikit-optimize's ``base_estimator``, ``acq_func``, ``acq_func_kwargs``,
        ``n_initial_points`` and ``space_constraint``. They override the parameters below.
    n_iter : int, default=50
        The number of trials.
    scoring : str, callable, list, dict or None, default=None
        Names of sktopic's and scikit-learn's scorers, "topic_stability", or scorers. Of
        several, the one that `refit` names is maximised, or else the first. None means the
        estimator's ``score``.
    fit_params : dict, default=None
        For the estimator's ``fit``.
    n_jobs : int, default=1
        How many fits run at once, over folds, repeats and a batch's candidates. The
        estimator's own ``n_jobs`` is lowered to its share of the cores.
    n_points : int, default=1
        How many candidates are proposed as one batch.
    iid : ignored
        Holds its place among scikit-optimize's arguments.
    refit : bool, str or callable, default=True
        Whether to fit the best candidate on all the data. "simplest" takes
        `simplest_index_` instead, and a callable picks an index from `cv_results_`.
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
    acquisition : {"ei", "pi", "ucb"}, default="ei"
        Expected improvement, probability of improvement or upper confidence bound.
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
    tied_indices_ : ndarray
        The trials that a paired t-test over seeds and folds, at 95 %, cannot tell from the
        top one; best first. ``cv_results_["tied_with_best"]`` marks them.
    simplest_index_, simplest_params_
        The one of these with the lowest ``n_components``.

    References
    ----------
    J. Snoek, H. Larochelle and R. Adams, "Practical Bayesian optimization of machine
    learning algorithms", NeurIPS, 2012.

    S. Terragni, PhD thesis, sections 2.5.3 and 6.1.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.model_selection import BayesSearchCV, WholeCorpus
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> search = BayesSearchCV(
    ...     LDA(), {"n_components": (1, 4)}, scoring="nmi", cv=WholeCorpus(), n_repeats=3,
    ...     random_state=0,
    ... ).fit(texts, ["pets", "money"] * 10)
    >>> search.simplest_params_
    {'n_components': 2}
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseSearch._parameter_constraints,
        "optimizer_kwargs": [Mapping, None],
        "fit_params": [dict, None],
        "iid": ["boolean", StrOptions({"deprecated"})],
        "acquisition": [StrOptions(set(ACQUISITIONS))],
    }
    _progress_name = "best"

    def __init__(
        self,
        estimator: Any,
        search_spaces: Any = None,
        optimizer_kwargs: Mapping[str, Any] | None = None,
        n_iter: int = 50,
        scoring: Any = None,
        fit_params: dict[str, Any] | None = None,
        n_jobs: int | None = 1,
        n_points: int = 1,
        iid: object = "deprecated",
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        cv: Any = None,
        verbose: int | bool = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: RandomStateLike = None,
        error_score: Literal["raise"] | float = np.nan,
        return_train_score: bool = False,
        *,
        n_repeats: int = 1,
        watch: Any = None,
        surrogate: Literal["gp", "random_forest", "extra_trees", "random"] = "gp",
        acquisition: Literal["ei", "pi", "ucb"] = "ei",
        n_initial_points: int | None = None,
        start_points: Sequence[Mapping[str, Any]] | None = None,
        patience: int | None = None,
        max_time: float | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> None:
        self.estimator = estimator
        self.search_spaces = search_spaces
        self.optimizer_kwargs = optimizer_kwargs
        self.n_iter = n_iter
        self.scoring = scoring
        self.fit_params = fit_params
        self.n_jobs = n_jobs
        self.n_points = n_points
        self.iid = iid
        self.refit = refit
        self.cv = cv
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.random_state = random_state
        self.error_score = error_score
        self.return_train_score = return_train_score
        self.n_repeats = n_repeats
        self.watch = watch
        self.surrogate = surrogate
        self.acquisition = acquisition
        self.n_initial_points = n_initial_points
        self.start_points = start_points
        self.patience = patience
        self.max_time = max_time
        self.checkpoint = checkpoint

    @property
    def total_iterations(self) -> int:
        """The number of trials in all spaces together, if nothing stops the search early."""
        spaces = spaces_and_budgets(self.search_spaces, self.estimator, self.n_iter)
        return sum(budget for _, budget in spaces)

    @property
    def optimizer_results_(self) -> list[OptimizeResult]:
        """For each space, the successful trials as scikit-optimize's plots take them."""
        check_is_fitted(self, "best_index_")
        spaces = spaces_and_budgets(self.search_spaces, self.estimator, self.n_iter)
        parts = [(space, self._history.of_space(i)) for i, (space, _) in enumerate(spaces)]
        return [optimizer_result(space, own) for space, own in parts if own.succeeded.any()]

    def _objectives(self) -> list[str]:
        names = list(named(self.scoring))
        if not isinstance(self.refit, str) or self.refit in ("simplest", self.scoring):
            return names[:1]
        if self.refit not in names and not callable(self.scoring):  # which may return a dict
            raise ValueError(f"refit={self.refit!r} is neither 'simplest' nor one of {names}.")
        return [self.refit]

    def _strategy(self) -> Strategy:
        strategy = Strategy(
            SURROGATES[self.surrogate], self.n_initial_points, ACQUISITIONS[self.acquisition]
        )
        return with_optimizer_kwargs(strategy, self.optimizer_kwargs or {})

    def _progress(self, scores: Floats) -> Floats:
        return np.fmax.accumulate(scores[:, 0])

    def _conclude(self, history: History) -> int:
        (name,) = history.objectives
        scores = history.scores(name)
        best = int(np.nanargmax(scores))
        tied = ties(history.runs(f"test_{name}"), best) & history.succeeded
        order = np.argsort(-scores, kind="stable")
        self._history, self.tied_indices_ = history, order[tied[order]]
        self.cv_results_["tied_with_best"] = tied
        self.simplest_index_ = int(min(self.tied_indices_, key=self._n_topics))
        self.simplest_params_ = history.trials[self.simplest_index_].params
        if self.refit != "simplest":
            return best
        if history.shape == (1, 1):
            warnings.warn(
                "With one run for each candidate, none can be told from the best, so the "
                "simplest may be poor. Set n_repeats to 5 or more.",
                stacklevel=4,
            )
        return self.simplest_index_

    def _n_topics(self, index: int) -> float:
        sizes = nested(self.make_estimator(index), "n_components").values()
        return sum(float(n) for n in sizes if isinstance(n, int | float | np.number))
