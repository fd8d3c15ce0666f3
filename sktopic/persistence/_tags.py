"""All that a file may name. A tag is promised for ever, wherever its class moves."""

from typing import Any

import numpy as np
from sklearn import linear_model, preprocessing, svm
from sklearn.feature_extraction import text
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

import sktopic.decomposition
import sktopic.gibbs
import sktopic.neural
from sktopic._links.edges import Catalog
from sktopic._links.features import LinkFeatures
from sktopic._links.prediction import Nodes
from sktopic.decomposition._online import Memory
from sktopic.decomposition._variational import VariationalSolver
from sktopic.gibbs._knowledge.features import DocumentFeatures
from sktopic.gibbs._knowledge.languages import Languages
from sktopic.gibbs._relational.blocks import BlockLinkFunction, BlockModel
from sktopic.gibbs._relational.links import LinkFunction
from sktopic.gibbs._sampler.chain import ChainState
from sktopic.gibbs._sampler.modifiers import NonLinkMoments
from sktopic.neural._design import Design
from sktopic.neural._rtm import LinkPerceptron
from sktopic.preprocessing import EntityMarker, SentenceEncoder, TextVectorizer
from sktopic.preprocessing._placeholders import Placeholders
from sktopic.preprocessing._rules import Rules

MODELS: dict[str, type] = {
    name: getattr(family, name)
    for family in (sktopic.gibbs, sktopic.decomposition, sktopic.neural)
    for name in family.__all__
}

ESTIMATORS: dict[str, type] = MODELS | {
    "TextVectorizer": TextVectorizer,
    "SentenceEncoder": SentenceEncoder,
    "EntityMarker": EntityMarker,
    "Languages": Languages,
    "Pipeline": Pipeline,
    "FrozenEstimator": FrozenEstimator,
    "CountVectorizer": text.CountVectorizer,
    "TfidfVectorizer": text.TfidfVectorizer,
    "HashingVectorizer": text.HashingVectorizer,
    "TfidfTransformer": text.TfidfTransformer,
    "LinearRegression": linear_model.LinearRegression,
    "LinearSVC": svm.LinearSVC,
    "LogisticRegression": linear_model.LogisticRegression,
    "Ridge": linear_model.Ridge,
    "MaxAbsScaler": preprocessing.MaxAbsScaler,
    "MinMaxScaler": preprocessing.MinMaxScaler,
    "Normalizer": preprocessing.Normalizer,
    "StandardScaler": preprocessing.StandardScaler,
    "VariationalSolver": VariationalSolver,
}

# The dataclasses and named tuples that fitted models hold.
RECORDS: dict[str, type] = {
    "BlockLinkFunction": BlockLinkFunction,
    "BlockModel": BlockModel,
    "Catalog": Catalog,
    "ChainState": ChainState,
    "Design": Design,
    "DocumentFeatures": DocumentFeatures,
    "Likeness": LinkFeatures,
    "LinkFunction": LinkFunction,
    "LinkPerceptron": LinkPerceptron,
    "NMFMemory": Memory,
    "Nodes": Nodes,
    "Placeholders": Placeholders,
    "TextRules": Rules,
    "Strangers": NonLinkMoments,
}

# What a vectorizer may have as its dtype, tokenizer or analyzer.
CONSTANTS: dict[str, Any] = {
    "bool": bool,
    "int": int,
    "float": float,
    "list": list,
    "str.split": str.split,
    "str.lower": str.lower,
    **{f"numpy.{name}": getattr(np, name) for name in ("float32", "float64")},
    **{f"numpy.{u}int{n}": getattr(np, f"{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)},
}

BIT_GENERATORS: dict[str, type] = {"MT19937": np.random.MT19937, "PCG64": np.random.PCG64}


def tag_of(value: object, table: dict[str, Any]) -> str | None:
    """Return the tag of this very object, if it has one. A subclass has none."""
    return next((tag for tag, known in table.items() if known is value), None)
