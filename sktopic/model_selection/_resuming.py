"""Telling whether a journal's scores still hold, by repeating one of its runs.

No description can cover all that a fit or a scorer reads, such as a global or a file.
"""

import numpy as np

from sktopic._utils.messages import warn
from sktopic.model_selection._evaluation import Evaluator
from sktopic.model_selection._history import History

STALE = "holds scores that this search no longer gives"
TOLERANCE = 1e-6  # for sums that are made in another order


def check_scores(history: History, evaluator: Evaluator, journal: object) -> None:
    """Raise unless the best trial's first run gives the recorded scores."""
    if not history.succeeded.any():
        return
    number = int(np.nanargmax(history.scores(history.objectives[0])))
    trial = history.trials[number]
    unrepeated = [f"test_{name}" for name in evaluator.stability_names if evaluator.task.scorers]
    recorded = {
        name: runs[0, 0]
        for name, runs in trial.measures.items()
        if name.startswith("test_") and name not in unrepeated and np.isfinite(runs[0, 0])
    }
    run = evaluator.repeat(trial)
    if (name := _first_difference(recorded, run.measures)) is None:
        return
    found = run.measures.get(name, np.nan)
    if np.isfinite(found):
        again = evaluator.repeat(trial).measures
        steady = {k: v for k, v in recorded.items() if _agree(run.measures.get(k), again.get(k))}
        if (name := _first_difference(steady, run.measures)) is None:
            warn(
                f"The same run scores differently each time, so it is unknown whether the scores "
                f"in {journal} still hold. Seed all that the estimator and the scorers draw.",
            )
            return
        found = run.measures[name]
    reason = run.fit_error or next(iter(run.scorer_errors.values()), "")
    now = f"gives {found:.7g}" if np.isfinite(found) else f"fails ({reason})"
    raise ValueError(
        f"The journal {journal} {STALE}: a run of trial {number} had the "
        f"{name.removeprefix('test_')} {recorded[name]:.7g}, and now {now}. Something that the "
        "estimator or a scorer uses has changed, such as a function, a file, a library or the "
        "device. Restore it to resume, or give this search another checkpoint."
    )


def _first_difference(expected: dict[str, float], found: dict[str, float]) -> str | None:
    return next((k for k, value in expected.items() if not _agree(value, found.get(k))), None)


def _agree(a: float | None, b: float | None) -> bool:
    return a is not None and b is not None and bool(np.isclose(a, b, TOLERANCE, 1e-12))
