"""Read the scores of a fitted search or of its journal."""

from typing import Any

import numpy as np

from sktopic._utils.messages import check_option
from sktopic._utils.types import Floats
from sktopic.model_selection._front import ranking
from sktopic.model_selection._results import open_search, score_key
from sktopic.model_selection._scoring import SOLE


class Trials:
    """A search's trials. Methods take a score's name, or None for the first objective."""

    def __init__(self, search: Any) -> None:
        self.search = open_search(search)
        self.results: dict[str, Any] = self.search.cv_results_
        self.objectives: list[str] = self.search.objectives_
        self.succeeded = np.array([error is None for error in self.results["error"]], dtype=bool)
        if not self.succeeded.any():
            raise ValueError("No trial of this search has succeeded yet, so none can be drawn.")

    def name(self, score: str | None) -> str:
        """Return the name by which the user knows a score."""
        key = self._key(score)
        is_named = key == SOLE and isinstance(self.search.scoring, str)
        return self.search.scoring if is_named else key

    def runs(self, score: str | None) -> Floats:
        """Return the scores as trials × seeds × folds. A trial that failed has only NaN."""
        runs = self.search.run_scores_[self._key(score)]
        runs = np.where(self.succeeded[:, None, None], runs, np.nan)
        if np.isnan(runs).any(axis=(1, 2)).all():
            raise ValueError(f"No trial has a value for {self.name(score)!r}. Draw another score.")
        return runs

    def medians(self, score: str | None) -> Floats:
        """Return the score by which each trial is ranked."""
        return np.median(self.runs(score).mean(axis=2), axis=1)

    def chosen(self) -> int:
        """Return the chosen trial. For a journal, it is the best trial or the front's knee."""
        if hasattr(self.search, "best_index_"):
            return self.search.best_index_
        return int(ranking(self.results, self.objectives, "knee", None)[0])

    def _key(self, score: str | None) -> str:
        key = self.objectives[0] if score is None else score_key(score, self.search)
        if key not in self.search.run_scores_:
            check_option("score", score, map(self.name, self.search.run_scores_))
        return key
