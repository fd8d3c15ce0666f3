"""How well one corpus's best parameters do on another."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sktopic.plotting._base import Display, PanelGrid, check_size
from sktopic.plotting._style import INK, PALE_GREY, list_along_y, numbers, shorten

MOST_CORPORA = 200
MOST_WRITTEN = 20  # with more corpora than this, the cells show no numbers


@dataclass(eq=False, repr=False)
class TransferDisplay(Display):
    """A heat map of the table from `transfer_matrix`. Create it with `from_table`.

    Parameters
    ----------
    matrix : pandas.DataFrame
        The scores, with target corpora in rows and source corpora in columns. Failed fits are NaN.

    References
    ----------
    S. Terragni, PhD thesis, figure 7.5.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic.plotting import TransferDisplay
    >>> matrix = pd.DataFrame([[1.0, 0.2], [0.7, 1.0]], ["news", "posts"], ["news", "posts"])
    >>> TransferDisplay.from_table(matrix).ax_.get_ylabel()
    'tried on'
    """

    matrix: pd.DataFrame

    @classmethod
    def from_table(cls, matrix: pd.DataFrame, *, ax: Any = None) -> Self:
        """Draw what `sktopic.model_selection.transfer_matrix` returned.

        Parameters
        ----------
        matrix : pandas.DataFrame
            The table of scores, which may be normalised or not.
        ax : Matplotlib axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : TransferDisplay
            The display, which has been drawn.
        """
        try:
            matrix = pd.DataFrame(matrix).astype(float)
        except (TypeError, ValueError):
            raise ValueError("matrix must be a table of numbers, from transfer_matrix.") from None
        if not np.isfinite(matrix.to_numpy()).any():
            raise ValueError("The matrix holds no score. Check that its corpora can be fitted.")
        return cls(matrix).plot(ax)

    def _layout(self) -> PanelGrid:
        n_targets, n_sources = self.matrix.shape
        check_size(side := max(n_targets, n_sources), MOST_CORPORA, "corpora")
        cell = 0.6 if side <= MOST_WRITTEN else 0.2
        return PanelGrid(3.4 + cell * n_sources, 2 + 0.8 * cell * n_targets)

    def _draw(self) -> None:
        from matplotlib import colormaps

        ax, values = self.ax_, self.matrix.to_numpy(dtype=float)
        colours = colormaps["cividis"].with_extremes(bad=PALE_GREY)  # rises evenly in lightness
        image = ax.imshow(values, cmap=colours, aspect="auto", interpolation="nearest")
        ax.figure.colorbar(image, ax=ax, label="score")
        ax.set(xlabel="tuned on", ylabel="tried on", frame_on=False)
        ax.grid(False)
        list_along_y(ax, self.matrix.index.tolist())
        sources = [shorten(source) for source in self.matrix.columns]
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(len(sources)), sources, fontsize="small", **slant)
        ax.tick_params(length=0)
        if max(values.shape) > MOST_WRITTEN:
            return
        middle = np.mean(image.get_clim())
        cells = zip(np.ndenumerate(values), numbers(values, least_decimals=2), strict=True)
        for ((row, column), value), written in cells:
            is_known = np.isfinite(value)
            text = written if is_known else "failed"
            colour = "white" if is_known and value < middle else INK
            ax.text(column, row, text, color=colour, fontsize="small", ha="center", va="center")
