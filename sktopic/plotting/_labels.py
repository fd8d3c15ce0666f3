"""Place texts so that none hides another: the numbers of a scatter plot, or a cloud's words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from sktopic._utils.types import Floats
from sktopic.plotting._style import GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIGIT_WIDTH, LINE_HEIGHT = 0.65, 1.2  # in font sizes
FARTHEST = 95  # typographic points between a number and its point
LEADER = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0}


def spiral(n: int) -> Floats:
    """Return n points that cover the unit disc evenly, from its centre outwards."""
    angles = np.arange(n) * np.pi * (3 - 5**0.5)  # multiples of the golden angle
    return (np.sqrt(np.arange(n) / n) * [np.cos(angles), np.sin(angles)]).T


def move_apart(centres: Floats, sizes: Floats, offsets: Floats, n_fixed: int = 0) -> Floats:
    """Move each box by the first offset, if any, at which it overlaps no earlier box.

    Returns the new centres. The first `n_fixed` boxes stay where they are.
    """
    centres = centres.copy()
    for i in range(n_fixed, len(centres)):
        (x, y), (width, height) = (centres[:i] - centres[i]).T, (sizes[:i] + sizes[i]).T / 2
        for batch in np.array_split(offsets, 20):
            overlaps = (np.abs(batch[:, :1] - x) < width) & (np.abs(batch[:, 1:] - y) < height)
            if len(free := batch[~overlaps.any(axis=1)]):
                centres[i] += free[0]
                break
    return centres


def number_points(
    ax: "Axes",
    points: Floats,
    numbers: Iterable[int],
    *,
    avoid: Floats | None = None,
    font_size: int = 8,
) -> None:
    """Write each number near its point, clear of the other numbers and the points in `avoid`."""
    from matplotlib.transforms import Affine2D

    ax.autoscale_view()
    ax.apply_aspect()
    to_points = ax.transData + Affine2D().scale(72 / ax.figure.dpi)
    centres = to_points.transform(points)
    labels = [str(number) for number in numbers]
    room = font_size * np.array([DIGIT_WIDTH * (max(map(len, labels)) + 0.7), LINE_HEIGHT])
    boxes, offsets = centres, FARTHEST * spiral(1000)
    if avoid is not None:  # a Pareto front, which leaves the upper right of its points empty
        boxes = np.vstack([to_points.transform(avoid), centres])
        offsets = offsets[(offsets > 0).all(axis=1)]
    n_fixed = len(boxes) - len(centres)
    places = move_apart(boxes, np.broadcast_to(room, boxes.shape), offsets, n_fixed)[n_fixed:]
    for point, offset, label in zip(points, places - centres, labels, strict=True):
        ax.annotate(
            label,
            point,
            xytext=offset,
            textcoords="offset points",
            fontsize=font_size,
            ha="center",
            va="center_baseline",
            bbox={"pad": 0.5, "visible": False},  # the line to the point ends at this box
            arrowprops=LEADER if offset.any() else None,
        )
