"""Each model with its own kind of input, as its tags describe it."""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from sktopic.base._tags import declared_columns

WIDTH = 32  # of an embedding


@dataclass
class Case:
    model: Any
    X: Any
    y: Any

    def fit(self, **params):
        """Return a new fitted model, with those of these parameters that it has."""
        return where_known(clone(self.model), **params).fit(self.X, self.y)


def where_known(model, **params):
    return model.set_params(**{k: v for k, v in params.items() if k in model.get_params()})


class Hasher(BaseEstimator):
    """A sentence encoder that needs no download."""

    def transform(self, texts):
        hashes = ([crc32(word.encode()) % WIDTH for word in text.split()] for text in texts)
        return np.array([np.bincount(row, minlength=WIDTH) for row in hashes], dtype=np.float32)


def quick(kind):
    """Return a model of three topics that makes a thirtieth of its usual passes."""
    passes = kind().get_params().get("max_iter")
    return where_known(
        kind(),
        n_components=3,
        max_iter=max(3, passes // 30) if isinstance(passes, int) else 30,
        encoder=Hasher(),
        random_state=0,
    )


def knowledge(corpus):
    """Return a value for each parameter that a model's ``needs_one_of`` may name."""
    best = np.array(corpus.words)[np.argsort(-corpus.phi)[:, :2]].tolist()
    return {
        "seed_words": {f"seeded{topic}": words for topic, words in enumerate(best)},
        "must_link": [(best[0][0], best[1][0])],
        "cannot_link": [tuple(best[-1])],
        "embeddings": dict(zip(corpus.words, corpus.phi.T - corpus.phi.mean(), strict=True)),
    }


def classes(corpus):
    """Return fewer labels than topics, so that they leave a sampler something to draw."""
    return np.minimum(corpus.labels, 1)


def columns(corpus):
    """Return the columns that have a meaning of their own. All follow the planted topics."""
    labels, rng = corpus.labels, np.random.default_rng(0)
    rows = np.arange(len(labels))
    rank = np.argsort(np.argsort(labels, kind="stable"))

    def edges(n, allowed):
        return [rng.permutation(rows[allowed(i) & (rows != i)])[:n].tolist() for i in rows]

    return {
        "id": rows,
        "links": edges(2, lambda i: labels == labels[i]),
        # By parity, no pair gets both constraints, even if a column is moved by two rows.
        "must_link": edges(1, lambda i: (labels == labels[i]) & (rows % 2 == i % 2)),
        "cannot_link": edges(1, lambda i: (labels != labels[i]) & (rows % 2 != i % 2)),
        "embedding": list(corpus.theta @ rng.normal(size=(len(corpus.phi), WIDTH))),
        "language": np.where(rank % 2, "de", "en"),
        "group": rank // 2,
    }


def with_table(template, corpus):
    """Give a model all that it reads. A column of any other name holds a category."""
    model, tags = _informed(template, corpus), get_tags(template)
    naming = [*tags.column_parameters, *tags.formula_parameters]
    unnamed = [name for name in naming if getattr(model, name) is None]
    model.set_params(**dict.fromkeys(unnamed, "category"))
    known, categories = columns(corpus), [f"c{label}" for label in corpus.labels]
    table = {name: known.get(name, categories) for name in declared_columns(model)}
    y = classes(corpus) if tags.needs_labels else None
    return Case(model, pd.DataFrame({"text": corpus.texts, **table}), y)


def with_counts(template, corpus):
    """Give a model a matrix, with all that it reads but for columns, which a matrix lacks."""
    model = _informed(template, corpus).set_params(vocabulary=corpus.words)
    return Case(model, corpus.counts, classes(corpus) if get_tags(model).needs_labels else None)


def _informed(template, corpus):
    tags, known = get_tags(template), knowledge(corpus)
    needed = [name for name in tags.needs_one_of if name not in tags.column_parameters]
    assert set(needed) <= set(known), f"Give each of {needed} a value in `knowledge`."
    model = clone(template).set_params(**{name: known[name] for name in needed})
    return where_known(model, entity_prefix="w")  # which makes every planted word an entity
