"""The columns of a table as covariates: categories, numbers and dates."""

import re
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from sktopic._data.dates import are_dates, read_dates
from sktopic._utils.messages import warn

DATES = "date", "datetime", "datetime64", "period"
_NUMBERS = {"integer": np.int64} | dict.fromkeys(
    ["floating", "decimal", "mixed-integer-float"], float
)
_WRITTEN_NUMBER = re.compile(r"[-+]?\d[\d.,\s]*")


def to_pandas(table: Any, name: str) -> pd.DataFrame:
    """Return any table, or a dict of columns, as a pandas one with numbered rows."""
    if isinstance(table, dict | pd.DataFrame):
        return pd.DataFrame(table).reset_index(drop=True)
    if not nw.dependencies.is_into_dataframe(table):
        raise ValueError(f"Covariates come from a table, but {name} is a {type(table).__name__}.")
    frame = nw.from_native(table, eager_only=True)
    categorical = {
        name: pd.CategoricalDtype(kind.categories, ordered=True)
        if isinstance(kind, nw.Enum)
        else "category"
        for name, kind in frame.schema.items()
        if isinstance(kind, nw.Enum | nw.Categorical)
    }
    return pd.DataFrame(frame.to_dict(as_series=False)).astype(categorical)


def is_text(column: pd.Series) -> bool:
    """Tell whether a column holds strings; in a workbook, some of its cells may be true dates."""
    return infer_dtype(column) in ("string", "mixed")


def category_key(value: object) -> str:
    """Return what is the same in all spellings of a name: no letter case, and single spaces."""
    return " ".join(str(value).casefold().split())


def has_written_dates(column: pd.Series) -> bool:
    """Tell whether a column holds dates as text."""
    return is_text(column) and are_dates(column.dropna().astype(str).unique().tolist())


def to_dates(column: pd.Series, day_first: bool | None = None) -> tuple[pd.Series, bool | None]:
    """Parse text as dates. Also return whether the day comes first, to reuse for later rows."""
    codes, cells = pd.factorize(column.astype(str).where(column.notna()))
    dates, day_first = read_dates(cells.tolist(), str(column.name), day_first)
    values = np.array([*dates, None], dtype="datetime64[s]")[codes]  # a missing cell has code -1
    return pd.Series(values, column.index, name=column.name), day_first


def with_decimal_commas_read(column: pd.Series) -> pd.Series:
    """Return text such as "0,83" as numbers. "1,2" alone may be two codes, and stays text."""
    if infer_dtype(column) != "string":
        return column
    cells = column.dropna().str.strip()
    if cells.str.fullmatch(r"-?\d+(,\d+)?").all() and cells.str.match(r"-?0,\d").any():
        return pd.to_numeric(column.str.replace(",", ".")).astype(float)
    return column


def plain_column(column: pd.Series) -> pd.Series:
    """Return a column as categories or 64-bit numbers, with dates in years, durations in days."""
    kind = infer_dtype(column)
    if kind in DATES:
        dates = column.dt.start_time if isinstance(column.dtype, pd.PeriodDtype) else column
        when = pd.to_datetime(dates, utc=getattr(dates.dtype, "tz", None) is None).dt
        day = when.day_of_year - 1 + (when.hour + (when.minute + when.second / 60) / 60) / 24
        return when.year + day / (365 + when.is_leap_year)
    if kind.startswith("timedelta"):
        return pd.to_timedelta(column).dt.total_seconds() / 86_400
    if kind in _NUMBERS:
        return column.astype(_NUMBERS[kind])
    if kind == "string":
        _warn_of_numbers_in_text(column)
    return column.astype("category").cat.remove_unused_categories()


def _warn_of_numbers_in_text(column: pd.Series) -> None:
    """Warn if decimal commas or an "n/a" kept numbers as text. Codes such as 007 are fine."""
    cells = column.dropna().unique().tolist()
    numbers = {cell for cell in cells if _WRITTEN_NUMBER.fullmatch(cell)}
    odd = [cell for cell in cells if cell not in numbers] or [c for c in cells if not c.isdigit()]
    if odd and 2 * len(numbers) > len(cells):
        warn(
            f"{column.name!r} looks like numbers, but is text with cells such as {odd[0]!r:.80}, "
            "so each value is a category. Convert it to numbers, or to the type 'category'.",
        )
