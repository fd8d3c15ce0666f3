"""``--topics auto``: a short search for the number of topics."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone

from sktopic.cli._terminal import note, shows_bars
from sktopic.metrics import make_topic_scorer
from sktopic.model_selection import BayesSearchCV, WholeCorpus

CANDIDATES = 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100
FEWEST_DOCUMENTS_PER_TOPIC = 5
MOST_DOCUMENTS, PATIENCE = 5000, 4


def choose_n_topics(model: Any, corpus: Any, labels: Any) -> int:
    """Try increasing numbers of topics on a sample, until the score stops improving."""
    rows = np.sort(np.random.default_rng(0).permutation(len(corpus))[:MOST_DOCUMENTS])
    sample, y = corpus.iloc[rows], None if labels is None else labels.iloc[rows]
    most = max(CANDIDATES[0], len(sample) // FEWEST_DOCUMENTS_PER_TOPIC)
    candidates = [n for n in CANDIDATES if n <= most]
    quick = clone(model).set_params(**model._quick_params())
    coherence, diversity = (
        make_topic_scorer("npmi", reference=sample),
        make_topic_scorer("topic_diversity"),
    )

    def quality(fitted: Any, X: Any, y: Any = None) -> float:
        """Return coherence times diversity, adjusted so that low diversity always hurts."""
        npmi = coherence(fitted, X)
        return npmi - abs(npmi) * (1 - diversity(fitted, X))

    search = BayesSearchCV(
        quick,
        {"n_components": candidates},
        scoring=quality,
        cv=WholeCorpus(),
        start_points=[{"n_components": n} for n in candidates],
        n_iter=len(candidates),
        surrogate="random",
        refit=False,
        error_score="raise",
        verbose=shows_bars(),
        random_state=0,
    )
    note("Searching for the number of topics...")
    with warnings.catch_warnings(action="ignore"):  # the real fit repeats those that matter
        search.fit(sample, y, callback=_has_peaked)
    tried = (params["n_components"] for params in search.cv_results_["params"])
    scores = zip(tried, search.cv_results_["median_test_score"], strict=True)
    note("Coherence times diversity: " + ", ".join(f"{n}: {score:.3f}" for n, score in scores))
    return search.best_params_["n_components"]


def _has_peaked(result: Any) -> bool:
    losses = result.func_vals
    return len(losses) - 1 - int(np.argmin(losses)) >= PATIENCE
