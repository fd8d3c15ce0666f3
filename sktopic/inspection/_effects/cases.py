"""The values of the covariates at which shares are asked for."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like
from scipy import sparse

from sktopic._data.covariates import DATES, has_written_dates, to_dates, to_pandas
from sktopic._data.formula import DesignMatrix
from sktopic._utils.memory import FLOATS_AT_ONCE
from sktopic._utils.messages import name_some
from sktopic._utils.types import Floats
from sktopic.inspection._effects.sample import Sample

MOST_CASES = 100_000
POINTS_ON_A_CURVE = 100
FEWEST_ON_A_CURVE = 3  # a covariate with fewer values is not binned
ROWS_TO_AVERAGE, FEWEST_TO_AVERAGE = 2_000_000, 200  # for all cases together, and for each


class Cases:
    """The rows of ``at=``: as the user wrote them in `table`, and as the formula reads them."""

    def __init__(self, at: Any, design: DesignMatrix, covariates: Any) -> None:
        if isinstance(at, str | list | tuple):
            names = [at] if isinstance(at, str) else at
            if not all(isinstance(name, str) for name in names):
                raise ValueError("`at` must be names of columns, a dict of values, or a table.")
            at = dict.fromkeys(names)
        if isinstance(at, Mapping):
            _check_names(list(at), design)
            at = _grid(
                {
                    name: _span(name, design, covariates) if values is None else values
                    for name, values in at.items()
                }
            )
        self.design, self.table = design, to_pandas(at, "`at`")
        _check_names(list(self.table), design)
        _check_size(len(self.table))
        self.values = design.read(self.table, [c for c in design.values if c in self.table])

    def contrasts(self, sample: Sample) -> Floats:
        """Return each case's row of the design, averaged over the covariates that it lacks."""
        if not (others := [name for name in self.design.values if name not in self.values]):
            return self.design.rows(self.values)
        rest = self.design.values.iloc[sample.rows][others]
        kinds = rest.groupby(others, observed=True).ngroup().to_numpy()
        rest = rest.iloc[np.unique(kinds, return_index=True)[1]]
        weights = np.bincount(kinds, sample.weights) / sample.weights.sum()
        n_kept = max(FEWEST_TO_AVERAGE, ROWS_TO_AVERAGE // len(self.values))
        if len(rest) <= n_kept:
            return self._average(self.values, rest, weights)
        # Evenly spaced quantiles stand for all. The first case, in full, shows what they miss,
        # which makes the result exact unless the two kinds of covariates interact.
        kept = np.searchsorted(weights.cumsum(), (np.arange(n_kept) + 0.5) / n_kept)
        rough = self._average(self.values, rest.iloc[kept], np.full(n_kept, 1 / n_kept))
        return rough + self._average(self.values[:1], rest, weights) - rough[0]

    def _average(self, cases: pd.DataFrame, rest: pd.DataFrame, weights: Floats) -> Floats:
        n_rows, n_terms = self.design.matrix.shape
        step = 1 + max(n_rows, FLOATS_AT_ONCE // n_terms) // len(rest)
        pieces = (cases[i : i + step].merge(rest, how="cross") for i in range(0, len(cases), step))
        blocks = (self.design.rows(piece).reshape(-1, len(rest), n_terms) for piece in pieces)
        return np.vstack([weights @ block for block in blocks])

    def observed(self, shares: Floats, sample: Sample) -> Floats:
        """Return the mean shares of the documents that are nearest to each case, or NaN."""
        own, asked = self.design.values.iloc[sample.rows][list(self.values)], self.values
        for name in asked:
            points = np.unique(asked[name]) if asked[name].dtype.kind in "fiu" else ()
            if len(points) >= FEWEST_ON_A_CURVE:
                own = own.assign(**{name: _nearest(own[name].to_numpy(), np.asarray(points))})
        both = pd.concat([asked, own], ignore_index=True)
        bins = both.groupby(list(both), observed=True, dropna=False).ngroup().to_numpy()
        cases, documents = np.split(bins, [len(asked)])
        entries = sample.weights, (documents, np.arange(len(own)))
        weights = sparse.csr_array(entries, (bins.max() + 1, len(own)))
        with np.errstate(invalid="ignore"):
            return (weights @ shares / weights.sum(axis=1)[:, None])[cases]


def _check_names(names: list[Any], design: DesignMatrix) -> None:
    """Allow other columns, such as labels, but not a misspelt one that would be averaged over."""
    used = list(design.values)
    unknown = [name for name in names if name not in used]
    if not names or (unknown and not set(used) <= set(names)):
        raise ValueError(
            f"`at` has {name_some(unknown) if names else 'no columns'}, but the formula uses "
            f"{name_some(used)}. Give values for some or all of those."
        )


def _check_size(n_cases: int) -> None:
    if not 0 < n_cases <= MOST_CASES:
        raise ValueError(f"`at` has {n_cases:,} cases, but may have from 1 to {MOST_CASES:,}.")


def _grid(lists: dict[str, Any]) -> pd.DataFrame:
    """Return every combination of the values, unless they are spelt out as rows already."""
    columns = {
        name: pd.Series(values if is_list_like(values) else [values]).reset_index(drop=True)
        for name, values in lists.items()
    }
    sizes = [len(column) for column in columns.values()]
    if len(set(sizes)) == 1 and not all(column.is_unique for column in columns.values()):
        return pd.DataFrame(columns)
    _check_size(prod(sizes))
    places = np.unravel_index(np.arange(prod(sizes)), sizes)
    pairs = zip(columns.items(), places, strict=True)
    return pd.DataFrame({name: column.array[place] for (name, column), place in pairs})


def _span(name: str, design: DesignMatrix, covariates: Any) -> Any:
    """Return all the values of a column, or evenly spaced ones if they are many."""
    if name not in design.values:
        raise ValueError(f"`at` has {name!r}, but the formula does not use it. Leave it out.")
    if (plain := design.values[name]).dtype.kind not in "fiu":
        return plain.cat.categories
    column = to_pandas(covariates, "the table")[name]
    column = to_dates(column)[0] if has_written_dates(column) else column
    if len(firsts := np.unique(plain, return_index=True)[1]) <= POINTS_ON_A_CURVE:
        return column.iloc[firsts]
    low, high = column.iloc[firsts[[0, -1]]]
    if isinstance(low, pd.Period):
        low, high = low.start_time, high.start_time
    if infer_dtype(column) in DATES:
        return pd.date_range(low, high, POINTS_ON_A_CURVE)
    if isinstance(low, pd.Timedelta):
        return pd.timedelta_range(low, high, POINTS_ON_A_CURVE)
    return np.linspace(float(low), float(high), POINTS_ON_A_CURVE)


def _nearest(values: Floats, points: Floats) -> Floats:
    """Return the nearest point to each value, or NaN if it is over half a step past the ends."""
    gaps = np.diff(points) / 2
    is_inside = (points[0] - gaps[0] <= values) & (values <= points[-1] + gaps[-1])
    return np.where(is_inside, points[np.searchsorted(points[:-1] + gaps, values)], np.nan)
