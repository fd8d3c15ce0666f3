"""The tree in which topics join."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from sktopic.base._topics import Topics
from sktopic.inspection._tree import topic_tree
from sktopic.plotting._base import MOST_ROWS, Display, PanelGrid, check_size
from sktopic.plotting._style import BLUE, INK, ROW_HEIGHT, list_along_y, tidy

if TYPE_CHECKING:
    import pandas as pd

N_WORDS = 4
TALL = 30  # topics, from which the scale is repeated at the top


@dataclass(eq=False, repr=False)
class TopicTreeDisplay(Display):
    """A dendrogram, in which the topics that are most alike join nearest to their labels.

    Create it with `from_estimator`. The number at a join is how many topics are left after it, as
    `sktopic.editing.reduce_topics` takes it.

    Parameters
    ----------
    tree : pandas.DataFrame
        The table of `sktopic.inspection.topic_tree`.
    labels : list of str
        A label for each topic: its id, followed by its name or its top words.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.plotting import TopicTreeDisplay
    >>> texts = ["My pet cat purrs.", "Banks raised loans.", "My pet dog barks."] * 10
    >>> seeds = {"cats": ["cat"], "money": ["loans"], "dogs": ["dog"]}
    >>> model = SeededLDA(seed_words=seeds, random_state=0).fit(texts)
    >>> TopicTreeDisplay.from_estimator(model, texts).tree["topics"][0]
    [0, 2]
    """

    tree: "pd.DataFrame"
    labels: list[str]

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, *, ax: Any = None) -> Self:
        """Draw the tree of a model's topics.

        Parameters
        ----------
        estimator : estimator
            A fitted topic model, Pipeline or search.
        X : texts, token lists, table or count matrix
            The documents by which topics are compared, usually those of training.
        ax : Matplotlib axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : TopicTreeDisplay
            The display, which has been drawn.
        """
        topics = Topics(estimator)
        check_size(len(topics), MOST_ROWS, "topics")
        return cls(topic_tree(estimator, X), topics.labels(N_WORDS)).plot(ax)

    def _layout(self) -> PanelGrid:
        return PanelGrid(8.5, max(2.2, 0.8 + ROW_HEIGHT * len(self.labels)))

    def _draw(self) -> None:
        from matplotlib.collections import LineCollection
        from matplotlib.patheffects import withStroke

        ax, n, order = self.ax_, len(self.labels), leaf_order(self.tree)
        places: dict[int, tuple[float, float]] = {topic: (0, y) for y, topic in enumerate(order)}
        brackets = []
        for i, (left, right, x) in enumerate(self.tree.iloc[:, :3].itertuples(False, None)):
            top, bottom = places[left], places[right]
            brackets.append([top, (x, top[1]), (x, bottom[1]), bottom])
            places[n + i] = x, (top[1] + bottom[1]) / 2
            ax.annotate(
                str(n - 1 - i),
                places[n + i],
                xytext=(-2, 0),
                textcoords="offset points",
                ha="right",
                va="center_baseline",
                fontsize="x-small",
                color=INK,
                path_effects=[withStroke(linewidth=2, foreground=ax.get_facecolor())],
            )
        tidy(ax, "distance (at each join: the number of topics left)", "", grid="x")
        ax.add_collection(LineCollection(brackets, colors=BLUE, linewidths=1.2))
        ax.set_xlim(0, 1.03 * (max(self.tree["distance"], default=0) or 1))
        ax.spines["left"].set_visible(False)
        ax.tick_params(axis="x", labeltop=n >= TALL)
        list_along_y(ax, [self.labels[topic] for topic in order])


def leaf_order(tree: "pd.DataFrame") -> list[int]:
    """Return the topics' ids in an order in which no branches cross."""
    groups = {topic: [topic] for topic in range(len(tree) + 1)}
    for node, pair in enumerate(zip(tree["left"], tree["right"], strict=True), len(groups)):
        groups[node] = groups.pop(pair[0]) + groups.pop(pair[1])
    return groups.popitem()[1]
