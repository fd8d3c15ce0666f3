"""The manual's model of your own, which has no likelihood and no Dirichlet prior."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from sktopic.base import BaseTopicModel


class ClusterTopics(BaseTopicModel):
    def __init__(self, n_components=10, *, vectorizer=None, vocabulary=None, random_state=None):
        self.n_components = n_components
        self.vectorizer = vectorizer
        self.vocabulary = vocabulary
        self.random_state = random_state

    def _fit(self, documents):
        counts = documents.counts.matrix
        kmeans = KMeans(self.n_components, random_state=self.random_state).fit(normalize(counts))
        self.doc_topic_ = np.eye(self.n_components)[kmeans.labels_]
        self.components_ = normalize(self.doc_topic_.T @ counts + 0.01, "l1")
        self.n_iter_ = kmeans.n_iter_

    def _infer(self, documents):
        votes = documents.counts.matrix @ normalize(self.components_.T, "l1")
        return normalize(votes + 0.1, "l1")
