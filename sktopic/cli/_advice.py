"""Printing the suggested edits and the tree of topics."""

from typing import TYPE_CHECKING

from sktopic.cli._terminal import show

if TYPE_CHECKING:
    import pandas as pd

    from sktopic.base._topics import Topics

FLAGS = {"duplicate": "--merge", "mixture": "--split", "junk": "--drop"}
N_WORDS, TREE_WIDTH = 8, 30


def option_for(kind: str, ids: list[int]) -> str:
    """Return the option that acts on a suggestion."""
    return f"{FLAGS[kind]} {','.join(map(str, ids))}"


def show_suggestions(topics: "Topics", suggestions: "pd.DataFrame") -> None:
    """Print each suggestion's option and reason, above its topics' words."""
    if suggestions.empty:
        show("No topic looks like a duplicate, a mixture or junk.")
    lines = _described(topics)
    for kind, ids, reason in suggestions[["kind", "topics", "reason"]].itertuples(False, None):
        show(f"{option_for(kind, ids)}  ({kind}) {reason}")
        show("\n".join(f"  {lines[topic]}" for topic in ids))


def show_tree(topics: "Topics", tree: "pd.DataFrame") -> None:
    """Print a dendrogram, with how many topics are left once a row has joined one above it."""
    from sktopic.plotting._tree import leaf_order

    n, order = len(topics), leaf_order(tree)
    rows = {topic: row for row, topic in enumerate(order)}
    depths = dict.fromkeys(order, 0)  # in characters from the labels
    grid, left_over = [[" "] * (TREE_WIDTH + 1) for _ in order], [""] * n
    scale = (TREE_WIDTH - 1) / (max(tree["distance"], default=0) or 1)
    for i, (left, right, distance) in enumerate(tree.iloc[:, :3].itertuples(False, None)):
        depth = depths[n + i] = 1 + round(distance * scale)
        top, bottom = rows[left], rows[right]
        for row in range(top, bottom):
            grid[row][depth] = "|" if grid[row][depth] == " " else "+"
        for child in left, right:
            start = depths[child] + (child >= n)
            grid[rows[child]][start : depth + 1] = "-" * (depth - start) + "+" * (depth >= start)
        rows[n + i], left_over[bottom] = top, str(n - 1 - i)
    show(f"{'--reduce':>8}")
    lines = _described(topics)
    for topic, cells, number in zip(order, grid, left_over, strict=True):
        show(f"{number:>8}  {''.join(reversed(cells))} {lines[topic]}")


def _described(topics: "Topics") -> list[str]:
    names, width = topics.given_names, len(str(len(topics) - 1))
    texts = (
        f"{names[k]} ({', '.join(words[: N_WORDS // 2])})" if k in names else ", ".join(words)
        for k, words in enumerate(topics.top_words(N_WORDS))
    )
    return [f"{k:>{width}}: {' '.join(text.split())}" for k, text in enumerate(texts)]
