"""Whether a model's parts fit together, as native code takes for granted."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from sktopic._data.reading_options import ATTRIBUTE, is_reading
from sktopic._links.edges import Catalog
from sktopic._links.features import LinkFeatures
from sktopic._links.prediction import LinkPredictorMixin, Nodes
from sktopic.base import BaseTopicModel
from sktopic.decomposition import NMF, VariationalLDA
from sktopic.decomposition._factorizations import Factorization
from sktopic.decomposition._online import Memory
from sktopic.decomposition._variational import VariationalSolver
from sktopic.gibbs import HDP, LDA, RTM, WSBRTM, BiRTM, MetaLDA, PolylingualLDA
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._relational.blocks import BlockLinkFunction, BlockModel
from sktopic.gibbs._relational.links import LinkFunction
from sktopic.gibbs._sampler.chain import ChainState
from sktopic.gibbs._sampler.modifiers import NonLinkMoments
from sktopic.gibbs._sampler.plan import MAX_TOPICS
from sktopic.neural import NeuralRTM
from sktopic.neural._base import NeuralTopicModel
from sktopic.neural._design import Design
from sktopic.neural._rtm import LinkPerceptron
from sktopic.persistence._estimators import LINEAR_MODELS, take_apart
from sktopic.preprocessing import TextVectorizer

Sizes = dict[str, int]
LEAST_PRIOR, MOST_PRIOR = 1e-30, 1e30  # what single precision can carry


@dataclass(frozen=True)
class Array:
    """An array of finite numbers, or of objects. Axes of one name are equally long in a model."""

    axes: str
    dtype: Any = np.float64
    least: float = -np.inf
    most: float = np.inf
    container: Any = np.ndarray

    def fits(self, value: Any, sizes: Sizes) -> bool:
        """Tell whether a value is such an array, and note its sizes."""
        axes = self.axes.split()
        if not isinstance(value, self.container) or value.ndim != len(axes):
            return False
        if value.shape != tuple(map(sizes.setdefault, axes, value.shape)):
            return False
        if not np.issubdtype(value.dtype, self.dtype):
            return False
        if self.dtype is np.object_ or not value.size:
            return True
        low, high = value.min(), value.max()
        return bool(np.isfinite([low, high]).all() and self.least <= low and high <= self.most)


# For each class and its subclasses, what an attribute must be: an `Array`, the length of an axis,
# an instance of a class, None, or one of a list of these. All that reaches a kernel belongs here.
EXPECTED: dict[type, dict[str, Any]] = {
    BaseTopicModel: {
        "components_": Array("topics words"),
        "doc_topic_": Array("documents topics"),
        "_empty_rows": Array("empty", np.int64, least=0),
        "words_": Array("words", np.object_),
        "_words_are_named": bool,
        "topic_names_": dict,
        "vectorizer_": [None, BaseEstimator],
        "n_iter_": Integral,
    },
    GibbsTopicModel: {
        "components_": Array("topics words", least=0, most=1),
        "doc_topic_prior_": Array("topics", least=LEAST_PRIOR, most=MOST_PRIOR),
        "topic_word_prior_": Real,
        "_state": ChainState,
    },
    ChainState: {
        "topics": Array("tokens", np.uint16),
        "n_topics": Integral,
        "n_sweeps": Integral,
        "seed": Integral,
    },
    LDA: {"_topic_sizes": Array("topics", least=0), "_exposure": Real},
    HDP: {"_all_alpha": Array("cap", least=LEAST_PRIOR, most=MOST_PRIOR)},
    MetaLDA: {
        "_intercepts": Array("two topics"),
        "doc_feature_weights_": Array("doc_features topics"),
        "word_feature_weights_": Array("word_features topics"),
    },
    PolylingualLDA: {"_stacked_components": [None, Array("topics stacked", least=0, most=1)]},
    RTM: {
        "_catalog": Catalog,
        "_training_nodes": Nodes,
        "_lengths": Array("documents", np.int64, least=0),
        "_link_function": LinkFunction,
    },
    LinkPredictorMixin: {
        "_edges": Array("documents documents", np.floating, container=sparse.csr_array),
        "_likeness": [None, LinkFeatures],
    },
    LinkFeatures: {
        "idf": Array("words", np.float32, least=1),
        "profiles": Array("documents words", np.float32, container=sparse.csr_array),
        "weights": Array("two four"),
    },
    BiRTM: {"_constraint_function": LinkFunction},
    WSBRTM: {
        "blocks_": Array("documents", np.signedinteger),
        "block_topic_": Array("blocks topics"),
        "_block_model": [None, BlockModel],
    },
    Catalog: {"ids": list, "row_of": dict, "listed_by": dict},
    Nodes: {
        "shares": Array("documents topics"),
        "words": [None, Array("documents words", container=sparse.csr_array)],
        "blocks": [None, Array("documents", np.signedinteger)],
    },
    LinkFunction: {"coefficients": Array("topics"), "intercept": Real, "strangers": NonLinkMoments},
    BlockLinkFunction: {"word_coefficients": Array("words")},
    NonLinkMoments: {"moments": [None, Array("two topics")]},
    BlockModel: {"topics": Array("blocks topics", least=0, most=1)},
    NeuralTopicModel: {"_design": Design, "_weights": dict, "_frozen": dict, "_n_seen": Integral},
    NeuralRTM: {"_catalog": Catalog, "_training_nodes": Nodes, "_link_function": LinkPerceptron},
    LinkPerceptron: {"design": Design, "weights": dict},
    Design: {"n_topics": "topics", "n_words": "words"},
    Factorization: {"_weighting": [None, BaseEstimator]},
    NMF: {"_masses": Array("topics", least=0), "_memory": Memory},
    Memory: {"gram": Array("topics topics", least=0), "products": Array("topics words", least=0)},
    VariationalLDA: {"_solver": VariationalSolver},
    VariationalSolver: {
        "n_components": "topics",
        "n_jobs": "one",
        "components_": Array("topics words", least=0),
        "exp_dirichlet_component_": Array("topics words", least=0),
    },
}


def check_estimator(estimator: Any) -> None:
    """Raise ValueError unless the parameters are valid, and the fitted attributes agree."""
    if hasattr(type(estimator), "_parameter_constraints") and type(estimator) not in LINEAR_MODELS:
        estimator._validate_params()
    if isinstance(estimator, BaseTopicModel) and take_apart(estimator).attributes:
        _check(estimator, {"one": 1, "two": 2, "four": 4})
    if ATTRIBUTE in vars(estimator) and not is_reading(vars(estimator)[ATTRIBUTE]):
        raise ValueError(f"{type(estimator).__name__}.{ATTRIBUTE} holds what no reader takes.")
    if isinstance(estimator, TextVectorizer):
        columns = getattr(estimator, "vocabulary_", {})
        if list(columns.values()) != list(range(len(columns))):
            raise ValueError("The columns of TextVectorizer.vocabulary_ are not 0, 1, 2, ...")


def _check(holder: Any, sizes: Sizes) -> None:
    for cls in reversed(type(holder).__mro__):
        for name, expected in EXPECTED.get(cls, {}).items():
            if not hasattr(holder, name) or not _fits(getattr(holder, name), expected, sizes):
                raise ValueError(f"{type(holder).__name__}.{name} does not fit the rest.")
    if not _is_in_range(holder, sizes):
        raise ValueError(f"{type(holder).__name__} holds a value that is out of its range.")


def _fits(value: Any, expected: Any, sizes: Sizes) -> bool:
    match expected:
        case None:
            return value is None
        case list():
            return any(_fits(value, option, sizes) for option in expected)
        case str():
            return isinstance(value, Integral) and value == sizes[expected]
        case Array():
            return expected.fits(value, sizes)
    if isinstance(value, expected) and expected in EXPECTED:
        _check(value, sizes)
    return isinstance(value, expected)


def _is_in_range(holder: Any, sizes: Sizes) -> bool:
    """Check what shapes cannot say: above all, the numbers that are used as indices."""
    n_topics, rules = sizes["topics"], []
    if isinstance(holder, BaseTopicModel):
        texts = [*holder.words_, *holder.topic_names_.values()]
        rules += [n_topics > 0, sizes["words"] > 0, all(isinstance(text, str) for text in texts)]
        rules += [_are_below(holder.topic_names_, n_topics)]
    if isinstance(holder, GibbsTopicModel):
        rules += [n_topics <= MAX_TOPICS, LEAST_PRIOR <= holder.topic_word_prior_ <= MOST_PRIOR]
        rules += [holder._state.n_topics == sizes.get("cap", n_topics)]
    if hasattr(holder, "topic_stability_"):
        rules += [Array("topics", least=0, most=1).fits(holder.topic_stability_, sizes)]
    if isinstance(holder, ChainState):
        rules += [holder.topics.max(initial=0) < holder.n_topics, 0 <= holder.n_sweeps < 2**62]
    if isinstance(holder, WSBRTM) and sizes["blocks"]:
        rules += [_are_below(holder.blocks_.tolist(), sizes["blocks"])]
    if isinstance(holder, Catalog):
        listed = [rows for column in holder.listed_by.values() for rows in column.values()]
        rules += [len(holder.ids) == sizes["documents"]]
        rules += [_are_below(rows, len(holder.ids)) for rows in (holder.row_of.values(), *listed)]
    if isinstance(holder, NeuralTopicModel):  # a network is built before its weights are read
        rules += [holder._design.n_layers <= len(holder._weights)]
    if isinstance(holder, LinkPerceptron):
        rules += [holder.design.n_layers <= len(holder.weights)]
    return all(rules)


def _are_below(indices: Any, end: int) -> bool:
    return all(type(index) is int and 0 <= index < end for index in indices)
