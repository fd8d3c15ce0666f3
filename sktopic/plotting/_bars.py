"""Bar charts of the topics of one document or one word."""

from dataclasses import KW_ONLY, dataclass
from difflib import get_close_matches
from typing import Any, Self

import numpy as np

from sktopic._utils.messages import check_count, name_some
from sktopic._utils.types import Floats
from sktopic.base._documents import tokenize
from sktopic.base._topics import Topics
from sktopic.inspection._reading import Reading
from sktopic.plotting._base import MOST_ROWS, Display, PanelGrid, check_size
from sktopic.plotting._style import BLUE, ROW_HEIGHT, list_along_y, numbers, shorten, tidy

TITLE_WIDTH = 56  # characters


@dataclass(eq=False, repr=False)
class TopicBars(Display):
    """The base class of the displays that draw a bar for each of the heaviest topics."""

    weights: Floats
    labels: list[str]
    title: str
    weight_name: str
    _: KW_ONLY
    top_n: int | None = 10

    @property
    def _shown(self) -> Any:
        top_n = None if self.top_n is None else check_count("top_n", self.top_n)
        return np.argsort(-np.abs(self.weights), kind="stable")[:top_n]

    def _layout(self) -> PanelGrid:
        check_size(len(self._shown), MOST_ROWS, "bars")
        return PanelGrid(7.2, 1.1 + ROW_HEIGHT * len(self._shown))

    def _draw(self) -> None:
        ax, shown = self.ax_, self._shown
        part = f" (top {len(shown)} of {len(self.weights)} topics)"
        tidy(ax, self.weight_name + part * (len(shown) < len(self.weights)), "", grid="x")
        weights = self.weights[shown]
        bars = ax.barh(range(len(shown)), weights, 0.75, color=BLUE)
        ax.bar_label(bars, numbers(weights), padding=3, fontsize="small")
        list_along_y(ax, [self.labels[topic] for topic in shown])
        ax.margins(x=0.18)
        ax.locator_params(axis="x", nbins=5)
        ax.set_title(shorten(self.title, TITLE_WIDTH), loc="left", fontsize="medium")


class DocumentTopicsDisplay(TopicBars):
    """A bar chart of one document's topic shares. Create it with `from_estimator`.

    Parameters
    ----------
    weights : ndarray of shape (n_all_topics,)
        The document's share of each topic (θ), in the order of the topic ids.
    labels : list of str
        A label for each topic: its id, followed by its name or its top words.
    title, weight_name : str
        The document's text, and the label of the x axis.
    top_n : int or None, default=10
        The number of bars to draw. None draws all topics.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.plotting import DocumentTopicsDisplay
    >>> model = SeededLDA(seed_words={"pets": ["cat"], "money": ["loans"]}, random_state=0)
    >>> model = model.fit(["The cat chased a dog.", "Banks raised loans."] * 10)
    >>> display = DocumentTopicsDisplay.from_estimator(model, "Banks and their loans")
    >>> display.labels[display.weights.argmax()]
    '1: money'
    """

    @classmethod
    def from_estimator(
        cls, estimator: Any, document: Any, *, top_n: int | None = 10, ax: Any = None
    ) -> Self:
        """Infer a document's topics, and draw them.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        document : str, or one row of what the estimator takes
            The document. A row may be ``corpus[3:4]``, ``counts[[3]]`` or ``[tokens]``.
        top_n : int or None, default=10
            The number of bars to draw. None draws all topics.
        ax : Matplotlib axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : DocumentTopicsDisplay
            The display, which has been drawn.
        """
        topics = Topics(estimator)
        reading = Reading.of_one(topics, document)
        text = "" if reading.texts is None else reading.texts[0]
        title = text if isinstance(text, str) else " ".join(text)
        if reading.lengths[0] == 0:
            title = f"(no known word) {title}"
        weight_name = "score" if topics.is_signed else "share of the document"
        return cls(reading.theta[0], topics.labels(), title, weight_name, top_n=top_n).plot(ax)


class WordTopicsDisplay(TopicBars):
    """A bar chart of one word's weight in each topic. Create it with `from_estimator`.

    Parameters
    ----------
    weights : ndarray of shape (n_all_topics,)
        The word's probability in each topic, or its loadings for LSI.
    labels : list of str
        A label for each topic: its id, followed by its name or its top words.
    title, weight_name : str
        The word as it is spelled in the model's vocabulary, and the label of the x axis.
    top_n : int or None, default=10
        The number of bars to draw. None draws all topics.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.plotting import WordTopicsDisplay
    >>> model = SeededLDA(seed_words={"pets": ["cat"], "money": ["loans"]}, random_state=0)
    >>> model = model.fit(["The cat chased a dog.", "Banks raised loans."] * 10)
    >>> display = WordTopicsDisplay.from_estimator(model, "Dog")
    >>> display.title, display.labels[display.weights.argmax()]
    ('dog', '0: pets')
    """

    @classmethod
    def from_estimator(
        cls, estimator: Any, word: str, *, top_n: int | None = 10, ax: Any = None
    ) -> Self:
        """Draw how probable a word is in each topic.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        word : str
            One of the model's words, or a form that its vectorizer turns into one.
        top_n : int or None, default=10
            The number of bars to draw. None draws all topics.
        ax : Matplotlib axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : WordTopicsDisplay
            The display, which has been drawn.
        """
        topics = Topics(estimator)
        column = _column_of(word, topics)
        weights, title = topics.weights[:, column].copy(), str(topics.words[column])
        weight_name = "loading" if topics.is_signed else "probability in the topic"
        return cls(weights, topics.labels(), title, weight_name, top_n=top_n).plot(ax)


def _column_of(word: str, topics: Topics) -> int:
    if not isinstance(word, str):
        raise TypeError(f"word must be one string, not {word!r}.")
    columns = {str(known): column for column, known in enumerate(topics.words)}
    if word in columns:
        return columns[word]
    vectorizer = topics.tokenizer[1]
    if vectorizer is not None and (read := " ".join(tokenize(vectorizer, [word])[0])) in columns:
        return columns[read]
    alike = get_close_matches(word.lower(), columns)
    raise ValueError(
        f"The model does not know {shorten(word)!r}: it may be a stop word, or too rare or too "
        f"common. Its {'nearest words are' if alike else 'words include'} "
        f"{name_some(alike or list(columns)[:3])}."
    )
