"""The trade-offs between a search's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.types import Floats
from sktopic.model_selection._front import front
from sktopic.plotting._base import Display, PanelGrid
from sktopic.plotting._labels import number_points
from sktopic.plotting._style import BLUE, GREY, VERMILION, legend_above, tidy
from sktopic.plotting._trials import Trials

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NUMBERED = 40  # a front with more trials is drawn without their numbers


@dataclass(eq=False, repr=False)
class ParetoFrontDisplay(Display):
    """A scatter plot of a search's trials that highlights the Pareto front.

    Create it with `from_search`. There is a panel for each pair of scores. The trials on the front
    are numbered by their rows in ``cv_results_``, which you can pass to ``make_estimator``.

    Parameters
    ----------
    scores : ndarray of shape (n_trials, n_scores)
        Each trial's median scores, or NaN if it failed.
    on_front : ndarray of bool of shape (n_trials,)
        True for the trials that no other trial dominates.
    chosen : int
        The index of the trial to highlight.
    score_names : list of str
        The name of each column of `scores`.

    References
    ----------
    S. Terragni, PhD thesis, section 7.1.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.model_selection import ParetoSearchCV, WholeCorpus
    >>> from sktopic.plotting import ParetoFrontDisplay
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> search = ParetoSearchCV(
    ...     LDA(max_iter=20), {"n_components": [2, 3]}, scoring=["nmi", "topic_diversity"],
    ...     cv=WholeCorpus(),
    ... ).fit(texts, ["pets", "money"] * 10)
    >>> ParetoFrontDisplay.from_search(search).score_names
    ['nmi', 'topic_diversity']
    """

    scores: Floats
    on_front: NDArray[np.bool_]
    chosen: int
    score_names: list[str]

    @classmethod
    def from_search(
        cls, search: Any, *, scores: Sequence[str] | None = None, ax: Any = None
    ) -> Self:
        """Draw the front of a search's objectives, or of any scores that it recorded.

        Parameters
        ----------
        search : fitted search, or the path of its journal
            The search to draw. A journal can be read while its search is running.
        scores : list of str, default=None
            The names of two or more recorded scores. None means the objectives.
        ax : Matplotlib axes or list of axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : ParetoFrontDisplay
            The display, which has been drawn.
        """
        trials = Trials(search)
        asked = trials.objectives if scores is None else np.ravel(scores).tolist()
        names = list(dict.fromkeys(map(trials.name, asked)))
        if len(names) < 2:
            recorded = [trials.name(score) for score in trials.search.run_scores_]
            raise ValueError(
                f"A front needs two scores or more, not {names}. Name them as scores=; this "
                f"search recorded {recorded}, and watch= records more."
            )
        table = np.column_stack([trials.medians(name) for name in names])
        return cls(table, front(table), trials.chosen(), names).plot(ax)

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.score_names)), 2))

    def _layout(self) -> PanelGrid:
        n_panels = len(self._pairs)
        return PanelGrid() if n_panels == 1 else PanelGrid(4.4, 4.2, n_panels, 3)

    def _draw(self) -> None:
        for ax, (x, y) in zip(self.axes_, self._pairs, strict=True):
            tidy(ax, self.score_names[x], self.score_names[y], grid="both")
            self._draw_pair(ax, self.scores[:, [x, y]])
        legend_above(self.ax_, ncols=3)

    def _draw_pair(self, ax: "Axes", points: Floats) -> None:
        best, rest = points[self.on_front], points[~self.on_front]
        if len(self.score_names) == 2:  # with more scores, the front is a surface
            steps = best[best[:, 0].argsort()]
            ax.plot(*steps.T, drawstyle="steps-pre", color=BLUE, linewidth=1, alpha=0.5)
        ax.scatter(best[:, 0], best[:, 1], s=28, color=BLUE, zorder=3, label="on the front")
        ax.scatter(rest[:, 0], rest[:, 1], s=16, color="none", edgecolor=GREY, label="dominated")
        star: dict[str, Any] = {"marker": "*", "color": VERMILION, "edgecolor": "white"}
        x, y = points[self.chosen]
        ax.scatter(x, y, s=220, zorder=4, label="chosen", **star)
        ax.margins(0.08)
        ax.locator_params(nbins=6)
        if 0 < len(best) <= MOST_NUMBERED:
            number_points(ax, best, np.flatnonzero(self.on_front), avoid=points)
