"""The display of covariate effects draws the table as it is."""

import numpy as np
import pandas as pd
import pytest

from sktopic.inspection import covariate_effects
from sktopic.plotting import CovariateEffectsDisplay

DATES = pd.date_range("2020-01-01", periods=90)


@pytest.fixture
def effects(lda, corpus):
    covariates = {"side": np.where(corpus.labels == 1, "_left", "right"), "date": DATES}
    lda.set_topic_names({0: "sport"})
    return lambda formula, at=None: covariate_effects(
        lda, corpus.counts, formula, covariates=covariates, at=at
    )


def test_each_coefficient_is_on_its_topics_row(effects, lda):
    table = effects("side + date")
    display = CovariateEffectsDisplay.from_table(table, lda)
    labels = [text.get_text() for text in display.ax_.get_yticklabels()]
    assert {"0: sport", f"1: {', '.join(lda.top_words(3)[1])}"} < set(labels)
    assert [ax.get_title() for ax in display.axes_] == ["side[T.right]", "date"]
    for ax in display.axes_:
        rows = table[table["term"] == ax.get_title()]
        intervals, dots = ax.collections
        ends, (estimates, places) = np.array(intervals.get_segments()), dots.get_offsets().T
        assert [int(labels[int(place)][0]) for place in places] == rows["topic"].tolist()
        assert estimates.tolist() == rows["estimate"].tolist()
        assert ends[..., 0].tolist() == rows[["low", "high"]].to_numpy().tolist()
        is_hollow = (dots.get_facecolors() == 1).all(axis=1)
        assert is_hollow.tolist() == (rows["p_value"] > 0.05).tolist()


def test_expected_shares_make_a_curve_for_each_group(effects):
    at = {"side": ["_left", "right"] * 3, "date": DATES[[60, 60, 0, 0, 30, 30]]}
    table = effects("side + date", at)
    table = table[table["topic"] != 1]
    display = CovariateEffectsDisplay.from_table(table)
    assert [ax.get_title() for ax in display.axes_] == ["0: sport", "2: lda2"]
    assert [t.get_text().strip() for t in display.ax_.get_legend().texts] == ["_left", "right"]
    left, right = display.axes_[1].lines
    expected = table.query("topic == 2 and side == 'right'").sort_values("date")
    assert list(right.get_ydata()) == expected["estimate"].tolist()
    assert left.get_linestyle() != right.get_linestyle()


def test_curves_show_the_observed_means_and_name_their_scale(effects):
    table = effects("side + date", {"date": DATES[::10]})
    ax = CovariateEffectsDisplay.from_table(table).axes_[1]
    assert ax.collections[1].get_offsets()[:, 1].tolist() == table["observed"][9:18].tolist()
    assert (len(ax.lines), ax.get_ylabel()) == (1, "corrected share")


def test_expected_shares_of_categories_make_rows(effects):
    table = effects("side", {"side": ["right", "_left"]})
    ax = CovariateEffectsDisplay.from_table(table).axes_[2]
    assert [text.get_text() for text in ax.get_yticklabels()] == ["right", "_left"]
    assert ax.collections[1].get_offsets()[:, 0].tolist() == table["estimate"][4:].tolist()


def test_mistakes_are_named(effects, lda):
    with pytest.raises(ValueError, match="a table from covariate_effects"):
        CovariateEffectsDisplay.from_table(lda)
    table = effects("date", {"date": DATES[:21]})
    with pytest.raises(ValueError, match="no rows"):
        CovariateEffectsDisplay.from_table(table[:0])
    with pytest.raises(ValueError, match="7 cases of 'day'"):
        CovariateEffectsDisplay.from_table(table.assign(day=table["date"].dt.day_name()))
