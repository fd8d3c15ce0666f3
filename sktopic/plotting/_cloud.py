"""Word clouds. The words are drawn as outlines, so they scale with the axes and never overlap."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sktopic._utils.types import Floats
from sktopic.inspection._words import Method
from sktopic.plotting._base import PanelGrid
from sktopic.plotting._labels import move_apart, spiral
from sktopic.plotting._style import BLUE, GREY
from sktopic.plotting._words import TopicChoice, WordPanels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path

SHAPE = np.array([1.5, 1])  # the ratio of a panel's width to its height
GAP = np.array([0.3, 0.14])  # between words, across and down, in font sizes
SMALLEST = 0.05  # the smallest font size that is drawn, as a fraction of the largest
N_COLOURED = 5


class WordCloudDisplay(WordPanels):
    """A word cloud of each topic's top words.

    Create it with `from_estimator`. A word's font size is proportional to the square root of its
    weight, and the heaviest word is in the centre. The same topic always gives the same cloud.

    Parameters
    ----------
    topics, titles, words, weights : list
        These are the same as in `TopWordsDisplay`.

    References
    ----------
    S. Terragni, PhD thesis, figure 6.5.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.plotting import WordCloudDisplay
    >>> lda = LDA(2, random_state=0).fit(["The cat chased a dog.", "Banks raised loans."] * 10)
    >>> WordCloudDisplay.from_estimator(lda.set_topic_names({1: "news"}), topics="news").titles
    ['1: news']
    """

    _title_width = 34

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        topics: TopicChoice = None,
        top_n: int = 30,
        method: Method = "probability",
        ax: Any = None,
    ) -> Self:
        """Draw a model's topics as clouds.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        topics : int, str or list, default=None
            The ids or names of the topics to draw, in order. None means all.
        top_n : int, default=30
            The number of words for each topic. Words with a negative loading, or with less than
            1/400 of the largest weight, are not drawn.
        method : {"probability", "relevance", "frex"}, default="probability"
            How the words are ranked; see `sktopic.inspection.rank_words`.
        ax : Matplotlib axes or list of axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : WordCloudDisplay
            The display, which has been drawn.
        """
        return cls._of(estimator, topics, top_n, method).plot(ax)

    def _layout(self) -> PanelGrid:
        is_roomy = len(self.topics) == 1 or self._n_words > 60
        width = 6 if is_roomy else 3
        return PanelGrid.wrap(width, 0.3 + width / SHAPE[0], len(self.topics), n_columns=3)

    def _draw_words(self, ax: "Axes", words: list[str], weights: Floats) -> None:
        from matplotlib import rcParams
        from matplotlib.font_manager import FontProperties
        from matplotlib.patches import PathPatch, Rectangle

        ax.add_artist(Rectangle((0, 0), 1, 1, transform=ax.transAxes, color=GREY, alpha=0.1, lw=0))
        scales = np.sqrt(weights.clip(0) / (weights.max() or 1))
        drawn = [i for i in np.argsort(-scales, kind="stable") if scales[i] >= SMALLEST]
        if not drawn:
            return
        fonts = {i: self._fonts.extend(FontProperties(), words[i]) for i in drawn}
        outlines = [_outline(words[i], fonts[i], scales[i]) for i in drawn]
        sizes = np.array([2 * np.max(outline.vertices, axis=0) for outline in outlines])
        sizes += 100 * scales[drawn, None] * GAP
        # A spiral that covers several times the words' area has a free place for each of them.
        offsets = spiral(4000) * SHAPE * np.sqrt(1.5 * sizes.prod(axis=1).sum())
        centres = move_apart(np.zeros_like(sizes), sizes, offsets)
        for rank, (i, outline, centre) in enumerate(zip(drawn, outlines, centres, strict=True)):
            outline.vertices += centre
            colour = BLUE if rank < N_COLOURED else rcParams["text.color"]
            ax.add_artist(PathPatch(outline, color=colour, linewidth=0, label=words[i]))
        low, high = (centres - sizes / 2).min(axis=0), (centres + sizes / 2).max(axis=0)
        reach = SHAPE * max(140, *(0.52 * (high - low) / SHAPE))  # so that a lone word is not huge
        xlim, ylim = ((low + high) / 2 + [-reach, reach]).T
        ax.set(xlim=xlim, ylim=ylim, aspect="equal")


def _outline(word: str, font: "FontProperties", scale: float) -> "Path":
    """Return a word's outline, centred on the origin, at a font size of 100 times `scale`."""
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    vertices, codes = map(np.asarray, text_to_path.get_text_path(font, word, ismath=False))
    is_point = codes != Path.CLOSEPOLY  # the vertex that closes a contour has no position
    if not is_point.any():
        return Path([(0, 0)])
    centre = (vertices[is_point].min(axis=0) + vertices[is_point].max(axis=0)) / 2
    return Path((vertices - centre) * scale * is_point[:, None], codes)
