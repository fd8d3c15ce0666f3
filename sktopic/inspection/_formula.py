"""From a formula and a table to a design matrix."""

import re
import warnings
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from formulaic import Formula, ModelMatrix
from formulaic.errors import DataMismatchWarning, FormulaicError
from numpy.typing import NDArray

from sktopic._memory import require_memory
from sktopic._messages import name_some

DAYS_A_YEAR = 365.2425
_NAME = re.compile(r"`([^`]+)`|\b(\w+)\b(?!\s*(?:\(|=[^=]))")  # not a function or a keyword


class Design:
    """A formula, with the categories and knots that it found in the documents' table."""

    def __init__(self, formula: str, table: Any) -> None:
        try:
            parsed = Formula(formula)
        except FormulaicError as error:
            raise ValueError(f"The formula {formula!r} cannot be read: {error}") from None
        if hasattr(parsed, "lhs"):
            raise ValueError("Give the formula's right side alone, such as 'party + year'.")
        table, self._formula = to_pandas(table, "the table"), formula
        # formulaic does not list the columns inside transforms such as bs().
        mentioned = {"".join(parts) for parts in _NAME.findall(formula)} & set(table.columns)
        self._columns = sorted(mentioned | set(map(str, parsed.required_variables)))
        self._table = _covariates(table, self._columns, "the table")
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
        """Return the rows for other values of the covariates."""
        values = _covariates(table, self._columns, "`at`")
        for name, known in self._categories.items():
            if unseen := [value for value in values[name].unique() if value not in known]:
                raise ValueError(
                    f"No document has {name_some(unseen)} as its {name!r}, so nothing is known of "
                    f"that. Choose from {name_some(sorted(known, key=str))}."
                )
        return self._finite(self._build(self._specification, values))

    def _build(self, recipe: Any, table: pd.DataFrame) -> ModelMatrix[Any]:
        try:
            with (
                warnings.catch_warnings(action="error", category=DataMismatchWarning),
                np.errstate(all="ignore"),
            ):
                return recipe.get_model_matrix(table, context={}, na_action="ignore")
        except (DataMismatchWarning, FormulaicError) as error:
            raise ValueError(f"The formula {self._formula!r} cannot be applied: {error}") from None

    def _finite(self, built: Any) -> NDArray[np.float64]:
        matrix = np.asarray(built, dtype=float)
        if not (is_sound := np.isfinite(matrix).all(axis=0)).all():
            raise ValueError(
                f"The term {self.terms[is_sound.argmin()]} is NaN or infinite in some rows. Drop "
                "them, or change the formula."
            )
        return matrix


def to_pandas(table: Any, name: str) -> pd.DataFrame:
    """Return any table, or a dict of columns, as a pandas one with numbered rows."""
    if isinstance(table, dict | pd.DataFrame):
        return pd.DataFrame(table).reset_index(drop=True)
    if not nw.dependencies.is_into_dataframe(table):
        raise ValueError(f"Covariates come from a table, but {name} is a {type(table).__name__}.")
    return pd.DataFrame(nw.from_native(table, eager_only=True).to_dict(as_series=False))


def _covariates(table: Any, names: list[str], where: str) -> pd.DataFrame:
    table = to_pandas(table, where)
    if absent := [name for name in names if name not in table.columns]:
        raise ValueError(
            f"The formula uses {name_some(absent)}, but {where} has the columns "
            f"{name_some(list(table.columns))}. Put a name with spaces in backticks."
        )
    columns = {}
    for name in names:
        column = table[name]
        if column.isna().any():
            raise ValueError(
                f"{name!r} is missing in {column.isna().sum():,} row(s) of {where}, first in row "
                f"{column.isna().argmax()}. Drop those rows, or fill them in."
            )
        if pd.api.types.infer_dtype(column) in ("date", "datetime", "datetime64"):
            since = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
            column = 1970 + since.dt.total_seconds() / (86_400 * DAYS_A_YEAR)
        elif isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.remove_unused_categories()
        elif column.dtype.kind not in "fiu":
            column = column.astype("category")
        columns[name] = column
    return pd.DataFrame(columns, index=table.index)
