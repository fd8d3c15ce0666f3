"""Choosing the next point, as a pure function of the space, the history and a seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import moocore
import numpy as np
import skopt
from numpy.typing import NDArray
from scipy.stats import qmc
from sklearn.base import clone
from skopt.acquisition import gaussian_ei, gaussian_lcb, gaussian_pi
from skopt.utils import cook_estimator

from sktopic._utils.threads import catch_warnings, one_blas_thread
from sktopic._utils.types import Floats
from sktopic.model_selection._front import nadir
from sktopic.model_selection._space import Choices, Point, Range, Space

SURROGATES = {"gp": "GP", "random_forest": "RF", "extra_trees": "ET", "random": None}
ACQUISITIONS = {"ei": "EI", "pi": "PI", "ucb": "LCB"}  # scikit-optimize minimises
N_RANDOM, N_NEARBY = 2000, 1000  # candidates drawn anywhere, and near the best points
MOST_LISTED = 20_000  # the largest space that is listed whole, once no drawn candidate is new
STEP_SIZES = (0.01, 0.05, 0.2)  # how far nearby candidates stray, as a share of each range
N_SCALARIZATIONS = 128  # random weightings of the objectives in each step
FRONT_KAPPA = 0.3  # standard deviations in a bound; few, as the random weightings explore too

Acquisition = Callable[[Floats], Floats]
"""Tells how much each point is worth trying. Greater is better."""


@dataclass(frozen=True)
class Strategy:
    """How points are proposed."""

    surrogate: Any  # scikit-optimize's name for it, a regressor, or None for random search
    n_initial_points: int | None = None
    acquisition: str = "EI"
    margins: dict[str, float] = field(default_factory=dict)  # skopt's xi and kappa; more explores
    scalarization: str | None = None  # for several objectives
    reference: Floats | None = None  # scores below it are of no interest
    constraint: Callable[[list[Any]], bool] | None = None

    def n_initial(self, space: Space) -> int:
        """Return how many trials come before the surrogate's first."""
        return self.n_initial_points or len(space.dimensions) + 2


def propose(
    space: Space,
    strategy: Strategy,
    starts: Sequence[Point],
    points: Sequence[Point],
    scores: Floats,
    seed: Sequence[int],
) -> Point | None:
    """Return a point that is not among `points`, or None if there is none left.

    `scores` has a column for each objective and a row for each of the first points, with NaN
    for a failure. The other points are under way. The `starts` come first, then a Latin
    hypercube, and then the candidates that the surrogate finds most promising.
    """
    seen = set(points)

    def first_new(candidates: Any) -> Point | None:
        for point in map(tuple, np.asarray(candidates).tolist()):
            if point not in seen and (
                strategy.constraint is None or strategy.constraint([*space.params(point).values()])
            ):
                return point
        return None

    if point := first_new(starts):
        return point
    n_dimensions, n_initial = len(space.dimensions), strategy.n_initial(space)
    if strategy.surrogate is not None and len(points) < n_initial:
        cube = qmc.LatinHypercube(n_dimensions, seed=np.random.default_rng([*seed, 0]))
        if point := first_new(space.from_unit(cube.random(max(1, n_initial - len(starts))))):
            return point

    rng = np.random.default_rng([*seed, 1, len(points)])
    pool = space.from_unit(rng.random((N_RANDOM, n_dimensions)))
    has_model = strategy.surrogate is not None and len(points) >= n_initial and space.size > 1
    if has_model and np.isfinite(scores).all(axis=1).any():
        targets, corner = _targets(scores, len(points), strategy.reference)
        with one_blas_thread(), catch_warnings(action="ignore"):
            surrogate = _Surrogate(space, strategy, np.array(points), rng)
            merit, suggested = surrogate.fit(targets, corner)
            best = np.array(points)[moocore.is_nondominated(targets, maximise=True)]
            pool = np.vstack([suggested, pool, _nearby(space, best, rng)])
            pool = pool[np.argsort(-merit(pool), kind="stable")]
    if (point := first_new(pool)) is None and space.size <= MOST_LISTED:
        return first_new(rng.permutation(space.all_points()))
    return point


def make_optimizer(
    dimensions: list[Any], surrogate: Any, seed: int, **options: Any
) -> skopt.Optimizer:
    """Return scikit-optimize's optimizer, with no random points to begin with."""
    rng = np.random.RandomState(seed)
    if isinstance(surrogate, str):
        # The optimizer would also set n_jobs, which its GP refuses since scikit-learn 1.10.
        surrogate = cook_estimator(surrogate, dimensions, random_state=rng.randint(2**31 - 1))
    return skopt.Optimizer(dimensions, surrogate, n_initial_points=0, random_state=rng, **options)


def _targets(scores: Floats, n_points: int, reference: Floats | None) -> tuple[Floats, Floats]:
    """Return the standardised scores, and the hypervolume's reference point on that scale.

    A failure counts as a little below the worst score, and a trial under way as the median.
    """
    failed = np.isnan(scores)  # a failed trial is NaN in every objective
    sound = scores[~failed[:, 0]]
    size = np.abs(sound).max(axis=0)  # scale first, or the variance could overflow
    size[size == 0] = 1
    worst = nadir(sound / size)
    pending = np.tile(np.median(sound / size, axis=0), (n_points - len(scores), 1))
    targets = np.vstack([np.where(failed, worst, scores / size), pending])
    centre, spread = targets.mean(axis=0), np.maximum(targets.std(axis=0), 1e-12)
    corner = worst if reference is None else reference / size
    return (targets - centre) / spread, (corner - centre) / spread


def _nearby(space: Space, centres: Floats, rng: np.random.Generator) -> Floats:
    """Draw points near the best ones, where random candidates are too sparse."""
    nearby = centres[rng.integers(len(centres), size=N_NEARBY)]
    steps = rng.choice(STEP_SIZES, N_NEARBY)
    for column, dimension in zip(nearby.T, space.dimensions.values(), strict=True):
        if isinstance(dimension, Range):
            unit = dimension.to_unit(column) + rng.normal(0, steps)
            column[:] = dimension.from_unit(np.clip(unit, 0, 1))
        else:
            changed = rng.random(N_NEARBY) < steps
            column[changed] = dimension.from_unit(rng.random(changed.sum()))
    return nearby


class _Surrogate:
    """A fresh `skopt.Optimizer`, which sees ranges as [0, 1] and choices as indices."""

    def __init__(
        self, space: Space, strategy: Strategy, points: Floats, rng: np.random.Generator
    ) -> None:
        self.strategy, self.points, self.rng = strategy, points, rng
        self.free = {i: d for i, d in enumerate(space.dimensions.values()) if d.size > 1}
        self.optimizer = make_optimizer(
            [
                skopt.space.Categorical(range(len(d.values)))
                if isinstance(d, Choices)
                else skopt.space.Real(0.0, 1.0)
                for d in self.free.values()
            ],
            strategy.surrogate,
            int(rng.integers(2**31)),
            acq_func=strategy.acquisition,
            acq_func_kwargs=strategy.margins,
            acq_optimizer_kwargs={"n_points": N_RANDOM // 2, "n_restarts_optimizer": 3},
        )
        if strategy.surrogate in ("RF", "ET"):
            # A forest takes the spread within a leaf for uncertainty. With several trials in a
            # leaf, a steep region would always seem worth exploring.
            self.optimizer.base_estimator_.set_params(min_samples_leaf=1)

    def fit(self, targets: Floats, corner: Floats) -> tuple[Acquisition, Floats]:
        """Return the acquisition function, and with one objective skopt's own optimum of it."""
        if self.strategy.scalarization is not None:
            return self._scalarized_bound(targets, corner), self.points[:0]
        losses = -targets[:, 0]
        model = self.optimizer.tell(self._inputs(self.points), losses.tolist()).models[-1]
        suggested = self.points[:1].copy()
        for (i, dimension), x in zip(self.free.items(), self.optimizer.ask(), strict=True):
            suggested[0, i] = x if isinstance(dimension, Choices) else dimension.from_unit(x)

        def merit(points: Floats) -> Floats:
            features, margins = self._features(points), self.strategy.margins
            if self.strategy.acquisition == "LCB":
                return -gaussian_lcb(features, model, margins.get("kappa", 1.96))
            gain = gaussian_ei if self.strategy.acquisition == "EI" else gaussian_pi
            return gain(features, model, losses.min(), margins.get("xi", 0.01))

        return merit, suggested

    def _scalarized_bound(self, targets: Floats, corner: Floats) -> Acquisition:
        """Return how far the upper confidence bounds pass the front, by random scalarisations.

        A scalarisation turns several scores into one. Paria et al. (2019) draw one in each step,
        which often favours a known part of the front. The mean over many favours its gaps.
        """
        seen = self._features(self.points)
        models = [clone(self.optimizer.base_estimator_).fit(seen, -y) for y in targets.T]
        weights = np.abs(self.rng.normal(size=(N_SCALARIZATIONS, len(models))))
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        front = targets[moocore.is_nondominated(targets, maximise=True)]
        span = np.maximum(front.max(axis=0) - corner, 1.0)

        def scalarize(values: Floats) -> Floats:
            scaled = (values - corner) / span
            if self.strategy.scalarization == "linear":
                return scaled @ weights.T
            reach = (scaled[:, None] / weights).min(axis=2)
            # Raised to the number of objectives, the mean distance along the weights' directions
            # is proportional to the hypervolume (Golovin and Zhang, 2020).
            return np.sign(reach) * np.abs(reach) ** len(models)

        def merit(points: Floats) -> Floats:
            features = self._features(points)
            bounds = np.column_stack([-gaussian_lcb(features, m, FRONT_KAPPA) for m in models])
            gains = scalarize(bounds) - scalarize(front).max(axis=0)
            best = gains.max(axis=1)  # ranks the points that gain under no weighting
            return np.where(best > 0, np.maximum(gains, 0).mean(axis=1), best)

        return merit

    def _inputs(self, points: Floats) -> list[list[Any]]:
        columns: list[NDArray[Any]] = [
            points[:, i].astype(int) if isinstance(d, Choices) else d.to_unit(points[:, i])
            for i, d in self.free.items()
        ]
        return list(map(list, zip(*(column.tolist() for column in columns), strict=True)))

    def _features(self, points: Floats) -> Floats:
        return self.optimizer.space.transform(self._inputs(points))
