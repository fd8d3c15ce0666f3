"""From a formula and a table to a design matrix."""

import re
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, ModelMatrix, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS, stateful_transform
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from sktopic._data.covariates import (
    DATES,
    category_key,
    has_written_dates,
    is_text,
    plain_column,
    to_dates,
    to_pandas,
    with_decimal_commas_read,
)
from sktopic._data.curves import USUAL_DF
from sktopic._data.design import find_categories
from sktopic._data.terms import ELEMENTWISE, without_r_names
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import name_some
from sktopic._utils.threads import catch_warnings

# A name in backticks, a string to skip, or a name that is neither a function's nor a keyword.
_NAME = re.compile(r"""`([^`]+)`|'[^']*'|"[^"]*"|\b(\w+)\b(?!\s*(?:\(|=[^=]))""")
_AS_CATEGORY = re.compile(r"\bC\(\s*(?:`([^`]+)`|(\w+))\s*[,)]")


@stateful_transform
def _smooth(x: Any, df: int | None = None, _state: Any = None) -> Any:
    """Return the B-spline that R's stm calls ``s``."""
    df = _state.setdefault("df", df or min(USUAL_DF, len(np.unique(x)) - 1))
    return TRANSFORMS["bs"](x, df=df, degree=min(3, df), _state=_state)


@stateful_transform
def _natural(x: Any, df: int | None = None, _state: Any = None) -> Any:
    """Return the natural spline that R calls ``ns``."""
    df = _state.setdefault("df", df or min(USUAL_DF, len(np.unique(x)) - 1))
    return TRANSFORMS["cr"](x, df=df, constraints="center", _state=_state)


_AS_IN_R = {"s": _smooth, "ns": _natural, **ELEMENTWISE}  # so that `STM`'s formulas work here


class DesignMatrix:
    """A formula's design matrix, with the categories and spline knots that the table gave it."""

    def __init__(self, formula: str, table: Any) -> None:
        try:
            parsed = Formula(formula := without_r_names(formula))
        except FormulaicError as error:
            raise ValueError(f"The formula {formula!r} cannot be read: {error}") from None
        if not isinstance(parsed, SimpleFormula):
            raise ValueError(
                "Give the formula's right side alone, in one part, such as 'party + year'."
            )
        table, self._formula = to_pandas(table, "the table"), formula
        # formulaic does not list the columns inside transforms such as bs().
        mentioned = {"".join(parts) for parts in _NAME.findall(formula)} & set(table.columns)
        called = {name for name in _AS_IN_R if f"{name}(" in formula}
        self._columns = sorted(mentioned | set(map(str, parsed.required_variables)) - called)
        categorical = {"".join(parts) for parts in _AS_CATEGORY.findall(formula)}
        self._day_first: dict[str, bool | None] = {}
        for name in sorted(mentioned - categorical):
            if has_written_dates(table[name]):
                table[name], self._day_first[name] = to_dates(table[name])
        self._table = _covariates(table, self._columns, "the table")
        self._dates = [name for name in self._columns if infer_dtype(table[name]) in DATES]
        self._categories = {
            name: set(column)
            for name, column in self._table.items()
            if column.dtype.kind not in "fiu"
        }
        n_terms = sum(map(len, self._categories.values()))
        require_memory(40 * n_terms * len(self._table), f"{n_terms:,} categories", "Merge some.")
        built = self._build(parsed, self._table)
        self._specification, self.terms = built.model_spec, list(built.columns)
        self.matrix = self._finite(built)

    def at(self, table: Any) -> NDArray[np.float64]:
        """Return the matrix's rows for other values of the covariates."""
        return self.rows(self.read(table, self._columns))

    @property
    def values(self) -> pd.DataFrame:
        """The columns that the formula uses, as categories and numbers."""
        return self._table

    def read(self, table: Any, names: list[str]) -> pd.DataFrame:
        """Return some columns of another table in the form of `values`."""
        table = to_pandas(table, "`at`")
        for name in self._dates:
            if name in table and is_text(table[name]):
                # Here "2024" and "20240131" can only be dates, unlike in a column of documents.
                cells = table[name].replace(
                    {r"^(\d{4})$": r"\1-01", r"^(\d{4})(\d\d)(\d\d)$": r"\1-\2-\3"}, regex=True
                )
                table[name], _ = to_dates(cells, self._day_first.get(name))
        for name in filter(self._categories.__contains__, names):
            if name in table and infer_dtype(table[name]) == "string":
                table[name] = _as_spelt(table[name], self._categories[name])
        values = _covariates(table, names, "`at`")
        for name in filter(self._categories.__contains__, names):
            known = self._categories[name]
            if unseen := [value for value in values[name].unique() if value not in known]:
                raise ValueError(
                    f"No document has {name_some(unseen)} as its {name!r}, so nothing is known of "
                    f"that. Choose from {name_some(sorted(known, key=str))}."
                )
            levels = self._table[name].cat.categories
            codes = pd.Index(levels, dtype=object).get_indexer(values[name].astype(object))
            values[name] = pd.Categorical.from_codes(codes, dtype=self._table[name].dtype)
        return values

    def rows(self, values: pd.DataFrame) -> NDArray[np.float64]:
        """Return the matrix's rows for a table in the form of `values`."""
        both = pd.concat([self._table, values], ignore_index=True)
        own, asked = np.split(
            self._finite(self._build(self._specification, both)), [len(self.matrix)]
        )
        if not np.allclose(own, self.matrix, rtol=1e-12, atol=1e-12):
            raise ValueError(
                f"The formula {self._formula!r} works out a statistic, which `at` would "
                "change. Use center() or scale(), or write the number."
            )
        return asked

    def _build(self, recipe: Any, table: pd.DataFrame) -> ModelMatrix[Any]:
        try:
            with (
                catch_warnings(action="error", category=DataMismatchWarning),
                np.errstate(all="ignore"),
            ):
                return recipe.get_model_matrix(table, context=_AS_IN_R, na_action="ignore")
        except (DataMismatchWarning, FormulaicError) as error:
            hint = f" Note that {name_some(self._dates)} is a number of years." * bool(self._dates)
            if "extrapolation" in str(error):
                error.args = (
                    "A curve is known only over the documents' range. Keep `at` in its bounds.",
                )
            raise ValueError(
                f"The formula {self._formula!r} cannot be applied: {error}{hint}"
            ) from None

    def _finite(self, built: Any) -> NDArray[np.float64]:
        matrix = np.asarray(built, dtype=float)
        if not (is_sound := np.isfinite(matrix).all(axis=0)).all():
            raise ValueError(
                f"The term {self.terms[is_sound.argmin()]} is NaN or infinite in some rows. Drop "
                "them, or change the formula."
            )
        return matrix


def _covariates(table: pd.DataFrame, names: list[str], where: str) -> pd.DataFrame:
    if absent := [name for name in names if name not in table.columns]:
        raise ValueError(
            f"The formula uses {name_some(absent)}, but {where} has the columns "
            f"{name_some(list(table.columns))}. Put a name with spaces in backticks."
        )
    columns = {}
    for name in names:
        column = with_decimal_commas_read(table[name])
        if column.isna().any():
            raise ValueError(
                f"{name!r} is missing in {column.isna().sum():,} row(s) of {where}, first in row "
                f"{column.isna().argmax()}. Drop those rows, or fill them in."
            )
        if where != "`at`" and infer_dtype(column) == "string":
            column = _as_spelt(column, find_categories(column))
        columns[name] = plain_column(column)
    return pd.DataFrame(columns, index=table.index)


def _as_spelt(column: pd.Series, categories: Any) -> pd.Series:
    """Give each cell the spelling of its category, whatever its letter case and spaces."""
    spellings = {category_key(c): c for c in categories if isinstance(c, str)}
    cells = {
        c: c if c in categories else spellings.get(category_key(c), c)
        for c in column.dropna().unique()
    }
    return column.map(cells)
