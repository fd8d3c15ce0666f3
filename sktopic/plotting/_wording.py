"""How a topic is worded: by two groups, and over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from sktopic._utils.messages import check_count, name_some
from sktopic.base._topics import Topics
from sktopic.inspection._wording import Wording
from sktopic.plotting._base import MOST_ROWS, Display, PanelGrid, check_size
from sktopic.plotting._style import (
    BLUE,
    GREY,
    MOST_SERIES,
    ROW_HEIGHT,
    VERMILION,
    list_along_y,
    shorten,
    tidy,
    two_lines,
)
from sktopic.plotting._words import WORD_WIDTH, TopicChoice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REQUIRED = ["topic", "name", "group", "word", "other_rate", "estimate", "low", "high", "p_adjusted"]
SIGNIFICANT = 0.05


@dataclass(eq=False, repr=False)
class WordContrastDisplay(Display):
    """The words in which two groups differ, topic by topic. Create it with `from_table`.

    A word lies on the side of the group that uses it more, at the ratio of the two groups' rates.
    The line is its interval. A dot is hollow if the adjusted p-value is above 0.05.

    Parameters
    ----------
    words : pandas.DataFrame
        The rows that are drawn.
    labels : dict of int to str
        A label for each topic: its id, followed by its name or its top words.
    groups : list
        The group on the left, and the one on the right.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.inspection import words_by_group
    >>> from sktopic.plotting import WordContrastDisplay
    >>> texts = ["Taxes fund schools.", "Taxes burden firms.", "Cats chase dogs."] * 20
    >>> lda = LDA(1).fit(texts)
    >>> words = words_by_group(lda, texts, ["left", "right", "right"] * 20)
    >>> WordContrastDisplay.from_table(words, lda).groups
    ['left', 'right']
    """

    words: pd.DataFrame
    labels: dict[int, str]
    groups: list[Any]

    @classmethod
    def from_table(cls, words: pd.DataFrame, estimator: Any = None, *, ax: Any = None) -> Self:
        """Draw what `sktopic.inspection.words_by_group` returned, or any of its rows.

        Parameters
        ----------
        words : pandas.DataFrame
            The words of two groups. The rows of just one are drawn against all other documents.
        estimator : estimator, default=None
            The model. With it, a topic that has no name is labelled by its top words.
        ax : Matplotlib axes or list of axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : WordContrastDisplay
            The display, which has been drawn.
        """
        if not isinstance(words, pd.DataFrame) or not set(REQUIRED) <= set(words.columns):
            raise ValueError(
                f"words must be a table of groups from words_by_group, with {name_some(REQUIRED)}. "
                "For a trend, use WordTrendsDisplay."
            )
        words = words[words["estimate"] > 0]
        if words.empty:
            raise ValueError("words has no word that a group uses more. Select other rows.")
        present, compared = words["group"].unique().tolist(), words.attrs.get("groups", [])
        if len(compared) == 2 and set(present) <= set(compared):
            groups = list(compared)
        elif len(present) == 1 or (len(present) == 2 and not compared):
            groups = ["the others", *present][-2:]
        else:
            raise ValueError(
                f"The plot contrasts two groups, but the table compares each of "
                f"{name_some(compared or present)} with the rest. Name two with groups= in "
                "words_by_group, or select the rows of one."
            )
        names = dict(zip(words["topic"], words["name"], strict=True))
        if estimator is None:
            return cls(words, {k: f"{k}: {name}" for k, name in names.items()}, groups).plot(ax)
        labels = (topics := Topics(estimator)).labels()
        return cls(words, {k: labels[topics.check_id(k)] for k in names}, groups).plot(ax)

    def _layout(self) -> PanelGrid:
        check_size(n_words := self.words["topic"].value_counts().max(), MOST_ROWS, "words")
        return PanelGrid.wrap(4, 1.4 + 0.8 * ROW_HEIGHT * n_words, len(self.labels), n_columns=4)

    def _draw(self) -> None:
        for ax, (topic, label) in zip(self.axes_, self.labels.items(), strict=True):
            ax.set_title(shorten(label, 34), fontsize="medium", pad=16)
            self._draw_topic(ax, self.words[self.words["topic"] == topic])

    def _draw_topic(self, ax: "Axes", rows: pd.DataFrame) -> None:
        from matplotlib.ticker import FuncFormatter, MaxNLocator

        sides = np.where(rows["group"] == self.groups[0], -1, 1)
        logs = rows[["estimate", "low", "high"]].to_numpy().T * sides / np.log(2)
        order = np.argsort(logs[0], kind="stable")
        rows, (estimates, lows, highs) = rows.iloc[order], logs[:, order]
        colors, places = np.where(estimates < 0, BLUE, VERMILION), np.arange(len(rows))
        faces = np.where(rows["p_adjusted"] <= SIGNIFICANT, colors, "white")
        tidy(ax, "times as often (hollow: may be chance)", "", grid="both")
        ax.axvline(0, color=GREY, linewidth=1)
        ax.hlines(places, lows, highs, color=colors, linewidth=1)
        ax.scatter(estimates, places, 22, facecolor=faces, edgecolor=colors, zorder=3)
        list_along_y(ax, [shorten(word, WORD_WIDTH) for word in rows["word"]])
        reach = max(1.1, min(1.05 * np.abs(logs).max(), np.abs(estimates).max() + 1.5))
        ax.set_xlim(-reach, reach)
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, symmetric=True))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{2 ** abs(x):,.0f}"))
        ax.xaxis.label.set_fontsize("small")
        ax.tick_params(axis="x", labelsize="small")
        left, right = (shorten(group, 18) for group in self.groups)
        style: dict[str, Any] = {"transform": ax.transAxes, "size": "small", "va": "bottom"}
        ax.text(0.48, 1.005, f"← {left}", color=BLUE, ha="right", **style)
        ax.text(0.52, 1.005, f"{right} →", color=VERMILION, **style)


@dataclass(eq=False, repr=False)
class WordTrendsDisplay(Display):
    """The words of a topic that rise and fall over time. Create it with `from_estimator`.

    Each topic has a panel of rising and one of falling words. The points are the observed rates
    in up to twelve periods. They are hollow if the trend's adjusted p-value is above 0.05.

    Parameters
    ----------
    rates : pandas.DataFrame
        A row for each point, with ``topic``, ``group`` ("rising" or "falling"), ``word``,
        ``time``, ``rate`` and ``p_adjusted``.
    labels : dict of int to str
        A label for each topic: its id, followed by its name or its top words.
    time_name : str
        The label of the horizontal axis.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.plotting import WordTrendsDisplay
    >>> texts = ["Send a letter."] * 20 + ["Send an email."] * 20
    >>> display = WordTrendsDisplay.from_estimator(LDA(1).fit(texts), texts, range(1980, 2020))
    >>> display.rates.groupby("group")["word"].first().to_dict()
    {'falling': 'letter', 'rising': 'email'}
    """

    rates: pd.DataFrame
    labels: dict[int, str]
    time_name: str

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        by: Any,
        *,
        topics: TopicChoice = None,
        top_n: int = 4,
        words: Iterable[str] | None = None,
        cluster: Any = None,
        ax: Any = None,
    ) -> Self:
        """Draw the words whose trends `sktopic.inspection.words_by_group` finds clearest.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        X : texts, token lists, table or count matrix
            The documents.
        by : str or array of shape (n_documents,)
            A column of `X` with dates or numbers, or one of those for each document.
        topics : int, str or list, default=None
            The ids or names of the topics to draw, in order. None means all.
        top_n : int, default=4
            The number of rising words, and of falling ones, for each topic; at most 6.
        words : list of str, default=None
            Draw these words instead, in the topics that have them.
        cluster : str or array of shape (n_documents,), default=None
            The independent units, as in `words_by_group`.
        ax : Matplotlib axes or list of axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : WordTrendsDisplay
            The display, which has been drawn.
        """
        check_count("top_n", top_n, most=MOST_SERIES)
        wording = Wording(estimator, X, by, cluster=cluster)
        if wording.grouping.labels is not None:
            raise ValueError(
                f"{wording.grouping.name!r} gives groups, and a trend needs three or more dates "
                "or numbers. For groups, use WordContrastDisplay."
            )
        view = wording.reading.topics
        if topics is None:
            topics = range(len(view))
        elif isinstance(topics, str) or not isinstance(topics, Iterable):
            topics = [topics]
        ids = list(dict.fromkeys(map(view.check_id, topics)))
        table = wording.table(top_n if words is None else None)
        table = table.iloc[
            np.concatenate([np.flatnonzero(table["topic"] == k) for k in ids or [-1]])
        ]
        if words is not None:
            words = [words] if isinstance(words, str) else list(words)
            check_count("The number of words", len(words), most=MOST_SERIES)
            if absent := [word for word in words if word not in set(table["word"])]:
                raise ValueError(f"These topics hardly ever have {name_some(absent)}.")
            table = table[table["word"].isin(words)]
        return cls._of(wording, table).plot(ax)

    @classmethod
    def _of(cls, wording: Wording, table: pd.DataFrame) -> Self:
        check_size(len(table), MOST_ROWS * MOST_SERIES, "words")
        labels = wording.reading.topics.labels()
        drawn = {k: labels[k] for k in table["topic"]}
        return cls(wording.rates_over_time(table), drawn, wording.grouping.name)

    @property
    def _panels(self) -> list[Any]:
        return list(self.rates.groupby(["topic", "group"], sort=False))

    def _layout(self) -> PanelGrid:
        n_panels = len(self._panels)
        n_columns = min(n_panels, 2 if n_panels <= 8 else 4 if n_panels <= 60 else 8)
        return PanelGrid(5, 2.6, n_panels, n_columns)

    def _draw(self) -> None:
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        for ax, ((topic, direction), rows) in zip(self.axes_, self._panels, strict=True):
            tidy(ax, shorten(self.time_name), "per 1,000 words of the topic")
            ax.set_title(two_lines(self.labels[topic], 40), fontsize="medium")
            for word, curve in rows.groupby("word", sort=False):
                style: dict[str, Any] = {"marker": "o", "markersize": 3.5, "linewidth": 1.3}
                if curve["p_adjusted"].iloc[0] > SIGNIFICANT:
                    style["markerfacecolor"] = "white"
                # A legend leaves out a label that starts with "_".
                label = f" {shorten(word, WORD_WIDTH)}"
                ax.plot(curve["time"], 1000 * curve["rate"], label=label, **style)
            ax.set_ylim(bottom=0)
            ax.tick_params(labelsize="small")
            for axis in ax.xaxis, ax.yaxis:
                axis.label.set_fontsize("small")
            if isinstance(ax.xaxis.get_major_locator(), AutoDateLocator):
                locator = AutoDateLocator(minticks=2, maxticks=6)
                ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
            else:
                ax.locator_params(axis="x", nbins=5)
            place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
            ax.legend(title=direction, alignment="left", fontsize="small", frameon=False, **place)
