"""The columns that stand for a number in a model's design: a line, a polynomial or a spline."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sktopic._utils.memory import require_memory
from sktopic._utils.messages import check_count
from sktopic._utils.saved import saved
from sktopic._utils.types import Floats

MOST_DF, MOST_DEGREE, USUAL_DF = 100, 10, 10


@saved("CovariateCurve")
@dataclass(frozen=True)
class Curve:
    """A basis over the range of the training values. Beyond that range, it stays level."""

    kind: str  # "line", "poly", "bs" for B-splines, or "cr" for a natural cubic spline
    knots: list[float]  # with both ends of the range
    degree: int
    mean: float
    spread: float

    @classmethod
    def learn(
        cls, kind: str, values: Floats, df: Any = None, knots: Any = None, degree: Any = None
    ) -> Self:
        """Place the knots at quantiles, as formulaic does. `kind` may also be "s" or "ns"."""
        low, high, n_inner = float(values.min()), float(values.max()), 0
        if low == high:
            return cls("line", [low, high], 1, low, 1.0)
        if df is None and kind in ("s", "cr", "ns"):
            df = min(USUAL_DF, len(np.unique(values)) - 1)
        df = None if df is None else check_count(f"The df of {kind}()", df, 1, MOST_DF)
        if degree is None:
            degree = 1 if kind in ("line", "poly") else min(3, df or 3)
        degree = check_count(f"The degree of {kind}()", degree, 1, MOST_DEGREE)
        if df is not None:
            n_inner = {"ns": df - 1, "cr": df - 2}.get(kind, df - degree)
        if knots is None:
            among = np.unique(values) if kind in ("cr", "ns") else values
            knots = np.quantile(among, np.linspace(0, 1, max(n_inner, 0) + 2))
        elif not isinstance(knots, list | tuple) or not _are_numbers(knots):
            raise ValueError(f"The knots of {kind}() must be a list of up to {MOST_DF} numbers.")
        knots = np.unique(np.clip([low, *knots, high], low, high)).tolist()
        kind = {"s": "bs", "ns": "cr"}.get(kind, kind)
        return cls(kind, knots, degree, float(values.mean()), float(values.std()) or 1.0)

    @property
    def width(self) -> int:
        """The number of columns. A spline's sum to 1, as the columns of categories do."""
        splines = {"bs": len(self.knots) + self.degree - 1, "cr": len(self.knots)}
        return splines.get(self.kind, self.degree)

    def basis(self, values: Floats) -> Floats:
        """Return the columns at these values."""
        require_memory(24 * len(values) * self.width, "A curve of the formula", "Lower its df.")
        low, high = self.knots[0], self.knots[-1]
        values = values.clip(low, high)
        if self.kind == "line":
            return (values[:, None] - self.mean) / self.spread
        if self.kind == "poly":
            centred = 2 * (values - low) / (high - low) - 1
            return np.polynomial.legendre.legvander(centred, self.degree)[:, 1:].astype(float)
        from scipy.interpolate import BSpline, CubicSpline

        if self.kind == "cr":
            return CubicSpline(self.knots, np.eye(self.width), bc_type="natural")(values)
        knots = np.pad(self.knots, self.degree, mode="edge")
        return BSpline(knots, np.eye(self.width), self.degree)(values)

    def is_sound(self) -> bool:
        """Tell whether a curve from a file is one that `learn` might have made."""
        return (
            self.kind in ("line", "poly", "bs", "cr")
            and self.degree in range(1, 2 if self.kind == "line" else MOST_DEGREE + 1)
            and len(self.knots) > 1
            and _are_numbers([self.mean, self.spread, self.knots[0], self.knots[-1]])
            and _are_numbers(self.knots[1:-1])
            and (self.kind == "line" or bool((np.diff(self.knots) > 0).all()))
            and self.spread > 0
        )


def _are_numbers(values: Any) -> bool:
    return len(values) <= MOST_DF and all(
        type(value) in (int, float) and abs(value) < 1e150 for value in values
    )
