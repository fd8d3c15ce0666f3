"""The convergence of a fit."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sktopic.base._topics import Topics
from sktopic.plotting._base import Display
from sktopic.plotting._style import count_along_x, legend_above, named, tidy

MOST_MARKED = 30  # the most records that are marked with dots


@dataclass(eq=False, repr=False)
class ConvergenceDisplay(Display):
    """A Gibbs sampler's log-likelihood, or a neural model's loss, in the course of a fit.

    Create it with `from_estimator`.

    Parameters
    ----------
    iterations : ndarray of shape (n_records,)
        The sweep or epoch of each record, counted from 1.
    curves : dict of str to ndarray of shape (n_records,)
        The values for the "training" documents, and for "validation" documents if there were any.
    iteration_name, value_name : str
        The labels of the x axis and the y axis.
    name : str, default=None
        The model's name in the legend.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.plotting import ConvergenceDisplay
    >>> lda = LDA(2, max_iter=30).fit(["The cat chased a dog.", "Banks raised loans."] * 10)
    >>> ConvergenceDisplay.from_estimator(lda).iterations.tolist()
    [10, 20, 30]
    """

    iterations: NDArray[np.int64]
    curves: dict[str, NDArray[np.float64]]
    iteration_name: str
    value_name: str
    _: KW_ONLY
    name: str | None = None

    @classmethod
    def from_estimator(cls, estimator: Any, *, name: str | None = None, ax: Any = None) -> Self:
        """Draw the trace that a model kept while it was fitted.

        Parameters
        ----------
        estimator : estimator
            A fitted Gibbs or neural model, or a Pipeline or search that holds one.
        name : str, default=None
            A name for the legend, which helps when several models share `ax`.
        ax : Matplotlib axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : ConvergenceDisplay
            The display, which has been drawn.
        """
        model = Topics(estimator).unedited.model
        if len(getattr(model, "log_likelihood_iter_", ())):
            sweeps, curves = model.log_likelihood_iter_, {"training": model.log_likelihood_}
            return cls(sweeps, curves, "sweep", "log-likelihood per token", name=name).plot(ax)
        if not hasattr(model, "loss_curve_"):
            raise ValueError(
                f"This {type(model).__name__} kept no trace of its fit; Gibbs and neural models "
                "do. If it has a max_iter, an n_iter_ below that means that it stopped early."
            )
        epochs, curves = np.arange(len(model.loss_curve_)) + 1, {"training": model.loss_curve_}
        if len(held_out := getattr(model, "validation_loss_curve_", ())):
            # The curve is shorter if validation began only at a warm start.
            curves["validation"] = np.append(np.full(len(epochs) - len(held_out), np.nan), held_out)
        return cls(epochs, curves, "epoch", "negative ELBO per document", name=name).plot(ax)

    def _draw(self) -> None:
        ax, marker = self.ax_, "." if len(self.iterations) <= MOST_MARKED else ""
        tidy(ax, self.iteration_name, self.value_name)
        for documents, values in self.curves.items():
            ax.plot(self.iterations, values, marker=marker, label=named(documents, self.name))
        count_along_x(ax)
        if len(ax.lines) > 1 or self.name is not None:
            legend_above(ax)
