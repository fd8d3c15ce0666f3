"""Stability: whether topics come back when only the seed changes."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from sktopic._utils.messages import check_option
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.metrics._checks import Scores
from sktopic.metrics._given import as_topics
from sktopic.metrics._similarity import topic_similarity


def topic_stability(
    runs: Iterable[Any], *, metric: str = "jaccard", top_n: int | None = 10, average: bool = True
) -> Scores:
    """Return how well topics recur across runs, under the best one-to-one matching.

    Where two runs differ in size, a topic that is left over scores 0.

    Parameters
    ----------
    runs : list
        Two or more sets of topics, each as word lists, a matrix φ or a fitted model.
    metric : {"jaccard", "rbo", "cosine", "jensen_shannon"}, default="jaccard"
        The similarity of two topics; see `topic_similarity`.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over all pairs of runs; or, for each topic of the first
        run, its mean similarity to its matches in the others.

    Returns
    -------
    stability : float or ndarray of shape (n_topics,)
        From 0 to 1, for topics that always come back the same.

    References
    ----------
    D. Greene, D. O'Callaghan and P. Cunningham, "How many topics? Stability analysis for
    topic models", ECML PKDD, 2014.

    Examples
    --------
    >>> from sktopic.metrics import topic_stability
    >>> first = [["cat", "dog"], ["bank", "loan"]]
    >>> second = [["bank", "river"], ["dog", "cat"]]
    >>> topic_stability([first, second], average=False).round(2)
    array([1.  , 0.33])
    """
    check_option("metric", metric, ["jaccard", "rbo", "cosine", "jensen_shannon"])
    sets = [as_topics(run) for run in runs]
    if len(sets) < 2:
        raise ValueError(
            f"Stability needs at least two runs, with different seeds, not {len(sets)}."
        )

    def matched(left: Topics, right: Topics) -> tuple[Floats, int]:
        alike = topic_similarity(left, right, metric, top_n=top_n)
        rows, columns = linear_sum_assignment(alike, maximize=True)
        scores = np.bincount(rows, alike[rows, columns], minlength=len(alike))
        return scores.astype(float), max(alike.shape)

    if not average:
        return np.mean([matched(sets[0], other)[0] for other in sets[1:]], axis=0)
    pairs = (matched(*pair) for pair in combinations(sets, 2))
    return float(np.mean([scores.sum() / n_topics for scores, n_topics in pairs]))
