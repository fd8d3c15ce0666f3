"""Weighted least squares for all topics at once, with errors by the jackknife over clusters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from sktopic._utils.memory import FLOATS_AT_ONCE
from sktopic._utils.messages import name_some
from sktopic._utils.types import Floats
from sktopic.inspection._effects.sample import Sample

EXACT_CLUSTERS = 128  # in the degrees of freedom, less influential ones count as independent
WHOLE = 1 - 1e-9  # a leverage above this means that nothing else informs a term


class Estimates(NamedTuple):
    """Each array is contrasts × topics. An error that cannot be known is NaN."""

    values: Floats
    variances: Floats
    dfs: Floats


def regress(
    design: Floats, terms: list[str], shares: Floats, sample: Sample, asked: Floats
) -> Estimates:
    """Return ``asked @ coefficients``, with its CR3 variance, which is HC3 without clusters."""
    if len(design) <= len(terms):
        raise ValueError(
            f"{len(design):,} documents are too few for {len(terms):,} terms. Use fewer."
        )
    roots = np.sqrt(sample.weights)[:, None]
    scales = np.maximum(np.linalg.norm(design * roots, axis=0), 1e-300)
    basis, triangle = linalg.qr(design * roots / scales, mode="economic")
    if redundant := [t for t, d in zip(terms, triangle.diagonal(), strict=True) if abs(d) < 1e-11]:
        raise ValueError(
            f"The term(s) {name_some(redundant)} follow from the others. Leave them out; "
            "for cr() or cc(), add constraints='center'."
        )
    projected = basis.T @ (shares * roots)
    residuals = shares * roots - basis @ projected
    contrasts = linalg.solve_triangular(triangle, (asked / scales).T, trans="T").T
    jackknife = Jackknife(np.ascontiguousarray(basis), sample)
    variances, dfs = np.empty((2, len(asked), shares.shape[1]))
    step = 1 + FLOATS_AT_ONCE // len(design)
    for start in range(0, len(asked), step):
        for row, influence in enumerate(contrasts[start:][:step] @ jackknife.inflated.T, start):
            changes = jackknife.by_cluster(influence) @ residuals
            variances[row] = np.einsum("gk,gk->k", changes, changes)
            dfs[row] = jackknife.degrees_of_freedom(influence)
    lost = linalg.norm(contrasts @ jackknife.lost.T, axis=1) > 1e-6 * linalg.norm(contrasts, axis=1)
    variances[lost] = dfs[lost] = np.nan
    return Estimates(contrasts @ projected, variances, dfs)


class Jackknife:
    """How the coefficients of an orthonormal basis change if one cluster is left out."""

    def __init__(self, basis: Floats, sample: Sample) -> None:
        self.basis, self.clusters = basis, sample.clusters
        sizes = np.bincount(self.clusters)
        self._order, self._starts = np.argsort(self.clusters, kind="stable"), np.append(0, sizes)
        self._starts = self._starts.cumsum()
        # Sampling weights say nothing of a document's variance, so they scale it with the row.
        self._variances = sample.given_weights / sample.given_weights.mean()
        self._moments = basis.T @ (basis * self._variances[:, None])
        self.inflated, lost = np.empty_like(basis), [basis[:0]]
        for size in np.unique(sizes):
            rows = self._order[self._starts[:-1][sizes == size, None] + np.arange(size)]
            left, roots, right = _svd(basis[rows])
            is_kept = np.square(roots) < WHOLE
            gains = is_kept * roots / np.where(is_kept, 1 - np.square(roots), 1)
            self.inflated[rows] = left * gains[:, None] @ right
            lost.append(right[~is_kept])
        self.lost = np.vstack(lost)  # the directions that a single cluster decides

    def by_cluster(self, values: Floats) -> sparse.csr_array:
        """Return the matrix that sums rows, times `values`, within each cluster."""
        return sparse.csr_array((values[self._order], self._order, self._starts))

    def degrees_of_freedom(self, influence: Floats) -> float:
        """Match a χ² to the first two moments of a variance estimate (Bell and McCaffrey)."""
        own = np.bincount(self.clusters, self._variances * np.square(influence))
        n_rest = max(0, len(own) - EXACT_CLUSTERS)
        rest, top = np.split(np.argpartition(own, n_rest), [n_rest])
        rows = self.by_cluster(influence)[top]
        plain, weighted = rows @ self.basis, rows.multiply(self._variances) @ self.basis
        mixed = plain @ weighted.T
        covariance = np.diag(own[top]) - mixed - mixed.T + plain @ self._moments @ plain.T
        mean = covariance.trace() + own[rest].sum()
        spread = np.square(covariance).sum() + np.square(own[rest]).sum()
        most = max(1, len(own) - 1)
        return float(np.clip(mean**2 / spread, 1, most)) if spread else most


def _svd(blocks: Floats) -> tuple[Floats, Floats, Floats]:
    if blocks.shape[1] > 1:
        return np.linalg.svd(blocks, full_matrices=False)
    norms = linalg.norm(blocks, axis=2)  # far quicker for single rows
    return np.ones((len(blocks), 1, 1)), norms, blocks / norms.clip(1e-300)[:, None]


def pool(chains: Estimates, n_chains: int) -> tuple[Estimates, NDArray[np.float64]]:
    """Combine chains that lie side by side by Rubin's rules. Also return their variance."""
    values, within, dfs = (part.reshape(len(part), n_chains, -1) for part in chains)
    between = values.var(axis=1, ddof=1)
    total = within.mean(axis=1) + (1 + 1 / n_chains) * between
    part = (1 + 1 / n_chains) * between / total.clip(1e-300)
    dfs = 1 / (np.square(part) / (n_chains - 1) + np.square(1 - part) / dfs[:, 0])
    return Estimates(values.mean(axis=1), total, dfs), between
