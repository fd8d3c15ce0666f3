"""The neural relational topic model."""

from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from sktopic._links.edges import Pairs
from sktopic._links.prediction import LinkPredictorMixin, Nodes
from sktopic._utils.compat import Interval
from sktopic._utils.estimator import estimator
from sktopic._utils.saved import Sizes, saved
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents
from sktopic.neural._design import Design, Frozen, Inputs, Weights
from sktopic.neural._models import DirichletModel

if TYPE_CHECKING:
    from sktopic.neural._torch._vae import Fitted


@saved("LinkPerceptron", design=Design, weights=dict)
@dataclass(frozen=True)
class LinkPerceptron:
    """The trained part of the network that scores a pair of documents."""

    design: Design
    weights: Weights

    def logits(self, left: Nodes, right: Nodes, pairs: Pairs) -> Floats:
        """Return the log-odds of a link for some pairs."""
        return self._network().link_logits(left.shares[pairs[:, 0]], right.shares[pairs[:, 1]])

    def all_logits(self, left: Nodes, right: Nodes) -> Floats:
        """Return the log-odds for all pairs, as left × right."""
        network = self._network()
        rows = [network.link_logits(shares[None], right.shares) for shares in left.shares]
        return np.reshape(rows, (len(left.shares), len(right.shares)))

    def _network(self) -> "Fitted":
        from sktopic.neural._torch._vae import Fitted

        return Fitted(self.design, self.weights)

    def _is_in_range(self, sizes: Sizes) -> bool:
        return self.design.n_layers <= len(self.weights)


@saved(_link_function=LinkPerceptron)
@estimator
class NeuralRTM(LinkPredictorMixin, DirichletModel):
    """A stacked autoencoder of documents, trained together with a perceptron for their links.

    `X` is as for `RTM`. Links shape the training; a document's θ comes from its words alone.
    Without links, this is the thesis's SVAE. It needs the ``neural`` extra.

    Parameters
    ----------
    link_weight : float
        The weight in the loss of each link, and of the random non-link that is paired with it.

    References
    ----------
    H. Bai, Z. Chen, M. Lyu, I. King and Z. Xu, "Neural relational topic models for scientific
    article analysis", CIKM, 2018.

    S. Terragni, PhD thesis, section 4.3.4.

    Examples
    --------
    >>> from sktopic import NeuralRTM
    >>> from sktopic.datasets import make_document_network
    >>> corpus = make_document_network(100, 3, random_state=0).corpus
    >>> model = NeuralRTM(3, max_iter=10, random_state=0).fit(corpus)
    >>> model.predict_links([(0, 1), (0, 2)]).shape
    (2,)
    """

    _: KW_ONLY
    n_layers: int = 2
    momentum: float = 0.9
    link_weight: float = 10.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **DirichletModel._parameter_constraints,
        "link_weight": [Interval(Real, 0, 1e4, closed="both")],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **DirichletModel._search_space,
        "link_weight": (1.0, 100.0, "log-uniform"),
    }
    _decoder = "mixture"

    @available_if(lambda self: False)
    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Raise an error: links reach across batches, so this model has no `partial_fit`."""
        raise NotImplementedError

    def _inputs(self, documents: Documents, fitting: bool) -> Inputs:
        inputs = super()._inputs(documents, fitting)
        if not fitting:
            return inputs
        self._learn_network(documents)
        return replace(inputs, links=self._edges) if self.n_links_ else inputs

    def _prepare(self, documents: Documents, inputs: Inputs) -> tuple[Design, Weights, Frozen]:
        design, start, frozen = super()._prepare(documents, inputs)
        return replace(design, predicts_links=bool(self.n_links_)), start, frozen

    def _conclude(self, network: "Fitted") -> None:
        super()._conclude(network)
        self._training_nodes = Nodes(self.doc_topic_.copy())
        self._link_function = LinkPerceptron(self._design, self._weights)

    def _new_nodes(self, documents: Documents) -> Nodes:
        return Nodes(self._infer(documents))

    def _topic_prior(self) -> Floats:
        return np.exp(self.prior_mean_)
