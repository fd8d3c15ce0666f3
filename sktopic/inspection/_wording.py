"""How the words of a topic differ between groups of documents, or change over time."""

from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from sktopic._utils.messages import check_count
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._contrasts import Scores, WordCounts
from sktopic.inspection._reading import Reading
from sktopic.inspection._word_topics import counts_by_topic

if TYPE_CHECKING:
    import pandas as pd

RISING, FALLING = "rising", "falling"
FEWEST_TOKENS = 5  # of a word in a topic; a rarer one cannot be significant, and is not tested


def words_by_group(
    estimator: Any,
    X: Any,
    by: Any,
    *,
    groups: Any = None,
    cut_at: Any = None,
    cluster: Any = None,
    top_n: int | None = 10,
    confidence: float = 0.95,
) -> "pd.DataFrame":
    """Find the words with which each group talks about each topic, or that rise and fall.

    A word's rate is its part of the tokens that `word_topics` gives to a topic, so a group does
    not stand out by merely saying more about that topic. Each group's rate is compared with that
    of all the others. The uncertainty comes from the differences between documents, so a word
    that one speech repeats counts for little.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists, table or count matrix
        The documents.
    by : str or array of shape (n_documents,)
        A column of `X`, or a value for each document. Text, categories and anything with just
        two values, such as 0 and 1, give groups. Other numbers and dates give a trend. Documents
        without a value are left out.
    groups : list, default=None
        Compare only these values of `by`, in this order.
    cut_at : list of numbers or dates, default=None
        Cut `by` into periods that start here, and take those as the groups.
    cluster : str or array of shape (n_documents,), default=None
        What the independent units are, such as the speakers. None means the documents, and for
        passages their ``parent_id``.
    top_n : int or None, default=10
        The most words for each topic and group. None gives every word that was tested, also
        those that a group uses less.
    confidence : float, default=0.95
        The intervals' level.

    Returns
    -------
    words : pandas.DataFrame
        With the columns ``topic``, ``name``, ``group``, ``word``, the word's ``count`` and
        ``rate`` in the group, its ``other_rate`` elsewhere, and then ``estimate``, ``low``,
        ``high``, ``z``, ``p_value`` and ``p_adjusted``. The estimate is the natural logarithm of
        the ratio of the rates. Words are in the order of `z`. As they are the best of many, judge
        them by ``p_adjusted``, which controls the false discovery rate over all words tested.

        For a trend, the groups are "rising" and "falling", ``count`` and ``rate`` are of all
        documents, and the estimate is the change in the log rate for a year, or a unit of `by`.

    References
    ----------
    B. Monroe, M. Colaresi and K. Quinn, "Fightin' words: lexical feature selection and
    evaluation for identifying the content of political conflict", Political Analysis, 2008.

    Y. Benjamini and Y. Hochberg, "Controlling the false discovery rate", Journal of the Royal
    Statistical Society B, 1995.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import words_by_group
    >>> texts = ["Taxes fund schools.", "Taxes burden firms.", "Cats chase dogs."] * 20
    >>> model = SeededLDA(seed_words={"tax": ["taxes"], "pets": ["cats"]}, random_state=0)
    >>> words = words_by_group(model.fit(texts), texts, ["left", "right", "right"] * 20, top_n=1)
    >>> words[["name", "group", "word"]]
      name  group    word
    0  tax   left    fund
    1  tax  right  burden
    """
    import pandas as pd

    from sktopic.inspection._grouping import read_clusters, read_grouping

    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence!r}.")
    top_n = None if top_n is None else check_count("top_n", top_n)
    reading = Reading(topics := Topics(estimator), X)
    values, labels, *_ = read_grouping(reading.X, len(reading.theta), by, groups, cut_at)
    clusters = read_clusters(reading.X, len(values), cluster)
    critical = stats.norm.ppf((1 + confidence) / 2)

    parts, tested = [], []
    for k, counts in enumerate(counts_by_topic(reading, range(len(topics)))):
        rows, columns, words = _frequent_words(counts, ~np.isnan(values), clusters)
        for place, x in _covariates(values[rows], labels) if words else ():
            scores = words.scores(x)
            if labels is None or len(labels) > 2 or place == 0:  # the other of two is its mirror
                tested.append(np.abs(scores.z))
            for group, chosen in _best(scores.z, None if labels is None else labels[place], top_n):
                best = Scores(*(array[chosen] for array in scores))
                found = _rates(words, None if labels is None else x, chosen)
                found |= zip(("estimate", "low", "high"), words.slopes(x, best, critical))
                named = {"topic": k, "name": topics.names[k], "group": [group] * len(chosen)}
                named["word"] = topics.words[columns[chosen]]
                parts.append(pd.DataFrame(named | found | {"z": best.z}))
    if not parts:
        raise ValueError(
            f"No topic has a word {FEWEST_TOKENS} times, in documents that differ in `by`. Pass "
            "more documents."
        )
    table = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    table["p_value"] = 2 * stats.norm.sf(table["z"].abs())
    all_z = np.sort(np.concatenate(tested))
    adjusted = stats.false_discovery_control(2 * stats.norm.sf(all_z))
    table["p_adjusted"] = np.interp(table["z"].abs(), all_z, adjusted)
    return table


def _frequent_words(
    counts: sparse.csr_array, is_used: NDArray[np.bool_], clusters: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[np.intp], Any]:
    """Return the documents that have a topic, the words to test, and their `WordCounts` or None."""
    lengths = counts.sum(axis=1)
    rows = np.flatnonzero(is_used & (lengths > 0))
    counts = counts[rows]
    columns = np.flatnonzero(counts.sum(axis=0) >= FEWEST_TOKENS)
    if not len(columns):
        return rows, columns, None
    return rows, columns, WordCounts(counts[:, columns], lengths[rows], clusters[rows])


def _covariates(values: Floats, labels: list[Any] | None) -> Iterator[tuple[int, Floats]]:
    """Yield the number itself, or the indicator of each group that has the topic."""
    if np.ptp(values) == 0:
        return
    if labels is None:
        yield 0, values
    else:
        yield from ((int(place), (values == place) * 1.0) for place in np.unique(values))


def _best(z: Floats, group: Any, top_n: int | None) -> list[tuple[Any, NDArray[np.intp]]]:
    """Return the words to list under a group, or under both directions of a trend."""
    order = np.argsort(-z.round(9), kind="stable")
    above, below = order[z[order] > 1e-9], order[z[order] <= 1e-9]
    if group is None:
        below = below[::-1] if top_n is None else below[z[below] < -1e-9][::-1]
        return [(RISING, above[:top_n]), (FALLING, below[:top_n])]
    return [(group, order if top_n is None else above[:top_n])]


def _rates(words: WordCounts, is_in: Floats | None, chosen: NDArray[np.intp]) -> dict[str, Any]:
    if is_in is None:
        return {"count": words.totals[chosen], "rate": words.rates[chosen]}
    own, other = ((x @ words.counts)[chosen] for x in (is_in, 1 - is_in))
    sizes = words.lengths @ is_in, words.lengths @ (1 - is_in)
    return {"count": own, "rate": own / sizes[0], "other_rate": other / sizes[1]}
