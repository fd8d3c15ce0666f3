"""The neural models that read word counts alone."""

from dataclasses import KW_ONLY
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from scipy.linalg import polar

from sktopic._utils.compat import Interval, StrOptions
from sktopic._utils.estimator import estimator
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents
from sktopic.neural._base import NeuralTopicModel
from sktopic.neural._design import Design, Frozen, Inputs, Weights

if TYPE_CHECKING:
    from sktopic.neural._torch._vae import Fitted

ROTATION_STEPS, MOST_ROTATED = 100, 10_000


@estimator
class DirichletModel(NeuralTopicModel):
    """Base class of the models whose prior approximates a Dirichlet.

    Parameters
    ----------
    doc_topic_prior : float
        α of the symmetric Dirichlet, which Laplace's method turns into a Gaussian.
    learn_priors : bool
        Whether that Gaussian's means and variances are trained.

    Attributes
    ----------
    prior_mean_ : ndarray of shape (n_components,)
        The Gaussian's means. A document without words gets their softmax.
    prior_variance_ : ndarray of shape (n_components,)
        The Gaussian's variances.
    """

    _: KW_ONLY
    doc_topic_prior: float = 1.0
    learn_priors: bool = True

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **NeuralTopicModel._parameter_constraints,
        "doc_topic_prior": [Interval(Real, 1e-10, 1e10, closed="both")],
        "learn_priors": ["boolean"],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **NeuralTopicModel._search_space,
        "learn_priors": [True, False],
    }

    def _prepare(self, documents: Documents, inputs: Inputs) -> tuple[Design, Weights, Frozen]:
        design, start, frozen = super()._prepare(documents, inputs)
        variance = (1 - 1 / max(2, design.n_topics)) / float(self.doc_topic_prior)
        start["prior.log_variance"] = np.full(design.n_topics, np.log(variance))
        return design, start, {} if self.learn_priors else frozen

    def _conclude(self, network: "Fitted") -> None:
        super()._conclude(network)
        self.prior_mean_ = self._weights["prior.mean"].astype(float)
        self.prior_variance_ = np.exp(self._weights["prior.log_variance"].astype(float))


@estimator
class ProductModel(DirichletModel):
    """Base class of the models whose decoder is a product of experts.

    Parameters
    ----------
    word_ranking : {"weighted", "unweighted", "raw"}
        How `components_`, and so the top words, are computed. It does not affect θ. "unweighted" is
        the decoder's distribution for a document with one topic, in which rare words rank as high
        as common ones. "weighted" multiplies that by the square root of each word's frequency.
        "raw" is the softmax of the decoder's weights before batch normalisation, as in the thesis.
    """

    _: KW_ONLY
    word_ranking: Literal["weighted", "unweighted", "raw"] = "weighted"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **DirichletModel._parameter_constraints,
        "word_ranking": [StrOptions({"weighted", "unweighted", "raw"})],
    }
    _decoder = "product"

    def _topic_logits(self, network: "Fitted") -> Floats:
        if self.word_ranking == "raw":
            return self._weights["decoder.weight"].T.astype(float)
        power = 0.5 if self.word_ranking == "weighted" else 0
        return network.topic_logits() + power * self._weights["decoder.background"].T


@estimator
class ProdLDA(ProductModel):
    """LDA as an autoencoder, with a product of experts in place of the mixture.

    Its topics tend to be more coherent and more distinct than LDA's, and its perplexity
    worse. It needs the ``neural`` extra.

    References
    ----------
    A. Srivastava and C. Sutton, "Autoencoding variational inference for topic models",
    ICLR, 2017.

    S. Terragni, PhD thesis, section 3.2.

    Examples
    --------
    >>> from sktopic import ProdLDA
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> model = ProdLDA(n_components=2, random_state=0).fit(texts)
    >>> sorted(sorted(words) for words in model.top_words(3))
    [['banks', 'loans', 'raised'], ['cat', 'chased', 'dog']]
    """


@estimator
class NeuralLDA(DirichletModel):
    """LDA as an autoencoder: a document's words come from a mixture of topics.

    It needs the ``neural`` extra.

    References
    ----------
    A. Srivastava and C. Sutton, "Autoencoding variational inference for topic models",
    ICLR, 2017.

    Examples
    --------
    >>> from sktopic import NeuralLDA
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> model = NeuralLDA(n_components=2, random_state=0).fit(texts)
    >>> sorted(sorted(words) for words in model.top_words(3))
    [['banks', 'loans', 'raised'], ['cat', 'chased', 'dog']]
    """

    _decoder = "mixture"


@estimator
class NVDM(NeuralTopicModel):
    """The neural variational document model, whose latent vector h is a plain Gaussian.

    θ is the softmax of h. The model is the same under any rotation of h, so its axes have no
    meaning of their own. After training they are rotated to point at clusters of documents, and
    then read as topics. It needs the ``neural`` extra.

    References
    ----------
    Y. Miao, L. Yu and P. Blunsom, "Neural variational inference for text processing",
    ICML, 2016.

    S. Terragni, PhD thesis, equations 24 to 26.

    Examples
    --------
    >>> from sktopic import NVDM
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> model = NVDM(n_components=2, random_state=0).fit(texts)
    >>> sorted(sorted(words) for words in model.top_words(3))
    [['banks', 'loans', 'raised'], ['cat', 'chased', 'dog']]
    """

    _: KW_ONLY
    momentum: float = 0.9

    _decoder = "linear"

    def _orient(self, latents: Floats) -> None:
        self._rotation = _axes_through_clusters(latents[:: 1 + len(latents) // MOST_ROTATED])

    def _topic_logits(self, network: "Fitted") -> Floats:
        # A topic is a document that lies along one axis, as far out as is usual under the prior.
        corners = np.sqrt(len(self._rotation)) * self._rotation.T
        return corners @ network.topic_logits() + self._weights["decoder.background"].T

    def _shares(self, latents: Floats) -> Floats:
        return super()._shares(np.einsum("ij,jk->ik", latents, self._rotation))  # row by row


def _axes_through_clusters(points: Floats) -> Floats:
    """Return a rotation that makes each point's largest coordinate large (Yu and Shi, 2003)."""
    rotation = np.eye(points.shape[1])
    for _ in range(ROTATION_STEPS):
        sums = 1e-6 * rotation.T  # an axis without points moves as little as it can
        np.add.at(sums, (points @ rotation).argmax(axis=1), points)
        before, rotation = rotation, polar(sums.T)[0]
        if np.allclose(before, rotation):
            break
    return rotation
