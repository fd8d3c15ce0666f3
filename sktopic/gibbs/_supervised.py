"""Supervised LDA."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.exceptions import NotFittedError
from sklearn.utils import ClassifierTags
from sklearn.utils.metaestimators import available_if

from sktopic._utils.compat import Interval, StrOptions
from sktopic._utils.estimator import estimator, forget
from sktopic._utils.types import Floats
from sktopic.base import TopicTags
from sktopic.base._documents import Documents
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._knowledge.responses import Responses, read_responses
from sktopic.gibbs._sampler.factors import Factor


def _may_classify(model: "SupervisedLDA") -> bool:
    return hasattr(model, "classes_") if hasattr(model, "coef_") else model.response != "real"


@estimator
class SupervisedLDA(GibbsTopicModel):
    """LDA whose topics also explain a number or a class for each document, and predict it.

    Pass the response as `y`; None or NaN marks a document without one. As for every model,
    `score` measures held-out words: to judge predictions, use a scorer such as "r2".

    Parameters
    ----------
    response : {"auto", "real", "categorical"}
        "auto" takes floats as real, unless they are 0 and 1, and anything else as classes.
    response_penalty : float
        The L2 penalty of the regression. A smaller value lets `y` shape the topics more.

    Attributes
    ----------
    coef_ : ndarray of shape (n_components,) or (n_classes, n_components)
        Each topic's effect on the response, or on each class's logit. It is fitted last, on the
        training documents' θ as `transform` gives it, which has not seen `y`.
    intercept_ : float or ndarray of shape (n_classes,)
        The intercept of that regression.
    classes_ : ndarray of shape (n_classes,)
        The classes in sorted order, if the response is categorical.

    References
    ----------
    D. Blei and J. McAuliffe, "Supervised topic models", NeurIPS, 2007.

    C. Wang, D. Blei and L. Fei-Fei, "Simultaneous image classification and annotation", CVPR,
    2009, for classes.

    Examples
    --------
    >>> from sktopic import SupervisedLDA
    >>> texts, stars = ["A fine, moving film.", "Dull and slow."] * 20, [4.5, 1.5] * 20
    >>> model = SupervisedLDA(2, random_state=0).fit(texts, stars)
    >>> model.predict(["So dull, so slow", "Fine and moving"]).round(1).tolist()
    [1.5, 4.5]
    """

    _: KW_ONLY
    response: Literal["auto", "real", "categorical"] = "auto"
    response_penalty: float = 0.1

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GibbsTopicModel._parameter_constraints,
        "response": [StrOptions({"auto", "real", "categorical"})],
        "response_penalty": [Interval(Real, 1e-6, 1e6, closed="both")],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **GibbsTopicModel._search_space,
        "response_penalty": (1e-3, 10.0, "log-uniform"),
    }

    def _factors(self, documents: Documents, n_topics: int, seed: int) -> list[Factor]:
        forget(self, "classes_", "coef_", "intercept_")
        if documents.y is None:
            return []
        responses, classes = read_responses(
            documents.y, self.response, documents.n_rows, float(self.response_penalty)
        )
        if classes is not None:
            self.classes_ = classes
        return [responses]

    def _conclude(self, documents: Documents, factors: Sequence[Factor], expected: Floats) -> None:
        for responses in (factor for factor in factors if isinstance(factor, Responses)):
            theta = self._infer(documents)[responses.rows]
            self.coef_, self.intercept_ = responses.predictor(theta)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each document's expected response, or its most probable class.

        Parameters
        ----------
        X : texts, token lists, table or count matrix
            The documents, in any form that `fit` takes.

        Returns
        -------
        y : ndarray of shape (n_documents,)
            The predictions.
        """
        linear = self._linear_prediction(X)
        return self.classes_[linear.argmax(axis=1)] if hasattr(self, "classes_") else linear

    @available_if(_may_classify)
    def predict_proba(self, X: Any) -> Floats:
        """Return each document's probability of each class.

        Parameters
        ----------
        X : texts, token lists, table or count matrix
            The documents, in any form that `fit` takes.

        Returns
        -------
        probabilities : ndarray of shape (n_documents, n_classes)
            In the order of `classes_`.
        """
        return softmax(self._linear_prediction(X), axis=1)

    def _linear_prediction(self, X: Any) -> Floats:
        if not hasattr(self, "coef_"):
            raise NotFittedError("This SupervisedLDA has learned no response. Call fit(X, y).")
        theta = np.ascontiguousarray(self.transform(X))
        return np.einsum("ik,...k->i...", theta, self.coef_) + self.intercept_

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.needs_labels = True
        if _may_classify(self):
            tags.classifier_tags = ClassifierTags()
        if hasattr(self, "classes_") or self.response == "categorical":
            tags.estimator_type = "classifier"  # for the scorers that read probabilities
        return tags
