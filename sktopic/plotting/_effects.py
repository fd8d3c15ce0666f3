"""How topics' shares vary with covariates."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from pandas.api.types import infer_dtype

from sktopic._utils.messages import name_some
from sktopic.base._topics import Topics
from sktopic.inspection._effects import RESULT_COLUMNS
from sktopic.plotting._base import MOST_ROWS, Display, PanelGrid, check_size
from sktopic.plotting._style import (
    BLUE,
    GREY,
    MOST_SERIES,
    ROW_HEIGHT,
    list_along_y,
    shorten,
    tidy,
    two_lines,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REQUIRED = ["topic", "name", "estimate", "low", "high"]
QUANTITIES = {"corrected": "corrected share", "theta": "share (θ)", "score": "score"}
ORDERED_KINDS = {"integer", "floating", "mixed-integer-float", "datetime64", "datetime", "date"}
TERMS_IN_A_ROW = 5
FLARE = 3  # times the usual width of a band
FEWEST_ON_A_CURVE = 3  # a covariate with fewer distinct values is drawn as categories


@dataclass(eq=False, repr=False)
class CovariateEffectsDisplay(Display):
    """The estimates and intervals of `covariate_effects`. Create it with `from_table`.

    A table of coefficients gets a panel for each term, and a dot is hollow if its interval
    contains 0. A table of expected shares, from ``at=``, gets a panel for each topic. The panel
    has curves along the number or date with the most values, or else a row for each category.
    The dots beside a curve are the observed means.

    Parameters
    ----------
    effects : pandas.DataFrame
        The rows that are drawn.
    labels : dict of int to str
        A label for each topic: its id, followed by its name or its top words.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic import LDA
    >>> from sktopic.inspection import covariate_effects
    >>> from sktopic.plotting import CovariateEffectsDisplay
    >>> texts = ["The cat chased a dog.", "Banks raised loans.", "Banks raised loans."] * 20
    >>> corpus = pd.DataFrame({"text": texts, "desk": ["home", "city", "home"] * 20})
    >>> lda = LDA(2, random_state=0).fit(corpus)
    >>> effects = covariate_effects(lda, corpus, "desk")
    >>> CovariateEffectsDisplay.from_table(effects, lda).ax_.get_title()
    'desk[T.home]'
    """

    effects: pd.DataFrame
    labels: dict[int, str]

    @classmethod
    def from_table(cls, effects: pd.DataFrame, estimator: Any = None, *, ax: Any = None) -> Self:
        """Draw what `sktopic.inspection.covariate_effects` returned, or any of its rows.

        Parameters
        ----------
        effects : pandas.DataFrame
            Coefficients or expected shares. The intercept is left out if there are other terms.
        estimator : estimator, default=None
            The model. With it, a topic that has no name is labelled by its top words.
        ax : Matplotlib axes or list of axes, default=None
            Where to draw; see `plot`.

        Returns
        -------
        display : CovariateEffectsDisplay
            The display, which has been drawn.
        """
        if not isinstance(effects, pd.DataFrame) or not set(REQUIRED) <= set(effects.columns):
            raise ValueError(
                f"effects must be a table from covariate_effects, with {name_some(REQUIRED)}."
            )
        if effects.empty:
            raise ValueError("effects has no rows. Check how they were selected.")
        if _has_coefficients(effects) and (slopes := effects["term"] != "Intercept").any():
            effects = effects[slopes]
        names = dict(zip(effects["topic"], effects["name"], strict=True))
        if estimator is None:
            return cls(effects, {k: f"{k}: {name}" for k, name in names.items()}).plot(ax)
        topics = Topics(estimator)
        labels = topics.labels()
        return cls(effects, {k: labels[topics.check_id(k)] for k in names}).plot(ax)

    def _layout(self) -> PanelGrid:
        n_topics = len(self.labels)
        if _has_coefficients(self.effects):
            check_size(n_topics, MOST_ROWS, "topics")
            n_terms = self.effects["term"].nunique()
            n_columns = min(n_terms, TERMS_IN_A_ROW)
            return PanelGrid(2.2 + 3.2 / n_columns, 1.3 + ROW_HEIGHT * n_topics, n_terms, n_columns)
        x, others = _covariates(self.effects)
        if x is None:
            check_size(n_cases := self.effects["topic"].value_counts().max(), MOST_ROWS, "cases")
            return PanelGrid.wrap(3.6, 1.1 + ROW_HEIGHT * n_cases, n_topics, n_columns=3)
        if (n_curves := _cases(self.effects, others).nunique()) > MOST_SERIES:
            raise ValueError(
                f"There are {n_curves} cases of {name_some(others)}, but a panel can hold "
                f"{MOST_SERIES} curves. Select fewer rows of the table."
            )
        return PanelGrid.wrap(3, 2.3, n_topics, n_columns=3)

    @property
    def _quantity(self) -> str:
        scales = set(self.effects.get("scale", ()))
        return QUANTITIES.get(scales.pop(), "share") if len(scales) == 1 else "share"

    def _draw(self) -> None:
        if _has_coefficients(self.effects):
            self._draw_coefficients()
        else:
            self._draw_expected_shares()

    def _draw_coefficients(self) -> None:
        terms = list(self.effects.groupby("term", sort=False, observed=True))
        by_first_term = terms[0][1].sort_values("estimate", ascending=False, kind="stable")
        order = list(dict.fromkeys([*by_first_term["topic"], *self.labels]))
        places = {topic: place for place, topic in enumerate(order)}
        for i, (ax, (term, rows)) in enumerate(zip(self.axes_, terms, strict=True)):
            is_first = i % TERMS_IN_A_ROW == 0
            label = f"change in {self._quantity}" + "\n(hollow: may be 0)" * is_first
            tidy(ax, label, "", grid="both")
            ax.axvline(0, color=GREY, linewidth=1)
            is_unclear = ~((rows["low"] > 0) | (rows["high"] < 0))  # or has no interval
            _draw_intervals(ax, rows, rows["topic"].map(places), hollow=is_unclear)
            list_along_y(ax, [self.labels[topic] if is_first else "" for topic in order])
            ax.set_title(two_lines(term, 24), fontsize="medium")

    def _draw_expected_shares(self) -> None:
        x, others = _covariates(self.effects)
        topics = self.effects.groupby("topic", sort=False)
        for ax, (topic, rows) in zip(self.axes_, topics, strict=True):
            ax.set_title(two_lines(self.labels[topic], 28), fontsize="medium")
            if x is None:
                tidy(ax, self._quantity, "", grid="x")
                _draw_intervals(ax, rows, range(len(rows)))
                list_along_y(ax, [shorten(case, 24) for case in _cases(rows, others)])
            else:
                tidy(ax, shorten(x), self._quantity)
                _draw_curves(ax, rows.sort_values(x), x, others)
        if x is not None and others:
            title = shorten(", ".join(map(str, others)))
            self.ax_.legend(title=title, fontsize="x-small", title_fontsize="x-small")


def _has_coefficients(effects: pd.DataFrame) -> bool:
    return {"term", "p_value"} <= set(effects.columns)


def _covariates(effects: pd.DataFrame) -> tuple[Any, list[Any]]:
    """Return the covariate to draw curves along, or None, and the others that vary."""
    sizes = {c: effects[c].nunique() for c in effects.columns if c not in RESULT_COLUMNS}
    varying = [column for column, size in sizes.items() if size > 1] or list(sizes)
    ordered = [column for column in varying if infer_dtype(effects[column]) in ORDERED_KINDS]
    x = max(ordered, key=sizes.__getitem__, default=None)
    if x is None or sizes[x] < FEWEST_ON_A_CURVE:
        return None, varying
    return x, [column for column in varying if column != x]


def _cases(rows: pd.DataFrame, columns: list[Any]) -> pd.Series:
    """Label each row with its values in the given columns."""
    values = rows[columns].astype(str).to_numpy()
    return pd.Series([", ".join(row) for row in values], rows.index)


def _draw_intervals(ax: "Axes", rows: pd.DataFrame, places: Any, hollow: Any = None) -> None:
    faces = BLUE if hollow is None else ["white" if is_hollow else BLUE for is_hollow in hollow]
    ax.hlines(places, rows["low"], rows["high"], color=BLUE)
    ax.scatter(rows["estimate"], places, 20, facecolor=faces, edgecolor=BLUE, zorder=3)
    ax.locator_params(axis="x", nbins=4)
    ax.tick_params(axis="x", labelsize="small", labeltop=len(rows) > 40)


def _zoom(ax: "Axes", rows: pd.DataFrame) -> None:
    """Let a band run off the panel where it flares, as a spline's does at its ends."""
    bottom, top = ax.get_ylim()
    points, widths = rows.filter(["estimate", "observed"]), rows["high"] - rows["low"]
    bands = rows.loc[widths <= FLARE * widths.median(), ["low", "high"]]
    shown = pd.concat([points, bands])
    low, high = shown.min().min(), shown.max().max()
    if high > low:
        margin = (high - low) / 20
        ax.set_ylim(max(bottom, low - margin), min(top, high + margin))


def _draw_curves(ax: "Axes", rows: pd.DataFrame, x: Any, others: list[Any]) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    for case, curve in rows.groupby(_cases(rows, others).to_numpy()):
        # A legend leaves out a label that starts with "_".
        (line,) = ax.plot(curve[x], curve["estimate"], label=f" {shorten(case, 24)}")
        band: dict[str, Any] = {"color": line.get_color(), "alpha": 0.2, "linewidth": 0}
        ax.fill_between(curve[x], curve["low"], curve["high"], **band)
        if "observed" in curve:
            ax.scatter(curve[x], curve["observed"], 7, color=line.get_color(), alpha=0.55, lw=0)
    _zoom(ax, rows)
    ax.tick_params(labelsize="small")
    if isinstance(ax.xaxis.get_major_locator(), AutoDateLocator):
        locator = AutoDateLocator(minticks=2, maxticks=6)
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    else:
        ax.locator_params(axis="x", nbins=4)
