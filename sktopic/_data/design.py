"""A model's covariates as plain data, which can be saved and applied to any later table."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data import terms as language
from sktopic._data.covariates import (
    DATES,
    has_written_dates,
    is_text,
    plain_column,
    to_dates,
    with_decimal_commas_read,
)
from sktopic._data.curves import Curve
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import name_some, warn
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats

MOST_COLUMNS = 2000
NO_MEANS = np.zeros(0)

_DECIMAL_COMMA = re.compile(r",(?!\d{3}\s*$)")


def find_categories(column: pd.Series) -> list[str]:
    """Return the commonest spelling of each category. Letter case and spaces do not count."""
    spellings: dict[str, str] = {}
    counts = column.dropna().value_counts(sort=False)
    for _, cell in sorted((-n, _spelt(cell)) for cell, n in counts.items() if n):
        spellings.setdefault(cell.casefold(), cell)
    return [spellings[key] for key in sorted(spellings) if key]


def category_codes(column: pd.Series, categories: list[str]) -> NDArray[np.intp]:
    """Return each cell's place among the categories, or -1 if it is empty or unknown."""
    codes, cells = pd.factorize(column)
    places = {category.casefold(): i for i, category in enumerate(categories)}
    spelt = list(map(_spelt, cells))
    if unseen := [cell for cell in spelt if cell and cell.casefold() not in places]:
        warn(
            f"No training document had {name_some(unseen)} as its {column.name!r}, so that is "
            "taken as unknown."
        )
    return np.array([*(places.get(cell.casefold(), -1) for cell in spelt), -1])[codes]


def with_blanks_missing(column: pd.Series) -> pd.Series:
    """Return a column whose empty cells are all missing values, and warn of them."""
    if column.dtype == object and not all(map(pd.api.types.is_scalar, column)):
        raise ValueError(f"The column {column.name!r} must have one value in each cell.")
    if is_text(column):
        column = column.mask(column.astype(str).str.strip() == "")
    if n_missing := int(column.isna().sum()):
        warn(f"{column.name!r} is missing in {n_missing:,} row(s), where it is taken as unknown.")
    return column


def _spelt(cell: Any) -> str:
    """Return a category as text, so that 3 is one category whichever type a table gives it."""
    is_whole = isinstance(cell, float | np.floating) and float(cell).is_integer()
    return " ".join(str(int(cell) if is_whole else cell).split())


class _Evaluator:
    """Works out expressions on a table. While `learning`, it notes what later tables need."""

    def __init__(self, table: pd.DataFrame, day_first: dict[str, bool | None], learning: bool):
        self.table, self.day_first, self.learning = table, day_first, learning

    def value(self, node: ast.expr, moments: list[list[float]]) -> pd.Series:
        """Return numbers, or the cells of a column of categories."""
        self._moments, self._next_moments = moments, iter(moments)
        with np.errstate(all="ignore"):
            return self._value(node)

    def _value(self, node: ast.expr) -> pd.Series:
        match node:
            case ast.Name(name):
                return self._column(name)
            case ast.Constant(value):
                return pd.Series(value, self.table.index, name=value)
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [ast.Constant(str(text))]):
                cells = self._value(left)
                keys = cells.map(lambda cell: _spelt(cell).casefold(), na_action="ignore")
                outcome = language.OPERATORS[type(test)](keys, _spelt(text).casefold())
                return outcome.astype(float).mask(cells.isna())
            case ast.UnaryOp(op, operand):
                return self._apply(language.OPERATORS[type(op)], operand)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self._apply(language.OPERATORS[type(op)], left, right)
        assert isinstance(node, ast.Call)
        if (function := language.function_of(node)) in language.ELEMENTWISE:
            return self._apply(language.ELEMENTWISE[function], node.args[0])
        if function not in language.SCALINGS:
            return self._value(node.args[0])
        values = pd.Series(as_numbers(self._value(node.args[0])))
        if self.learning:
            spread = 1 if function == "center" else values.std()
            self._moments.append([float(values.mean()), float(spread)])
        mean, spread = self._moments[-1] if self.learning else next(self._next_moments, [0, 1])
        return (values - mean) / spread

    def _apply(self, function: Any, *nodes: ast.expr) -> pd.Series:
        operands = [as_numbers(self._value(node)) for node in nodes]
        return pd.Series(function(*operands), dtype=float).mask(np.isnan(operands).any(axis=0))

    def _column(self, name: str) -> pd.Series:
        if name not in self.table:
            return pd.Series(np.nan, self.table.index, name=name)
        cells = with_decimal_commas_read(self.table[name].dropna())
        if has_written_dates(cells) if self.learning else name in self.day_first and is_text(cells):
            cells, day_first = to_dates(cells, self.day_first.get(name))
        else:
            day_first = None
        if self.learning and pd.api.types.infer_dtype(cells) in DATES:
            self.day_first[name] = day_first
        if self.learning or not is_text(cells):
            cells = plain_column(cells)
        return cells.reindex(self.table.index)


def as_numbers(column: pd.Series) -> Floats:
    """Return a column as floats, with NaN for what is missing."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    # Where a number is due, a comma is a decimal one, unless it may mark thousands.
    cells = column.map(
        lambda cell: _DECIMAL_COMMA.sub(".", cell) if isinstance(cell, str) else cell
    )
    numbers = pd.to_numeric(cells.astype(object), errors="coerce")
    if len(odd := column[numbers.isna() & column.notna()]):
        raise ValueError(
            f"The formula needs numbers or dates in {column.name!r}, but it has "
            f"{odd.iloc[0]!r:.80}. Mend that cell, or make it missing."
        )
    return numbers.to_numpy(float, na_value=np.nan)


@saved("CovariateFactor")
@dataclass(frozen=True)
class Factor:
    """One expression of a formula: categories with a column each, or a curve through numbers."""

    expression: str
    categories: list[str]
    curve: Curve | None
    moments: list[list[float]]  # the mean and spread of each scale() in it

    @classmethod
    def learn(cls, text: str, evaluator: _Evaluator) -> Self:
        """Learn the categories, or the range and knots."""
        node = language.expression(text)
        moments: list[list[float]] = []
        values, function = evaluator.value(node, moments), language.function_of(node)
        if values.isna().all():
            raise ValueError(f"{text!r} has no value in any row. Take it out of the formula.")
        is_curve = function in language.CURVES
        if function == "C" or not (is_curve or values.dtype.kind in "biuf"):
            return cls(text, find_categories(values), None, moments)
        numbers, used = as_numbers(values), language.columns_of([[text]])
        is_complete = evaluator.table[used].notna().all(axis=1).to_numpy()
        if (is_odd := is_complete & ~(np.abs(numbers) < 1e150)).any():
            raise ValueError(
                f"{text!r} is NaN or infinite in row {is_odd.argmax()}. Drop such rows, or change "
                "the formula."
            )
        options = language.options_of(node) if isinstance(node, ast.Call) and is_curve else {}
        kind = function if function and is_curve else "line"
        return cls(text, [], Curve.learn(kind, numbers[is_complete], **options), moments)

    @property
    def names(self) -> list[str]:
        """The name of each column."""
        if self.curve is not None and self.curve.kind == "line":
            return [self.expression]
        parts = self.categories if self.curve is None else range(1, self.curve.width + 1)
        return [f"{self.expression}[{part}]" for part in parts]

    def encode(self, evaluator: _Evaluator) -> tuple[sparse.csr_array, NDArray[np.bool_]]:
        """Return the columns, and whether each row's value is known."""
        values = evaluator.value(language.expression(self.expression), self.moments)
        if self.curve is not None:
            is_known = ~np.isnan(numbers := as_numbers(values))
            return sparse.csr_array(self.curve.basis(np.nan_to_num(numbers))), is_known
        codes = category_codes(values.rename(self.expression), self.categories)
        return sparse.eye_array(len(self.categories), format="csr")[codes], codes >= 0

    def is_sound(self) -> bool:
        """Tell whether a factor from a file is one that `learn` might have made."""
        if len(self.expression) > 2 * language.LONGEST_FORMULA:
            return False
        language.columns_of([[self.expression]])  # which refuses all that is not allowed
        if self.curve is None:
            return bool(self.categories) and all(isinstance(c, str) for c in self.categories)
        return isinstance(self.curve, Curve) and self.curve.is_sound()


@saved("CovariateDesign", terms=list, day_first=dict, means=Array("covariates"))
@dataclass(frozen=True)
class Design:
    """The columns of a formula, for a regression with a penalty.

    Every category has a column, so that none is shrunk less than the others, and numbers are
    standardised. A term that is unknown in some row has its training mean there.
    """

    terms: list[list[Factor]]
    day_first: dict[str, bool | None]  # for each column of dates
    means: Floats

    @classmethod
    def learn(cls, formula: str, table: pd.DataFrame) -> Self:
        """Learn the design from a table that has the formula's columns."""
        terms, evaluator = language.read_terms(formula), _Evaluator(table, {}, learning=True)
        texts = dict.fromkeys(text for term in terms for text in term)
        factors = {text: Factor.learn(text, evaluator) for text in texts}
        design = cls(
            [[factors[text] for text in term] for term in terms], evaluator.day_first, NO_MEANS
        )
        if sum(widths := design.widths) > MOST_COLUMNS:
            raise ValueError(
                f"The formula has {sum(widths):,} columns, but the limit is {MOST_COLUMNS:,}. "
                f"Most come from {':'.join(terms[np.argmax(widths)])!r}: merge its categories, or "
                "give it the type of numbers or dates if it holds those."
            )
        sums = [block.sum(axis=0) / max(1, known.sum()) for block, known in design._blocks(table)]
        return replace(design, means=np.concatenate([NO_MEANS, *sums]))

    @property
    def columns(self) -> list[str]:
        """The table's columns that it reads."""
        return language.columns_of([factor.expression for factor in term] for term in self.terms)

    @property
    def names(self) -> list[str]:
        """The name of each of its own columns."""
        parts = (product(*(factor.names for factor in term)) for term in self.terms)
        return [":".join(names) for part in parts for names in part]

    def encode(self, table: pd.DataFrame) -> tuple[sparse.csr_array, NDArray[np.bool_]]:
        """Return the design matrix, and whether all is known of each row."""
        blocks, is_complete = [sparse.csr_array((len(table), 0))], np.ones(len(table), dtype=bool)
        means = np.split(self.means, np.cumsum(self.widths, dtype=int))
        for (block, is_known), mean in zip(self._blocks(table), means, strict=False):
            n_unknown = int(np.count_nonzero(~is_known))
            require_memory(40 * n_unknown * len(mean), "Filling in covariates", "Drop those rows.")
            blocks.append(block + sparse.csr_array(~is_known[:, None]) @ sparse.csr_array([mean]))
            is_complete &= is_known
        matrix = sparse.hstack(blocks, format="csr")
        matrix.sort_indices()  # so that a row's sums do not depend on the other rows
        return matrix, is_complete

    @property
    def widths(self) -> list[int]:
        """The number of columns of each term."""
        return [prod(len(factor.names) for factor in term) for term in self.terms]

    def _blocks(self, table: pd.DataFrame) -> Iterator[tuple[sparse.csr_array, NDArray[np.bool_]]]:
        """Yield each term's columns, which are zero where it is unknown, and where it is known."""
        evaluator = _Evaluator(table, self.day_first, learning=False)
        factors = {factor.expression: factor for term in self.terms for factor in term}
        encoded = {text: factor.encode(evaluator) for text, factor in factors.items()}
        for term in self.terms:
            blocks, known = zip(*(encoded[factor.expression] for factor in term), strict=True)
            is_known = np.all(known, axis=0)
            yield reduce(_interaction, blocks, sparse.csr_array(1.0 * is_known[:, None])), is_known

    def _is_in_range(self, sizes: Mapping[str, int]) -> bool:
        factors = [factor for term in self.terms for factor in term]
        return (
            0 < len(self.terms) <= language.MOST_TERMS
            and all(0 < len(term) <= language.MOST_FACTORS for term in self.terms)
            and all(isinstance(factor, Factor) and factor.is_sound() for factor in factors)
            and sum(self.widths) == len(self.means)
        )


def _interaction(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """Multiply each column of one matrix by each of another."""
    n_entries = int(np.diff(left.indptr).astype(np.int64) @ np.diff(right.indptr))
    require_memory(64 * n_entries, "A term of the formula", "Leave it out.")
    entries = left.tocoo()
    pairs = right[entries.row].tocoo()  # for each entry on the left, its row on the right
    columns = entries.col[pairs.row] * right.shape[1] + pairs.col
    values = entries.data[pairs.row] * pairs.data
    shape = left.shape[0], left.shape[1] * right.shape[1]
    return sparse.csr_array((values, (entries.row[pairs.row], columns)), shape)
