"""The displays of a topic's wording."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sktopic import LDA
from sktopic.inspection import words_by_group
from sktopic.plotting import WordContrastDisplay, WordTrendsDisplay

TEXTS = ["Send a letter."] * 20 + ["Send a letter or an email."] * 20 + ["Send an email."] * 20
ERAS = np.repeat(["old", "between", "new"], 20)


@pytest.fixture(scope="module")
def model():
    return LDA(1, vocabulary=["send", "letter", "email"], max_iter=2).fit(TEXTS)


def test_a_word_lies_on_the_side_of_its_group(model):
    words = words_by_group(model, TEXTS, ERAS, groups=["old", "new"])
    ax = WordContrastDisplay.from_table(words, model).ax_
    assert [label.get_text() for label in ax.get_yticklabels()] == ["letter", "email"]
    assert [text.get_text() for text in ax.texts] == ["← old", "new →"]
    assert_allclose(ax.collections[1].get_offsets()[:, 0], words["estimate"] * [-1, 1] / np.log(2))


def test_more_groups_are_drawn_one_against_the_rest(model):
    words = words_by_group(model, TEXTS, ERAS)
    with pytest.raises(ValueError, match="Name two with groups="):
        WordContrastDisplay.from_table(words[words["group"] != "between"])
    display = WordContrastDisplay.from_table(words[words["group"] == "new"])
    assert display.groups == ["the others", "new"]


def test_the_points_are_the_observed_rates(model):
    dates = pd.to_datetime(["1999-03-01", "2004-12-31", "2010-07-04"]).repeat(20)
    display = WordTrendsDisplay.from_estimator(model, TEXTS, dates, words=["email"], topics=0)
    (line,) = display.ax_.lines
    assert_allclose(line.get_ydata(), [0, 1000 / 3, 500])
    assert display.rates["time"].dt.round("min").tolist() == dates.unique().tolist()


def test_each_display_refuses_the_others_input(model):
    with pytest.raises(ValueError, match="use WordContrastDisplay"):
        WordTrendsDisplay.from_estimator(model, TEXTS, ERAS)
    with pytest.raises(ValueError, match="use WordTrendsDisplay"):
        WordContrastDisplay.from_table(words_by_group(model, TEXTS, range(60)))
    with pytest.raises(ValueError, match="hardly ever have 'fax'"):
        WordTrendsDisplay.from_estimator(model, TEXTS, range(60), words=["fax"])
