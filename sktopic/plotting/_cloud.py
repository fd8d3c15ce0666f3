"""Word clouds. The wordcloud package finds the places, and the words are drawn as outlines.

Outlines stay sharp at any size, and each word can have a font of its own.
"""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sktopic._extras import import_extra
from sktopic._types import Floats
from sktopic.inspection._words import Method
from sktopic.plotting._base import Layout
from sktopic.plotting._style import BLUE, GREY, INK
from sktopic.plotting._words import TopicChoice, WordPanels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.transforms import Bbox

WIDTH, HEIGHT, GAP = 330, 220, 8  # of the grid on which places are found
LARGEST, SMALLEST = 80, 4  # font sizes on that grid
FILLED = 0.36  # the part of it that the words' boxes cover
N_STRESSED = 5  # words drawn in colour


class WordCloudDisplay(WordPanels):
    """A cloud of each topic's best words. Make it by `from_estimator`.

    A word's font size goes by the square root of its weight, unless room runs out. The same
    topic always gives the same cloud.

    Parameters
    ----------
    topics, titles, words, weights : list
        As for `TopWordsDisplay`.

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
            How many words for each topic, at most: one that is too light to be seen or finds no
            room is left out, as is one with a negative loading.
        method : {"probability", "relevance", "frex"}, default="probability"
            How to choose them; see `sktopic.inspection.rank_words`.
        ax : Matplotlib axes or list of axes, default=None
            As in `plot`.

        Returns
        -------
        display : WordCloudDisplay
            Already drawn.
        """
        return cls._of(estimator, topics, top_n, method).plot(ax)

    def _layout(self) -> Layout:
        import_extra("wordcloud", "plot")
        is_roomy = len(self.topics) == 1 or self._n_words > 60
        width = 6 if is_roomy else 3
        return Layout.grid(width, 0.3 + width * HEIGHT / WIDTH, len(self.topics), n_columns=3)

    def _draw_words(self, ax: "Axes", words: list[str], weights: Floats) -> None:
        from matplotlib import rcParams
        from matplotlib.font_manager import FontProperties
        from matplotlib.patches import PathPatch, Rectangle

        weighed = zip(words, weights, strict=True)
        sizes = {word: (w / weights.max()) ** 0.5 for word, w in weighed if word and w > 0}
        usual = FontProperties()
        boxes = _boxes(sizes, self._fonts.best_file("".join(words), usual))
        ax.add_artist(Rectangle((0, 0), 1, 1, transform=ax.transAxes, color=GREY, alpha=0.1, lw=0))
        for rank, (word, box) in enumerate(boxes.items()):
            outline = _outline(word, self._fonts.choose(word, usual), box)
            colour = BLUE if rank < N_STRESSED else rcParams["text.color"]
            ax.add_artist(PathPatch(outline, color=colour, linewidth=0, label=word))
        ax.set(xlim=(-GAP, WIDTH + GAP), ylim=(HEIGHT + GAP, -GAP), aspect="equal")


def _boxes(sizes: dict[str, float], font_path: str) -> dict[str, "Bbox"]:
    """Find a place for each word at its relative size, as large as the grid has room for."""
    from matplotlib.transforms import Bbox
    from PIL import ImageFont
    from wordcloud import WordCloud

    if not sizes:
        return {}
    font = ImageFont.truetype(font_path, LARGEST)
    corners = {word: np.reshape(font.getbbox(word), (2, 2)) for word in sizes}
    extents = {word: (high - low) / LARGEST for word, (low, high) in corners.items()}
    widths, heights = np.array([extents[word] * size for word, size in sizes.items()]).T + 1e-3
    fitting = (FILLED * WIDTH * HEIGHT / (widths @ heights)) ** 0.5
    largest = int(min(LARGEST, fitting, 0.8 * WIDTH / widths.max()))
    cloud = WordCloud(
        font_path,
        WIDTH,
        HEIGHT,
        margin=min(GAP, largest // 4),
        prefer_horizontal=1,
        relative_scaling=1,
        max_words=len(sizes),
        max_font_size=max(largest, SMALLEST),
        min_font_size=SMALLEST,
        color_func=lambda *word, **place: INK,
        random_state=0,
    ).generate_from_frequencies({f" {word} ": size for word, size in sizes.items()})
    boxes, space = {}, font.getlength(" ") / LARGEST
    for (spaced, size), given, (top, left), *_ in cloud.layout_:
        word = spaced[1:-1]  # the spaces keep neighbours from running together
        font_size = min(given, largest * size)  # each given size is rounded, and they drift up
        boxes[word] = Bbox.from_bounds(left + space * given, top, *extents[word] * font_size)
    return boxes


def _outline(word: str, font: "FontProperties", box: "Bbox") -> "Path":
    """Return the shape of a word, as large as fits in a box whose y runs downwards."""
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    vertices, codes = map(np.asarray, text_to_path.get_text_path(font, word, ismath=False))
    inked = vertices[codes != Path.CLOSEPOLY]
    if not len(inked):
        return Path([box.min])
    low, high = inked.min(axis=0), inked.max(axis=0)
    scale = (box.size / np.maximum(high - low, 1)).min()
    centre = box.get_points().mean(axis=0)
    return Path((vertices - (low + high) / 2) * [scale, -scale] + centre, codes)
