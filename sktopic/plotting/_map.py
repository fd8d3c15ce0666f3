"""A map of the topics."""

from dataclasses import dataclass
from math import ceil
from typing import Any, Self

import numpy as np

from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._map import topic_coordinates
from sktopic.inspection._reading import Reading
from sktopic.plotting._base import MOST_ROWS, Display, PanelGrid, check_size
from sktopic.plotting._labels import number_points
from sktopic.plotting._style import BLUE, PALE_BLUE, shorten

COVERED = 0.25  # the discs' total area, as a fraction of the map's
KEY_WIDTH, KEY_LINE = 2.4, 0.155  # inches for a column of the legend, and for a line of it
KEY_CHARACTERS = 36


@dataclass(eq=False, repr=False)
class TopicMapDisplay(Display):
    """A map on which similar topics lie close together, as discs whose areas show their shares.

    Create it with `from_estimator`. The Hellinger distances between the topics are projected onto
    a plane by multidimensional scaling, or by t-SNE if there are more than 12 topics. Distances on
    the map are therefore approximate, and its axes have no meaning.

    Parameters
    ----------
    coordinates : ndarray of shape (n_topics, 2)
        Each topic's position, between -1 and 1.
    shares : ndarray of shape (n_topics,)
        Each topic's share of the corpus.
    labels : list of str
        A label for each topic: its id, followed by its name or its top words.

    References
    ----------
    C. Sievert and K. Shirley, "LDAvis: a method for visualizing and interpreting topics", 2014.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.plotting import TopicMapDisplay
    >>> lda = LDA(3, random_state=0).fit(["The cat chased a dog.", "Banks raised loans."] * 10)
    >>> TopicMapDisplay.from_estimator(lda).coordinates.shape
    (3, 2)
    """

    coordinates: Floats
    shares: Floats
    labels: list[str]

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any = None, *, ax: Any = None) -> Self:
        """Draw a model's topics, numbered by their ids, with a legend.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        X : texts, token lists, table or count matrix, default=None
            The documents in which shares are measured. None means the training documents.
        ax : Matplotlib axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : TopicMapDisplay
            The display, which has been drawn.
        """
        topics = Topics(estimator)
        check_size(len(topics), MOST_ROWS, "topics")
        shares = topics.training_shares if X is None else Reading(topics, X).shares
        if shares is None:
            raise ValueError(
                f"{topics.model_name} does not keep its topics' shares. Pass the documents as X."
            )
        return cls(topic_coordinates(topics.weights), shares, topics.labels()).plot(ax)

    @property
    def _side(self) -> float:
        """The map's height in inches."""
        return max(4.2, 0.82 * len(self.labels) ** 0.5)

    @property
    def _n_key_columns(self) -> int:
        return ceil(len(self.labels) / int((self._side - 0.3) / KEY_LINE))

    def _layout(self) -> PanelGrid:
        return PanelGrid(self._side + KEY_WIDTH * self._n_key_columns, self._side)

    def _draw(self) -> None:
        from matplotlib.collections import PatchCollection
        from matplotlib.patches import Circle, Patch

        ax, largest_first = self.ax_, np.argsort(-self.shares, kind="stable")
        centres = self.coordinates[largest_first]
        radii = np.sqrt(self.shares[largest_first] * COVERED * 2**2 / np.pi)
        discs = [Circle(centre, radius) for centre, radius in zip(centres, radii, strict=True)]
        ax.add_collection(PatchCollection(discs, facecolor=PALE_BLUE, edgecolor=BLUE, alpha=0.6))
        reach = 1.05 * max(1, (np.abs(centres).max(axis=1) + radii).max())
        right = reach * (2 * self._layout().width / self._side - 1)  # room for the legend
        ax.set(xlim=(-reach, right), ylim=(-reach, reach), aspect="equal")
        ax.set_axis_off()
        number_points(ax, centres, largest_first, font_size=8 if len(centres) > 20 else 11)
        ax.legend(
            [Patch(visible=False)] * len(self.labels),
            [shorten(label, KEY_CHARACTERS) for label in self.labels],
            loc="center left",
            bbox_to_anchor=(reach, 0),
            bbox_transform=ax.transData,
            ncols=self._n_key_columns,
            fontsize=8,
            frameon=False,
            handlelength=0,
            handletextpad=0,
            labelspacing=0.3,
            columnspacing=1,
        )
