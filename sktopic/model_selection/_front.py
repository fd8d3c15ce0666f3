"""Pareto fronts: finding one, measuring it, and choosing from it. Greater is better."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

from sktopic._utils.types import Floats

MARGIN = 0.1  # of each objective's range; without it, a front's extreme points have no volume


def front(scores: Floats) -> NDArray[np.bool_]:
    """Mark the rows without NaN that no other matches in every score and beats in one."""
    marks = np.asarray(np.isfinite(scores).all(axis=1))
    if scores.shape[1] == 1:
        return marks & (scores[:, 0] == scores[marks].max())
    marks[marks] = moocore.is_nondominated(scores[marks], maximise=True, keep_weakly=True)
    return marks


def nadir(scores: Floats) -> Floats:
    """Return a point a little below the worst value of each objective."""
    worst, best = np.nanmin(scores, axis=0), np.nanmax(scores, axis=0)
    return worst - MARGIN * np.where(best > worst, best - worst, 1)


def hypervolumes(scores: Floats, reference: Floats) -> Floats:
    """Return for each row the hypervolume of all rows so far; NaN before the first success."""
    volumes, kept, volume = np.empty(len(scores)), scores[:0], np.nan
    for i, row in enumerate(scores):
        if np.isfinite(row).all() and not (kept >= row).all(axis=1).any():
            kept = np.vstack([kept[~(kept <= row).all(axis=1)], row])
            volume = moocore.hypervolume(kept, ref=reference, maximise=True)
        volumes[i] = volume
    return volumes


def check_preference(names: list[str], by: Any, at_least: Mapping[str, float] | None) -> None:
    """Refuse a `by` or an `at_least` with unknown scores or unusable numbers."""
    weights = _weights(by)
    if unknown := [name for name in [*weights, *(at_least or ())] if name not in names]:
        raise ValueError(f"There is no score {unknown[0]!r} to choose by. There are {names}.")
    numbers = [*weights.values(), *(at_least or {}).values()]
    if not all(isinstance(x, Real) and np.isfinite(x) for x in numbers):
        raise ValueError(f"Weights and lower limits must be finite numbers, not {numbers}.")
    if by != "knee" and (any(w < 0 for w in weights.values()) or not any(weights.values())):
        raise ValueError(f"Weights must not be negative, nor all zero, but are {by}.")


def ranking(
    results: Mapping[str, Any], objectives: list[str], by: Any, at_least: Mapping[str, float] | None
) -> NDArray[np.intp]:
    """Return the rows of `cv_results_` that meet `at_least`, best first.

    Each score is scaled so that the front spans 0 to 1. Trials are ordered by their weighted
    shortfall from the best scores. Ties, and "knee", go by the distance from that ideal point.
    """
    prefix = "median_test_"
    scores = {k.removeprefix(prefix): v for k, v in results.items() if k.startswith(prefix)}
    check_preference(list(scores), by, at_least)
    weights = _weights(by)
    names = list(dict.fromkeys([*objectives, *weights]))
    table = np.column_stack([scores[name] for name in names])
    acceptable = np.isfinite(table).all(axis=1)
    if not acceptable.any():
        raise ValueError(f"No trial has a value for each of {names}. See cv_results_['error'].")
    for name, lowest in (at_least or {}).items():
        reached = np.fmax.reduce(scores[name][acceptable])
        acceptable &= scores[name] >= lowest
        if not acceptable.any():
            raise ValueError(
                f"No trial meets at_least={at_least}: {name} reaches only {reached:.4g}. The "
                "trials are kept, so choose again with lower limits, or search further."
            )

    rows, table = np.flatnonzero(acceptable), table[acceptable]
    on_front = front(table)
    worst, best = table[on_front].min(axis=0), table.max(axis=0)
    spans = np.where(best > worst, best - worst, np.ptp(table, axis=0))
    shortfalls = (best - table) / np.where(spans > 0, spans, 1)
    distances = np.linalg.norm(shortfalls, axis=1)
    losses = shortfalls @ [weights.get(name, 0) for name in names] if weights else distances
    return rows[np.lexsort([distances, losses])]


def _weights(by: Any) -> Mapping[str, float]:
    if isinstance(by, Mapping):
        return by
    return {} if by == "knee" else {by: 1}
