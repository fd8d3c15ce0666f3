"""The protocol of the thesis's sections 4.2 and 6.3: a topic for each class, then a linear SVM."""

from functools import cache

import numpy as np
from corpora import network
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopic import LDA, RTM, WSBRTM, BiRTM, ConstrainedRTM, LabeledLDA

NETWORKS = "Cora", "M10", "WebKB"
LINKS = {"link_weight": 1, "link_new_rows": True, "max_iter": 1000}
MODELS = {
    "D-CRTM-U": ConstrainedRTM(potential="unnormalized", **LINKS),
    "D-CRTM-N": ConstrainedRTM(**LINKS),
    "Bi-RTM": BiRTM(**LINKS),
    "WSB-RTM": WSBRTM(**LINKS),
    "LLDA": LabeledLDA(max_iter=1000),
    "RTM": RTM(**LINKS),
    "LDA": LDA(init="random"),
}
SEMI_SUPERVISED = "D-CRTM-N", "D-CRTM-U", "Bi-RTM", "LLDA"


@cache
def splits(name, most_rows):
    """Return the training and the test table, each with only the links among its own rows."""
    return tuple(own_links(table[:most_rows]) for table in network(name))


def own_links(table):
    ids = set(table["id"])
    return table.assign(links=[[end for end in cell if end in ids] for cell in table["links"]])


def every_second_token(table):
    """Return what the authors' LDA, unlike their RTM, reads of a test document."""
    return table.assign(text=[tokens[::2] for tokens in table["text"]])


def fixed_settings(n_topics, sweeps):
    priors = {"doc_topic_prior": 50 / n_topics, "topic_word_prior": 0.1}
    return {"n_components": n_topics, "max_iter": sweeps, **priors}


def must_links(labels, percent, rng):
    """Draw pairs of rows with one label, as many as that share of all pairs."""
    n_rows = len(labels)
    wanted = int(percent / 100 * n_rows * (n_rows - 1) / 2)
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    alike = np.vstack([rows[np.transpose(np.triu_indices(len(rows), 1))] for rows in classes])
    return rng.choice(alike, wanted, replace=False)


def constrained_rows(labels, percent, seed):
    """Return the pairs, and which rows are in any: those whose labels LLDA is given."""
    pairs = must_links(labels, percent, np.random.default_rng(seed))
    return pairs, np.isin(np.arange(len(labels)), pairs)


def svm():
    return make_pipeline(StandardScaler(), LinearSVC())


class TopicClassifier(ClassifierMixin, BaseEstimator):
    """An SVM on the training chain's θ. Constraints are drawn in `fit`, from its rows alone."""

    def __init__(self, topics, percent=0.0, random_state=None):
        self.topics, self.percent, self.random_state = topics, percent, random_state

    def fit(self, table, y):
        labels, ids = np.asarray(y, dtype=str), table["id"].to_numpy()
        pairs, known = constrained_rows(labels, self.percent, self.random_state)
        self.topics_ = clone(self.topics).set_params(random_state=self.random_state)
        if isinstance(self.topics, LabeledLDA):
            theta = self.topics_.fit(table, np.where(known, labels, None)).doc_topic_.copy()
            # Our θ is 0 outside a row's label. The thesis's keeps the prior, as a test row's does.
            lengths = table["text"].str.len().to_numpy()[known, None]
            counts = theta[known] * lengths + self.topics_.doc_topic_prior_
            theta[known] = counts / counts.sum(axis=1, keepdims=True)
        else:
            cells = [[] for _ in ids]
            for row, other in pairs:
                cells[row].append(ids[other])
            theta = self.topics_.fit(table.assign(must_link=cells)).doc_topic_
        self.svm_ = svm().fit(theta, labels)
        self.classes_ = self.svm_.classes_
        return self

    def predict(self, table):
        return self.svm_.predict(self.topics_.transform(own_links(table)))


def classifier(model, train, sweeps, percent=0.0, seed=None):
    """Return a model with the settings of section 4.2."""
    topics = clone(MODELS[model]).set_params(**fixed_settings(train["label"].nunique(), sweeps))
    return TopicClassifier(topics, percent, seed)
