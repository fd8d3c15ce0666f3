"""An estimator's parameters as form fields, from its own constraints and docstring."""

import inspect
import math
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from sklearn.base import clone

from sktopic._utils.compat import Interval, StrOptions
from sktopic._utils.estimator import documented
from sktopic.base._tags import named_columns, tags_of
from sktopic.model_selection._space import LARGEST_INTEGER

NOT_OFFERED = {
    *("random_state", "vectorizer"),  # other parts of the form set these
    *("callbacks", "checkpoint_interval", "verbose", "vocabulary", "warm_start"),
    *("grow_vocabulary", "half_life", "total_samples"),  # for partial_fit
}
PLAIN_TITLES = {
    "n_components": "Topics",
    "init": "Start",
    "n_init": "Chains",
    "n_iter": "Trials",
    "n_initial_points": "Initial trials",
    "n_jobs": "Threads",
    "max_iter": "Passes",
    "random_state": "Seed",
    "min_df": "Fewest documents",
    "max_df": "Most documents",
    "min_count": "Fewest occurrences",
    "max_count": "Most occurrences",
    "min_length": "Shortest word",
    "max_length": "Longest word",
    "phrase_min_df": "Fewest documents for a phrase",
    "strip_urls": "Strip addresses",
    "strip_social": "Strip social media's marks",
    "max_features": "Most words",
    "doc_features": "Columns with features",
    "prevalence": "Formula for topics' shares",
    "content": "Column for topics' wording",
    "doc_topic_prior": "Prior on documents' topics",
    "topic_word_prior": "Prior on topics' words",
}
_WORD_LISTS = ("array-like", list, set)
_PLAIN_NAME = re.compile(r"[\w -]+(:\d+)?")  # so neither a path nor code


@dataclass(frozen=True)
class Parameter:
    """One parameter, and how it is written in a form."""

    estimator: Any
    name: str

    @property
    def default(self) -> Any:
        """Its value if the form leaves it alone."""
        return getattr(self.estimator, self.name)

    @property
    def title(self) -> str:
        """Its name for people who do not write code."""
        spelt_out = self.name.removeprefix("n_").replace("_", " ").capitalize()
        return PLAIN_TITLES.get(self.name, spelt_out)

    @property
    def help(self) -> str:
        """What the estimator's docstring says of it."""
        entry = documented(type(self.estimator), "param").get(self.name)
        return " ".join(((entry and entry.description) or "").replace("`", "").split())

    @property
    def options(self) -> list[Any]:
        """The values that have a name."""
        texts = (c.options for c in self._constraints if isinstance(c, StrOptions))
        switches = [True, False] if "boolean" in self._constraints else []
        return [*sorted(set().union(*texts)), *switches, *[None] * (None in self._constraints)]

    @property
    def kind(self) -> str | None:
        """How it is typed; None if a form must not or cannot set it."""
        constraints = self._constraints
        if os.PathLike in constraints:
            return None
        if self._number_types:
            return "number"
        if Mapping in constraints:
            return "named groups"
        if str in constraints:
            return "name"
        if Collection in constraints:
            return "groups"
        if any(kind in constraints for kind in _WORD_LISTS):
            return "words"
        return "option" if len(self.options) > 1 else None

    @property
    def names_columns(self) -> bool:
        """Whether its value names one or more of the corpus's columns."""
        return self.is_formula or self.name in tags_of(self.estimator).column_parameters

    @property
    def is_formula(self) -> bool:
        """Whether its value is a formula of the corpus's columns."""
        return self.name in tags_of(self.estimator).formula_parameters

    def columns(self, value: Any) -> list[str]:
        """Return the columns that a value names. A formula that is not allowed raises."""
        return named_columns(tags_of(self.estimator), self.name, value)

    def show(self, value: Any) -> str:
        """Write a value as `read` takes it."""
        if isinstance(value, dict):
            return "\n".join(f"{name}: {', '.join(words)}" for name, words in value.items())
        if isinstance(value, list):
            return ("\n" if self.kind == "groups" else ", ").join(
                item if isinstance(item, str) else ", ".join(item) for item in value
            )
        if isinstance(value, bool):
            return "yes" if value else "no"
        if value is None:
            return "" if self.default is None and self.kind != "option" else "none"
        return str(value)

    def read(self, text: str) -> Any:
        """Return the value that was typed, or raise a ValueError that says what is allowed."""
        text = text.strip()
        if text in ("", self.show(self.default)):
            return self.default
        named = {self.show(option): option for option in self.options}
        named |= {"none": None} if None in self._constraints else {}
        value = named[text.lower()] if text.lower() in named else self._parse(text)
        try:
            clone(self.estimator).set_params(**{self.name: value})._validate_params()
        except ValueError:
            raise self._refusal() from None
        return value

    @property
    def _constraints(self) -> list[Any]:
        return self.estimator._parameter_constraints.get(self.name, [])

    @property
    def _number_types(self) -> set[type]:
        given = [c.type if isinstance(c, Interval) else c for c in self._constraints]
        types = [Integral if kind == "random_state" else kind for kind in given]
        numbers = (kind for kind in types if isinstance(kind, type) and issubclass(kind, Real))
        return {int if kind is Integral else float for kind in numbers}

    def _parse(self, text: str) -> Any:
        lines = [line for line in text.splitlines() if line.strip()]
        match self.kind:
            case "number":
                return self._number(text)
            case "words":
                return _words(text)
            case "groups":
                return list(map(_words, lines))
            case "named groups":
                pairs = [line.partition(":") for line in lines]
                groups = {name.strip(): _words(words) for name, _, words in pairs}
                if len(groups) < len(lines) or not all(groups) or not all(groups.values()):
                    raise ValueError("Give each line its own name, as in “sport: match, team”.")
                return groups
            case "name" if self.is_formula:
                self.columns(text)
            case "name":
                names = _words(text)
                # A column may have any name, as it is checked against the corpus's own.
                if not names or not (self.names_columns or all(map(_PLAIN_NAME.fullmatch, names))):
                    raise ValueError("Use only letters, digits, spaces and hyphens.")
                return names[0] if len(names) == 1 else names
        return text

    def _number(self, text: str) -> float:
        try:
            is_whole = int in self._number_types and re.fullmatch(r"[-+]?\d+", text)
            number = int(text) if is_whole else float(text)
        except ValueError:
            raise self._refusal() from None
        if abs(number) > LARGEST_INTEGER:
            raise ValueError("That number is too large.")
        return number

    def _refusal(self) -> ValueError:
        allowed = [_in_words(c) for c in self._constraints if isinstance(c, Interval)]
        if self.kind == "number" and not allowed:
            allowed = ["a whole number"]
        allowed += [f"“{self.show(option) or 'none'}”" for option in self.options]
        return ValueError(f"Enter {' or '.join(allowed) or 'another value'}.")


def parameters(estimator: Any) -> list[Parameter]:
    """Return the parameters that a form offers, in the order of the constructor."""
    names = inspect.signature(type(estimator)).parameters
    found = (Parameter(estimator, name) for name in names if name not in NOT_OFFERED)
    return [parameter for parameter in found if parameter.kind]


def _words(text: str) -> list[str]:
    return [word.strip() for word in re.split(r"[,\n]", text) if word.strip()]


def _in_words(interval: Any) -> str:
    words = "a whole number" if interval.type is Integral else "a number"
    if interval.left is not None and math.isfinite(interval.left):
        words += f" {'from' if interval.closed in ('left', 'both') else 'above'} {interval.left:g}"
    if interval.right is not None and math.isfinite(interval.right):
        words += f" {'to' if interval.closed in ('right', 'both') else 'below'} {interval.right:g}"
    return words
