"""The numbers behind the charts, which charts.js draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sktopic.dashboard._board import Entry
from sktopic.model_selection._front import front

Chart = dict[str, Any]


def best_so_far(entries: Sequence[Entry], score: str) -> Chart:
    """Return for each experiment the trials at which its best rose, and its last."""
    series = []
    for colour, entry in enumerate(entries):
        best = np.fmax.accumulate(entry.trials.score(score))
        rises = best > np.r_[-np.inf, np.nan_to_num(best[:-1], nan=-np.inf)]
        if rises.any():
            steps = np.union1d(np.flatnonzero(rises), len(best) - 1)
            series.append(_series(entry, colour, x=steps, y=best[steps]))
    return {"kind": "best", "x": "trial", "y": f"best {score}", "series": series}


def boxes(entry: Entry, colour: int, score: str) -> Chart:
    """Return each trial's score under each seed; with one seed, on each fold."""
    runs = entry.trials.runs.get(score, np.empty((0, 1, 1)))
    values = runs.mean(axis=2) if runs.shape[1] > 1 else runs[:, 0]
    trials, _ = places = np.nonzero(np.isfinite(values))
    series = _series(entry, colour, x=trials, y=values[places])
    return {"kind": "boxes", "x": "trial", "y": score, "series": [series]}


def pareto(entries: Sequence[Entry], across: str, up: str) -> Chart:
    """Return every trial's two scores, and mark those that no other trial beats on both."""
    pairs = [np.column_stack([e.trials.score(across), e.trials.score(up)]) for e in entries]
    everything = np.vstack(pairs)
    is_usable = np.asarray(np.isfinite(everything).all(axis=1))
    marks = front(everything) if is_usable.any() else is_usable
    ends = np.cumsum([len(scores) for scores in pairs])
    series = []
    for colour, (entry, scores, end) in enumerate(zip(entries, pairs, ends, strict=True)):
        own = slice(end - len(scores), end)
        if len(trials := np.flatnonzero(is_usable[own])):
            x, y = scores[trials].T
            series.append(_series(entry, colour, x=x, y=y, trial=trials, front=marks[own][trials]))
    return {"kind": "pareto", "x": across, "y": up, "series": series}


def _series(entry: Entry, colour: int, **columns: Any) -> dict[str, Any]:
    values = {name: column.tolist() for name, column in columns.items()}
    return {"key": entry.key, "name": entry.name, "colour": colour} | values
