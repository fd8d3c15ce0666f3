"""How often the words of topics occur together, and their pointwise mutual information."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.memory import require_memory
from sktopic._utils.messages import check_option, name_some, warn
from sktopic._utils.types import Floats
from sktopic.metrics._reference import pair_probabilities
from sktopic.preprocessing._vocabulary import Vocabulary

EPSILON = 1e-12
Unknown = Literal["worst", "drop", "raise"]


class Cooccurrence(NamedTuple):
    """Shares of windows, for a list of words down the rows and one across the columns."""

    rows: Floats  # (n, 1)
    columns: Floats  # (1, m)
    joint: Floats  # (n, m)

    def pmi(self, epsilon: float = EPSILON) -> Floats:
        """Return the PMI of each pair, or log ε if a word is absent."""
        return self._log_ratio(self.rows * self.columns, epsilon)

    def log_conditional(self, epsilon: float = EPSILON) -> Floats:
        """Return log P(column | row), or log ε if a word is absent."""
        return self._log_ratio(self.rows, epsilon)

    def npmi(self, epsilon: float = EPSILON) -> Floats:
        """Return the NPMI of each pair: -1 if a word is absent, 1 if both are everywhere."""
        smoothed = self.joint + epsilon
        scores = np.where(smoothed >= 1, 1.0, -1.0)
        usual = self._present() & (smoothed > 0) & (smoothed < 1)
        chance = (self.rows * self.columns)[usual]
        scores[usual] = np.log(smoothed[usual] / chance) / -np.log(smoothed[usual])
        return scores

    def _present(self) -> NDArray[np.bool_]:
        return (self.rows > 0) & (self.columns > 0)

    def _log_ratio(self, denominator: Floats, epsilon: float) -> Floats:
        ratio = np.full(self.joint.shape, epsilon)
        np.divide(self.joint + epsilon, denominator, out=ratio, where=self._present())
        return np.log(ratio)


def check_epsilon(epsilon: float, zero_allowed: bool) -> None:
    """Refuse a smoothing constant that could make a score infinite, or swamp the counts."""
    usable = isinstance(epsilon, Real) and 1e-300 <= float(epsilon) <= 1e-6
    if not usable and not (zero_allowed and epsilon == 0):
        zero = ", or be 0" if zero_allowed else ""
        raise ValueError(f"epsilon must lie between 1e-300 and 1e-6{zero}, not {epsilon!r}.")


def cooccurrences(
    blocks: Sequence[tuple[list[str], list[str]]],
    reference: Any,
    window_size: int | None,
    unknown: Unknown,
    vocabulary: Vocabulary | None,
) -> list[Cooccurrence]:
    """Count each block's row words with its column words, in one pass over the reference."""
    check_option("unknown", unknown, ["worst", "drop", "raise"])
    n_pairs = sum(len(rows) * len(columns) for rows, columns in blocks)
    require_memory(100 * n_pairs, f"Counting {n_pairs:,} pairs of words", "Lower top_n.")
    ids: dict[str, int] = {}
    numbered = [
        [np.array([ids.setdefault(word, len(ids)) for word in side]) for side in block]
        for block in blocks
    ]
    pairs = np.concatenate(
        [
            np.column_stack([rows.repeat(len(cols)), np.tile(cols, len(rows))])
            for rows, cols in numbered
        ]
    )
    single, joint = pair_probabilities(reference, list(ids), pairs, window_size, vocabulary)
    _report_absent([word for word, i in ids.items() if single[i] == 0], unknown)

    results, start = [], 0
    for rows, columns in numbered:
        block = joint[start : start + len(rows) * len(columns)].reshape(len(rows), -1)
        start += block.size
        if unknown == "drop":
            block = block[single[rows] > 0][:, single[columns] > 0]
            rows, columns = rows[single[rows] > 0], columns[single[columns] > 0]
        results.append(Cooccurrence(single[rows, None], single[None, columns], block))
    return results


def _report_absent(words: list[str], unknown: Unknown) -> None:
    if not words:
        return
    problem = f"{len(words):,} top word(s) never occur in the reference: {name_some(words)}."
    if unknown == "raise":
        raise ValueError(f"{problem} Use a larger reference, or unknown='worst'.")
    outcome = "They are left out." if unknown == "drop" else "Their pairs get the worst score."
    warn(f"{problem} {outcome} A larger reference would be fairer.")
