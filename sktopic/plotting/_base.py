"""The base class of the displays, which prepares their axes and chooses their fonts."""

from abc import ABC, abstractmethod
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.extras import import_extra
from sktopic.plotting._fonts import FontFallback

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Text

MOST_PANELS, MOST_ROWS = 300, 1000  # beyond these, a figure is too large to be drawn or read


class PanelGrid(NamedTuple):
    """The number and arrangement of a display's panels, and the size of each in inches."""

    width: float = 6.4
    height: float = 4.2
    n_panels: int = 1
    n_columns: int = 1

    @classmethod
    def wrap(cls, width: float, height: float, n_panels: int, n_columns: int = 5) -> "PanelGrid":
        """Lay panels out in rows of `n_columns`, or in a square if there are many."""
        return cls(width, height, n_panels, min(n_panels, max(n_columns, ceil(n_panels**0.5))))

    @property
    def n_rows(self) -> int:
        """The number of rows of panels."""
        return ceil(self.n_panels / self.n_columns)


class Display(ABC):
    """A plot that keeps the values it shows as attributes."""

    figure_: "Figure"
    ax_: "Axes"
    axes_: list["Axes"]

    def _layout(self) -> PanelGrid:
        """Say how many panels there are, and how large they are in a new figure."""
        return PanelGrid()

    @abstractmethod
    def _draw(self) -> None:
        """Draw on `axes_`."""

    def plot(self, ax: Any = None) -> Self:
        """Draw the display, and set `figure_`, `axes_` (all panels) and `ax_` (the first).

        Parameters
        ----------
        ax : Matplotlib axes or list of axes, default=None
            Give one axes for each panel, or a single subplot to be divided among the panels.
            None creates a new figure whose size suits the content.

        Returns
        -------
        self : object
            The display.
        """
        import_extra("matplotlib", "plot")
        layout = self._layout()
        check_size(layout.n_panels, MOST_PANELS, "panels")
        self.axes_ = _new_panels(layout) if ax is None else _given_panels(layout, ax)
        self.ax_ = self.axes_[0]
        self.figure_ = self.ax_.figure.figure  # the whole figure, if ax is in a subfigure
        self._fonts = FontFallback()
        earlier = {text: text.get_text() for panel in self.axes_ for text in _user_texts(panel)}
        self._draw()
        # Users' words are drawn literally, so that a "$" does not start a formula.
        for panel in self.axes_:
            for text in _user_texts(panel):
                if text.get_text() != earlier.get(text):
                    font = self._fonts.extend(text.get_fontproperties(), text.get_text())
                    text.set(fontproperties=font, parse_math=False, usetex=False)
        self._fonts.warn_of_missing()
        del self._fonts
        return self


def check_size(n: int, most: int, what: str) -> None:
    """Refuse a figure that would be empty, or too large to draw."""
    if not 0 < n <= most:
        raise ValueError(
            f"This figure would have {n:,} {what}, but can have from 1 to {most:,}. "
            "Choose which topics, or rows of the table, to draw."
        )


def _new_panels(layout: PanelGrid) -> list["Axes"]:
    from matplotlib import pyplot

    size = layout.width * layout.n_columns, layout.height * layout.n_rows
    figure = pyplot.figure(figsize=size, layout="constrained")
    grid = figure.add_gridspec(layout.n_rows, layout.n_columns)
    return [figure.add_subplot(grid[i]) for i in range(layout.n_panels)]


def _given_panels(layout: PanelGrid, ax: Any) -> list["Axes"]:
    from matplotlib.axes import Axes

    given: NDArray[Any] = np.ravel(np.array(ax, dtype=object))
    if not all(isinstance(panel, Axes) for panel in given):
        raise TypeError(f"ax must be Matplotlib axes, or a list of them, not {ax!r}.")
    if len(given) == layout.n_panels:
        return given.tolist()
    if len(given) != 1 or (place := given[0].get_subplotspec()) is None:
        raise ValueError(
            f"This display has {layout.n_panels} panel(s), but ax has {len(given)}. Give axes for "
            "each panel, or one subplot for them to share."
        )
    given[0].set_axis_off()
    grid = place.subgridspec(layout.n_rows, layout.n_columns)
    return [given[0].figure.add_subplot(grid[i]) for i in range(layout.n_panels)]


def _user_texts(ax: "Axes") -> list["Text"]:
    """Return the texts that may hold users' words, which are all but the numeric tick labels."""
    from matplotlib.text import Text
    from matplotlib.ticker import FixedLocator

    texts = [child for child in ax.get_children() if isinstance(child, Text)]
    for axis in ax.xaxis, ax.yaxis:
        texts.append(axis.label)
        if isinstance(axis.get_major_locator(), FixedLocator):
            texts += axis.get_majorticklabels()
    if legend := ax.get_legend():
        texts += [legend.get_title(), *legend.get_texts()]
    return texts
