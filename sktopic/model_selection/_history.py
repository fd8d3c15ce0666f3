"""The trials of a search so far."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.types import Floats
from sktopic.model_selection._space import Point


@dataclass(frozen=True)
class Trial:
    """One candidate. Each array has a row for each repeat and a column for each fold."""

    space: int
    point: Point
    params: dict[str, Any]
    measures: dict[str, Floats]  # fit_time, score_time, test_NAME and train_NAME
    error: str | None  # why it has no rank
    # For each score that is a likelihood, a digest of the tokens that it predicted.
    tokens: dict[str, str] = field(default_factory=dict)


@dataclass
class History:
    """Trials, and which of their scores are being maximised."""

    objectives: list[str]
    shape: tuple[int, int]  # repeats and folds
    trials: list[Trial] = field(default_factory=list)

    @property
    def succeeded(self) -> NDArray[np.bool_]:
        """Whether each trial has all its objectives."""
        return np.array([trial.error is None for trial in self.trials], dtype=bool)

    def runs(self, measure: str) -> Floats:
        """Return trials × repeats × folds, with NaN where there is no value."""
        missing = np.full(self.shape, np.nan)
        values = [trial.measures.get(measure, missing) for trial in self.trials]
        return np.array(values).reshape(len(values), *self.shape)

    def scores(self, name: str) -> Floats:
        """Return each trial's median over repeats of its mean over folds; NaN if it failed."""
        medians = np.median(self.runs(f"test_{name}").mean(axis=2), axis=1)
        return np.where(self.succeeded, medians, np.nan)

    def objective_scores(self) -> Floats:
        """Return trials × objectives."""
        return np.column_stack([self.scores(name) for name in self.objectives])

    def of_space(self, space: int) -> "History":
        """Return the trials in one of the search's spaces."""
        return History(self.objectives, self.shape, [t for t in self.trials if t.space == space])
