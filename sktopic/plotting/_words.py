"""Bar charts of each topic's top words."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._words import Method, ranked_columns
from sktopic.plotting._base import MOST_ROWS, Display, PanelGrid, check_size
from sktopic.plotting._style import BLUE, ORANGE, numbers, shorten, two_lines

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TopicChoice = int | str | Iterable[int | str] | None
PANEL_WIDTH, BAR_HEIGHT = 2.2, 0.19  # inches
WORD_WIDTH = 21  # characters
MOST_WORDS = 20_000  # in all panels together


@dataclass(eq=False, repr=False)
class WordPanels(Display):
    """The base class of the displays that show each topic's words in a panel of its own."""

    topics: list[int]
    titles: list[str]
    words: list[list[str]]
    weights: list[Floats]

    _title_width: ClassVar[int] = 24  # characters

    @classmethod
    def _of(cls, estimator: Any, asked: TopicChoice, top_n: int, method: Method) -> Self:
        topics = Topics(estimator)
        if asked is None:
            asked = range(len(topics))
        elif isinstance(asked, str) or not isinstance(asked, Iterable):
            asked = [asked]
        ids = [topics.check_id(topic) for topic in asked]
        columns, names = ranked_columns(topics, top_n, method), topics.given_names
        return cls(
            ids,
            [f"{k}: {names[k]}" if k in names else f"Topic {k}" for k in ids],
            [topics.words[columns[k]].tolist() for k in ids],
            [topics.weights[k, columns[k]] for k in ids],
        )

    @property
    def _n_words(self) -> int:
        """The length of the longest word list. Raises if there are too many words to draw."""
        longest = max([1, *map(len, self.words)])
        check_size(longest, MOST_ROWS, "words in a panel")
        check_size(max(1, sum(map(len, self.words))), MOST_WORDS, "words")
        return longest

    @abstractmethod
    def _draw_words(self, ax: "Axes", words: list[str], weights: Floats) -> None:
        """Fill one panel."""

    def _draw(self) -> None:
        panels = zip(self.axes_, self.titles, self.words, self.weights, strict=True)
        for ax, title, words, weights in panels:
            ax.set_axis_off()
            ax.set_title(two_lines(title, self._title_width), size="medium", x=0, y=1, ha="left")
            if words:
                self._draw_words(ax, [shorten(word, WORD_WIDTH) for word in words], weights)
            else:
                ax.text(0, 0.95, "no words", transform=ax.transAxes, style="italic", va="top")


class TopWordsDisplay(WordPanels):
    """A bar chart of each topic's top words and their weights.

    Create it with `from_estimator`. Each panel has its own scale.

    Parameters
    ----------
    topics : list of int
        The id of each panel's topic.
    titles : list of str
        Each panel's title.
    words : list of list of str
        Each panel's words, in the order of their rank.
    weights : list of ndarray
        The words' probabilities in the topic, or their loadings for LSI.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.plotting import TopWordsDisplay
    >>> lda = LDA(2, random_state=0).fit(["A cat, a cat and a dog.", "Loans, loans, banks."] * 10)
    >>> sorted(TopWordsDisplay.from_estimator(lda, top_n=2).words)
    [['cat', 'dog'], ['loans', 'banks']]
    """

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        topics: TopicChoice = None,
        top_n: int = 10,
        method: Method = "probability",
        ax: Any = None,
    ) -> Self:
        """Draw a model's top words.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        topics : int, str or list, default=None
            The ids or names of the topics to draw, in order. None means all.
        top_n : int, default=10
            The number of words for each topic.
        method : {"probability", "relevance", "frex"}, default="probability"
            How the words are ranked; see `sktopic.inspection.rank_words`.
        ax : Matplotlib axes or list of axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : TopWordsDisplay
            The display, which has been drawn.
        """
        return cls._of(estimator, topics, top_n, method).plot(ax)

    def _layout(self) -> PanelGrid:
        return PanelGrid.wrap(PANEL_WIDTH, 0.45 + BAR_HEIGHT * self._n_words, len(self.topics))

    def _draw_words(self, ax: "Axes", words: list[str], weights: Floats) -> None:
        rows, lengths = np.arange(len(words)), np.abs(weights) / np.abs(weights).max()
        ax.set(xlim=(0, 1.4), ylim=(self._n_words, -0.5))
        ax.barh(rows, lengths, 0.86, color=np.where(weights < 0, ORANGE, BLUE), alpha=0.28)
        style: dict[str, Any] = {"va": "center_baseline", "in_layout": False}
        for row, (word, weight) in enumerate(zip(words, numbers(weights), strict=True)):
            ax.text(0.02, row, word, fontsize=9, **style)
            ax.text(1.29, row, weight, fontsize=7, alpha=0.7, ha="right", **style)
