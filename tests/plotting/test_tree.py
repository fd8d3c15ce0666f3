"""The dendrogram of topics."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import dendrogram, linkage

from sktopic import LDA
from sktopic.plotting import TopicTreeDisplay


@pytest.mark.parametrize("n", [5, 100])
def test_it_draws_scipys_dendrogram_with_labels_apart(n):
    joins = linkage(np.random.default_rng(0).random((n, 4)), "average")
    tree = pd.DataFrame(joins[:, :3], columns=["left", "right", "distance"])
    labels = [f"{topic}: name" for topic in range(n)]
    display = TopicTreeDisplay(tree.astype({"left": int, "right": int}), labels).plot()
    expected = dendrogram(joins, labels=labels, no_plot=True)
    texts = display.ax_.get_yticklabels()
    assert [text.get_text() for text in texts] == expected["ivl"]
    brackets = np.dstack([expected["dcoord"], (np.array(expected["icoord"]) - 5) / 10])
    assert_allclose(
        display.ax_.collections[0].get_segments(), brackets[brackets[:, 1, 0].argsort()]
    )
    display.figure_.draw_without_rendering()
    boxes = [text.get_window_extent() for text in texts]
    assert not any(box.overlaps(below) for box, below in pairwise(boxes))


def test_names_and_a_single_topic(lda, corpus):
    display = TopicTreeDisplay.from_estimator(lda.set_topic_names({1: "sport"}), corpus.counts)
    assert "1: sport" in [text.get_text() for text in display.ax_.get_yticklabels()]
    one = LDA(1, max_iter=2, random_state=0).fit(corpus.counts)
    assert TopicTreeDisplay.from_estimator(one, corpus.counts).tree.empty
