"""Classification and link prediction on the three networks, with a topic for each class."""

import argparse
import warnings

import numpy as np
import pandas as pd
from corpora import PLAIN_CHAIN, network
from intervals import median_and_range
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from sktopic import LDA, RTM, WSBRTM, BiRTM, ConstrainedRTM, LabeledLDA, NeuralRTM
from sktopic.datasets import attach_edges
from sktopic.model_selection import BayesSearchCV

SEEDS = range(5)


def classifier():
    return make_pipeline(StandardScaler(), LinearSVC())


def tuned(train, n_topics):
    """Search on the training rows alone, with shorter chains."""
    space = {
        "topics__constraint_fraction": (1e-3, 0.2, "log-uniform"),
        "topics__doc_topic_prior": (0.01, 10.0, "log-uniform"),
    }
    pipeline = Pipeline([("topics", ConstrainedRTM(n_topics, max_iter=200)), ("svm", classifier())])
    folds = StratifiedKFold(3, shuffle=True)
    search = BayesSearchCV(pipeline, space, n_iter=12, cv=folds, refit=False, random_state=0)
    best = search.fit(train, train["label"]).best_index_
    return search.make_estimator(best)["topics"].set_params(max_iter=1000)


def undirected_links(table):
    rows = zip(table["id"], table["links"], strict=True)
    return np.array(sorted({(min(a, b), max(a, b)) for a, cell in rows for b in cell if a != b}))


def accuracy(model, train, test, averaged):
    warnings.simplefilter("ignore")
    whole = pd.concat([train, test])
    theta = model.fit(train, train["label"]).transform(whole)
    if averaged:  # with the training neighbours; ids are row numbers
        links = undirected_links(whole)
        a, b = np.vstack([links, links[:, ::-1]]).T
        sums = theta.copy()
        np.add.at(sums, a[b < len(train)], theta[b[b < len(train)]])
        theta = sums / sums.sum(axis=1, keepdims=True)
    svm = classifier().fit(theta[: len(train)], train["label"])
    return svm.score(theta[len(train) :], test["label"])


def link_auc(model, train, seed):
    """Hide a fifth of the training network's links, and tell them from as many non-links."""
    rng, links = np.random.default_rng(seed), undirected_links(train)
    links = rng.permutation(links[links.max(axis=1) < len(train)])
    hidden, known = np.split(links, [len(links) // 5])
    taken = set(map(tuple, links))
    drawn = np.sort(rng.integers(len(train), size=(2 * len(hidden), 2)))
    others = [(a, b) for a, b in drawn if a != b and (a, b) not in taken][: len(hidden)]
    pairs = np.vstack([hidden, others])
    model.fit(attach_edges(train.drop(columns="links"), known))
    if isinstance(model, LDA):
        scores = np.prod(normalize(model.doc_topic_)[pairs], axis=1).sum(axis=1)
    else:
        scores = model.predict_links(pairs)
    return roc_auc_score(np.arange(len(pairs)) < len(hidden), scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["Cora", "M10", "WebKB"])
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    parallel = Parallel(options.jobs)
    for name in options.corpora:
        train, test = network(name)
        K = train["label"].nunique()
        models = {
            "LDA": LDA(K, **PLAIN_CHAIN),
            "LDA, averaged": LDA(K, **PLAIN_CHAIN),
            "RTM": RTM(K),
            "RTM, link_weight=1": RTM(K, link_weight=1),
            "WSBRTM": WSBRTM(K),
            "NeuralRTM": NeuralRTM(K),
            "LabeledLDA": LabeledLDA(K),
            "BiRTM, 1 % of pairs": BiRTM(K, constraint_fraction=0.01),
            "ConstrainedRTM, tuned": tuned(train, K),
        }
        for label in "RTM", "RTM, link_weight=1", "WSBRTM", "LabeledLDA", "BiRTM, 1 % of pairs":
            models[label].set_params(max_iter=PLAIN_CHAIN["max_iter"])
        print(name, models["ConstrainedRTM, tuned"])
        for label, model in models.items():
            runs = [clone(model).set_params(random_state=seed) for seed in SEEDS]
            scores = parallel(delayed(accuracy)(m, train, test, "averaged" in label) for m in runs)
            cells = [median_and_range(scores)]
            if label in ("LDA", "RTM", "WSBRTM", "NeuralRTM"):
                jobs = (delayed(link_auc)(m, train, m.random_state) for m in runs)
                cells.append(median_and_range(parallel(jobs)))
            print(f"| {label} | {' | '.join(cells)} |", flush=True)
