"""The terms of a model's formula, which may come from a file or a form, and so is never run.

formulaic only expands the operators between the terms. Each factor must be an expression that
`expression` allows, and `design.py` works out its value.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from keyword import iskeyword
from math import prod
from typing import Any

import numpy as np

LONGEST_FORMULA, MOST_TERMS, MOST_FACTORS, MOST_DEPTH = 2000, 200, 5, 30

OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide},
    **{ast.FloorDiv: np.floor_divide, ast.Mod: np.mod, ast.Pow: np.power},
    **{ast.BitAnd: np.logical_and, ast.BitOr: np.logical_or},
    **{ast.USub: np.negative, ast.UAdd: np.positive},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne},
}
ELEMENTWISE = {
    name: getattr(np, name) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
}
SCALINGS = "center", "scale", "standardize"
# The options that each curve takes after its column, in order.
CURVES = {
    "s": ["df"],
    "bs": ["df", "knots", "degree"],
    "cr": ["df"],
    "ns": ["df"],
    "poly": ["degree"],
}
FUNCTIONS = [*CURVES, "C", "I", *ELEMENTWISE, *SCALINGS]

_QUOTED = re.compile(r"""`([^`]*)`|'[^']*'|"[^"]*\"""")

Term = tuple[str, ...]  # its factors, as expressions


@lru_cache(maxsize=32)
def read_terms(formula: str) -> tuple[Term, ...]:
    """Return a formula's terms but for the intercept. An interaction brings its parts with it."""
    if not formula.strip():
        return ()
    from formulaic import Formula, SimpleFormula  # slow to load, and only `fit` needs it
    from formulaic.parser import DefaultFormulaParser

    try:
        if len(formula) > LONGEST_FORMULA:
            raise ValueError(f"It has more than {LONGEST_FORMULA:,} characters.")
        spelt = without_r_names(formula)
        _require_few(_count_terms(DefaultFormulaParser().get_ast(spelt)), 10 * MOST_TERMS)
        if not isinstance(parsed := Formula(spelt), SimpleFormula):
            raise ValueError("Give its right side alone, in one part, such as 'party + year'.")
        terms: dict[frozenset[str], Term] = {}
        for term in parsed:
            factors = [
                _quoted(factor.expr) if factor.eval_method.value == "lookup" else factor.expr
                for factor in term.factors
                if factor.eval_method.value != "literal"
            ]
            if len(factors) > MOST_FACTORS:
                raise ValueError(f"An interaction may have {MOST_FACTORS} parts at most.")
            for n in range(len(factors)):
                for part in combinations(factors, n + 1):
                    terms.setdefault(frozenset(part), part)
        _require_few(len(terms))
        columns_of(terms.values())  # which checks each expression
    except Exception as error:  # formulaic raises many kinds on what it cannot parse
        reason = str(error).partition("\n")[0]  # formulaic adds the formula in terminal colours
        raise ValueError(f"The formula {formula!r:.200} cannot be used. {reason}") from None
    return tuple(terms.values())


def without_r_names(formula: str) -> str:
    """Write R's ``factor(x)`` and ``as.factor(x)`` as ``C(x)``."""
    return re.sub(r"(?<![\w.])(as\.)?factor\(", "C(", formula)


def columns_of(terms: Iterable[Iterable[str]]) -> list[str]:
    """Return the columns that some terms use."""
    nodes = (node for term in terms for factor in term for node in _walk(expression(factor)))
    return list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))


def expression(factor: str) -> ast.expr:
    """Parse a factor. A column in backticks becomes a name like any other."""
    names: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        names[alias := f"_quoted_{len(names)}_"] = match[1]
        return alias

    tree = ast.parse(_QUOTED.sub(stand_in, factor).strip(), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree


def function_of(node: ast.expr) -> str | None:
    """Return the name of the function that a node calls, without any ``np.``."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np"), name)):
            return name
    return None


def options_of(call: ast.Call) -> dict[str, Any]:
    """Return the numbers that a curve is given after its column."""
    name = function_of(call) or ""
    known = CURVES[name]
    given = dict(zip(known, call.args[1:], strict=False)) | {k.arg: k.value for k in call.keywords}
    if len(call.args) > 1 + len(known) or not given.keys() <= set(known):
        raise ValueError(f"After its column, {name}() takes only {', '.join(known)}.")
    try:
        return {str(option): ast.literal_eval(value) for option, value in given.items()}
    except (ValueError, TypeError):
        raise ValueError(f"The options of {name}() must be plain numbers.") from None


def _walk(node: ast.expr, depth: int = 0) -> Iterator[ast.expr]:
    """Yield the parts of an expression that have a value, and refuse all that is not allowed."""
    name, parts = function_of(node), []
    match node:
        case _ if depth > MOST_DEPTH:
            raise ValueError("It is nested too deeply.")
        case ast.Constant(int(number)) if number >= 2**63:
            raise ValueError("It has a number that is too large.")
        case ast.Name() | ast.Constant(int() | float() | str()):
            pass
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            parts = [operand]
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            parts = [left, right]
        case ast.Compare(left, [test], [right]) if type(test) in OPERATORS:
            parts = [left, right]
        case ast.Call(_, [column, *_]) if name in (*CURVES, "C"):
            if depth:
                raise ValueError(f"{name}() cannot stand inside another expression.")
            if name in CURVES:
                options_of(node)
            parts = [column]  # no category is a reference here, so contrasts do not matter
        case ast.Call(_, [column], []) if name in FUNCTIONS:
            parts = [column]
        case _:
            raise ValueError(
                f"It has {ast.unparse(node)!r:.80}, but may have only columns, numbers, operators "
                f"and {', '.join(FUNCTIONS)}. Work out anything else as a column of the table."
            )
    yield node
    for part in parts:
        yield from _walk(part, depth + 1)


def _quoted(column: str) -> str:
    is_plain = column.isascii() and column.isidentifier() and not iskeyword(column)
    return column if is_plain else f"`{column}`"


def _count_terms(node: Any) -> int:
    """Return at least the number of products that expanding a formula goes through."""
    if not hasattr(node, "operator"):
        return 1
    sizes = [_count_terms(part) for part in node.args]
    if node.operator.symbol in ("**", "^"):
        power = getattr(list(node.args)[1], "token", "")
        if not (power.isdecimal() and int(power) <= MOST_FACTORS):
            raise ValueError(f"The power of some terms must be from 1 to {MOST_FACTORS}.")
        return min(sizes[0] ** max(1, int(power)), MOST_TERMS**2)
    if node.operator.symbol in ("*", ":"):
        return prod(sizes) + sum(sizes) * (node.operator.symbol == "*")
    return sum(sizes)


def _require_few(n_terms: int, most: int = MOST_TERMS) -> None:
    if n_terms > most:
        raise ValueError(f"It has too many terms; the limit is {MOST_TERMS}. Leave some out.")
