"""Numbering the points of a scatter plot, so that no number hides another."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from sktopic._types import Floats
from sktopic.plotting._style import GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIGIT_WIDTH, LINE_HEIGHT = 0.65, 1.2  # in font sizes
LEADER = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0}
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)

# Places to try, nearest first: a sunflower's spiral, in points from the labelled one.
_TURNS = np.arange(1000)
OFFSETS = (3 * _TURNS**0.5 * [np.cos(_TURNS * GOLDEN_ANGLE), np.sin(_TURNS * GOLDEN_ANGLE)]).T


def number_points(
    ax: "Axes",
    points: Floats,
    numbers: Iterable[int],
    *,
    avoid: Floats | None = None,
    font_size: int = 8,
) -> None:
    """Write each number as near to its point as the earlier ones, and `avoid`, allow."""
    from matplotlib.transforms import Affine2D

    ax.autoscale_view()
    ax.apply_aspect()
    to_points = ax.transData + Affine2D().scale(72 / ax.figure.dpi)
    centres = to_points.transform(points)
    labels = [str(number) for number in numbers]
    room = font_size * np.array([DIGIT_WIDTH * (max(map(len, labels)) + 0.7), LINE_HEIGHT])
    taken = np.empty((0, 2)) if avoid is None else to_points.transform(avoid)
    # Nothing lies above and to the right of a front, so that is where its numbers go.
    offsets = OFFSETS if avoid is None else OFFSETS[(OFFSETS > 0).all(axis=1)]
    for point, centre, label in zip(points, centres, labels, strict=True):
        crowding = (np.abs((centre + offsets)[:, None] - taken) < room).all(axis=2).sum(axis=1)
        offset = offsets[crowding.argmin()]
        taken = np.vstack([taken, centre + offset])
        ax.annotate(
            label,
            point,
            xytext=offset,
            textcoords="offset points",
            fontsize=font_size,
            ha="center",
            va="center_baseline",
            bbox={"pad": 0.5, "visible": False},  # where the leader stops
            arrowprops=LEADER if offset.any() else None,
        )
