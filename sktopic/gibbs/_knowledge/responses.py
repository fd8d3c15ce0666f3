"""A response for each document: reading it, regressing it on the topics, and its factor."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge

from sktopic._utils.compat import logistic_regression
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import warn
from sktopic._utils.threads import catch_warnings, one_blas_thread
from sktopic._utils.types import Floats
from sktopic.gibbs._kernels import load_kernels
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers

FEW_CLASSES = 20
LEARN_EVERY = 20  # sweeps between regressions, and before the first
STEPS_WHILE_SAMPLING, STEPS_AT_LAST = 15, 300  # of the logistic regression
SMALLEST_NOISE = 0.1  # of y's deviation: short texts could otherwise be made to fit it exactly


@dataclass
class Responses(Factor):
    """`values` are those of the documents that have a response: the `rows`."""

    values: NDArray[Any]
    rows: NDArray[np.intp]
    penalty: float
    coefficients: Floats | None = field(default=None, init=False)
    _kernel: Any = field(default=None, init=False)

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Set the response, once there are topics to regress it on."""
        if chain.n_sweeps < LEARN_EVERY:
            return
        if self._kernel is None or chain.n_sweeps % LEARN_EVERY == 0:
            lengths = np.maximum(chain.grid.doc_sizes, 1)
            shares = chain.doc_counts[self.rows] / lengths[self.rows, None]
            self._kernel = self._learn(shares, lengths)
        modifiers.response = self._kernel

    @abstractmethod
    def _learn(self, shares: Floats, lengths: NDArray[np.int64]) -> Any:
        """Regress the values on these rows' topic shares, and return the kernel's factor."""

    @abstractmethod
    def predictor(self, shares: Floats) -> tuple[Floats, Any]:
        """Return the coefficients and the intercept that `predict` uses."""


class RealResponses(Responses):
    """Responses that are normally distributed around a linear function of the shares."""

    def _learn(self, shares: Floats, lengths: NDArray[np.int64]) -> Any:
        standard = (self.values - self.values.mean()) / (self.values.std() or 1)
        with one_blas_thread():
            ridge = Ridge(self.penalty, fit_intercept=False).fit(shares, standard)
            squares = np.square(standard - ridge.predict(shares))[shares.any(axis=1)]
        self.coefficients = ridge.coef_
        self.noise = max(np.sqrt(squares.sum() / max(1, len(squares))), SMALLEST_NOISE)
        targets, scales = np.zeros((2, len(lengths)))
        targets[self.rows], scales[self.rows] = standard / self.noise, 1 / lengths[self.rows]
        return load_kernels().NormalResponse(ridge.coef_ / self.noise, targets, scales)

    def predictor(self, shares: Floats) -> tuple[Floats, Any]:
        """Fit a ridge regression."""
        with one_blas_thread():
            ridge = Ridge(self.penalty).fit(shares, self.values)
        return ridge.coef_, float(ridge.intercept_)


class ClassResponses(Responses):
    """Drawn from the softmax of linear functions of the shares. The values number the classes."""

    suits_clusters = True  # a real response takes a long ordinary chain to shape the topics
    memory = ("coefficients",)

    def _learn(self, shares: Floats, lengths: NDArray[np.int64]) -> Any:
        regression = logistic_regression(
            self.penalty, fit_intercept=False, max_iter=STEPS_WHILE_SAMPLING, warm_start=True
        )
        if (last := self.coefficients) is not None:
            regression.coef_ = last.T if last.shape[1] > 2 else 2 * last.T[1:]
        self.coefficients = self._regress(regression, shares)[0].T
        distinct, length_ids = np.unique(lengths, return_inverse=True)
        require_memory(
            12 * len(distinct) * self.coefficients.size,
            f"Weighing {self.coefficients.shape[1]:,} classes",
            "Merge some, or use fewer topics.",
        )
        classes = np.full(len(lengths), -1)
        classes[self.rows] = self.values
        return load_kernels().SoftmaxResponse(self.coefficients, classes, distinct, length_ids)

    def predictor(self, shares: Floats) -> tuple[Floats, Any]:
        """Fit a logistic regression."""
        return self._regress(logistic_regression(self.penalty, max_iter=STEPS_AT_LAST), shares)

    def _regress(self, regression: Any, shares: Floats) -> tuple[Floats, Floats]:
        with one_blas_thread(), catch_warnings(action="ignore", category=ConvergenceWarning):
            regression.fit(shares, self.values)
        if len(regression.classes_) > 2:
            return regression.coef_, regression.intercept_
        halves = np.array([-0.5, 0.5])  # two classes come as one row
        return halves[:, None] * regression.coef_, halves * regression.intercept_


def read_responses(
    y: Any, kind: str, n_documents: int, penalty: float
) -> tuple[Responses, NDArray[Any] | None]:
    """Return the factor, and the classes if the response is categorical."""
    cells = np.asarray(y) if hasattr(y, "__array__") else np.array(y, dtype=object)
    if cells.shape not in ((n_documents,), (n_documents, 1)):
        raise ValueError(
            f"y must have one value for each of the {n_documents:,} documents, but has shape "
            f"{cells.shape}. For several labels a document, use LabeledLDA."
        )
    cells = cells.ravel()
    is_given = ~pd.isna(cells)
    if cells.dtype.kind in "OU":
        is_given[is_given] = cells[is_given] != ""
    rows = np.flatnonzero(is_given)
    if not len(rows):
        raise ValueError("y is missing for every document. Pass some values, or no y.")
    values = pd.Series(cells[rows]).infer_objects().to_numpy()
    kind = _guess_kind(y, values) if kind == "auto" else kind
    if kind == "real":
        if values.dtype.kind not in "fiub" or not np.all(np.abs(values, dtype=float) < 1e150):
            raise ValueError("A real response must be finite numbers, with NaN for a missing one.")
        return RealResponses(values.astype(float), rows, penalty), None
    try:
        classes, numbers = np.unique(values, return_inverse=True)
    except (TypeError, ValueError):
        raise ValueError("The classes in y must be all strings or all numbers.") from None
    most = min(load_kernels().MAX_CLASSES, max(FEW_CLASSES, len(rows) // 2))
    if not 2 <= len(classes) <= most:
        raise ValueError(
            f"y has {len(classes):,} class(es) among {len(rows):,} sample(s), but there must be "
            f'2 to {most:,}. If it is a quantity, pass response="real".'
        )
    return ClassResponses(numbers, rows, penalty), classes


def _guess_kind(y: Any, values: NDArray[Any]) -> str:
    """Guess from the type, and warn where whole numbers look like the other kind."""
    declared = str(getattr(y, "dtype", "")).lower()
    if values.dtype.kind not in "fiu" or declared.startswith("cat"):
        return "categorical"
    distinct = np.unique(values)
    is_real = values.dtype.kind == "f" and "int" not in declared and distinct.tolist() != [0, 1]
    kind = "real" if is_real else "categorical"
    if is_real == (len(distinct) <= FEW_CLASSES) and np.all(distinct == np.round(distinct)):
        warn(
            f"y holds {len(distinct):,} distinct whole numbers, and is taken as {kind}. Say which "
            'it is, with response="real" or "categorical".'
        )
    return kind
