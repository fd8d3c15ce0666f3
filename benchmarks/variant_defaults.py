"""Each variant of LDA with `max_iter="auto"` and with 1,000 sweeps from a random start.

Each is scored on its own job and by held-out perplexity. Both sides get the same splits and seeds.
Times are processor time on one thread. Name some jobs, or run all.
"""

import argparse
import warnings
from functools import cache
from time import process_time

import numpy as np
import pandas as pd
from corpora import data_path, labelled, network, raw_texts
from network_quality import accuracy, link_auc
from polylingual import LANGUAGES
from seeded import SEEDS
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2
from sklearn.metrics import normalized_mutual_info_score, r2_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import train_test_split
from thesis._embedded import ENGLISH, word_vectors

import sktopic
from sktopic.metrics import npmi_coherence
from sktopic.preprocessing import split_documents

MOST_DOCUMENTS = 5000


@cache
def corpus(name):
    tokens, labels = labelled(name)
    table = pd.DataFrame({"text": tokens, "label": map(str, labels)})
    return table.sample(min(len(table), MOST_DOCUMENTS), random_state=0)


def split(name, seed):
    return train_test_split(corpus(name), test_size=0.25, random_state=seed)


def telling_words(train, n):
    """Return for each class the words that mark it best, as a user might name them."""
    vectorizer = CountVectorizer(analyzer=list, binary=True)
    counts, found = vectorizer.fit_transform(train["text"]), {}
    for label in sorted(set(train["label"])):
        members = (train["label"] == label).to_numpy()
        is_commoner = (counts[members].mean(axis=0) > counts[~members].mean(axis=0)).A1
        order = np.argsort(-chi2(counts, members)[0] * is_commoner, kind="stable")
        found[label] = vectorizer.get_feature_names_out()[order[:n]].tolist()
    return found


def named_accuracy(model, test):
    names = model.get_feature_names_out()[model.transform(test).argmax(axis=1)]
    return np.mean(names == test["label"])


def seeds(make, name, seed):
    train, test = split(name, seed)
    model = make(seed_words=SEEDS if name == "raw/bbc" else telling_words(train, 3)).fit(train)
    return named_accuracy(model, test), model.perplexity(test)


def labels(make, name, seed):
    train, test = split(name, seed)
    model = make().fit(train, train["label"])
    return named_accuracy(model, test), model.perplexity(test)


def classes(make, name, seed):
    train, test = split(name, seed)
    model = make().fit(train, train["label"])
    return np.mean(model.predict(test) == test["label"]), model.perplexity(test)


def years(make, name, seed):
    speeches = pd.read_json(data_path(f"{name}.jsonl.gz"), lines=True)
    passages = split_documents(speeches, max_words=100)
    train, test = train_test_split(passages, train_size=2000, test_size=1000, random_state=seed)
    model = make(response="real").fit(train, train["year"])
    return r2_score(test["year"], model.predict(test)), model.perplexity(test)


def nmi(model, test):
    return normalized_mutual_info_score(test["label"], model.transform(test).argmax(axis=1))


def constraints(make, name, seed):
    train, test = split(name, seed)
    model = make(must_link=list(telling_words(train, 3).values())).fit(train)
    return nmi(model, test), model.perplexity(test)


def features(make, name, seed):
    train, test = split(name, seed)
    model = make(doc_features="label").fit(train)
    return npmi_coherence(model.top_words(), corpus(name)["text"].tolist()), model.perplexity(test)


def vectors(make, name, seed):
    train, test = split(name, seed)
    model = make(embeddings=vectors_of(name)).fit(train)
    return npmi_coherence(model.top_words(), corpus(name)["text"].tolist()), model.perplexity(test)


@cache
def vectors_of(name):
    return word_vectors(corpus(name)["text"], ENGLISH)


def links(make, name, seed):
    train, test = network(name.removeprefix("networks/"))
    model = make(n_components=train["label"].nunique())
    return link_auc(model, train, seed), model.perplexity(test.drop(columns="links"))


def linked_classes(make, name, seed):
    train, test = network(name.removeprefix("networks/"))
    model = make(n_components=train["label"].nunique())
    return accuracy(model, train, test, False), model.perplexity(test.drop(columns="links"))


def translations(make, languages, seed):
    wide = pd.DataFrame({name: raw_texts("xquad_parallel", name) for name in languages.split()})
    table = wide.reset_index(names="group").melt("group", var_name="language", value_name="text")
    held_out = table["group"] % 5 == seed
    model = make().fit(table[~held_out])
    first, *others = np.split(model.transform(table[held_out]), wide.shape[1])
    nearest = [cosine_similarity(first**0.5, theta**0.5).argmax(axis=1) for theta in others]
    return np.equal(nearest, np.arange(len(first))).mean(), model.perplexity(table[held_out])


def topics(make, name, seed):
    train, test = split(name, seed)
    model = make().fit(train)
    return nmi(model, test), model.perplexity(test)


M10, CORA, WEBKB, TWEET = "octis/M10", "networks/Cora", "networks/WebKB", "sttm/Tweet"
HALVES, PAIRS = (" ".join(LANGUAGES[:3]), " ".join(LANGUAGES[3:])), {"constraint_fraction": 0.01}
# The model, its job, its settings and its corpora. Of two, the schedule was chosen on the first.
JOBS = {
    "seeds": ("SeededLDA", seeds, {}, [M10, "raw/bbc"]),
    "labels": ("LabeledLDA", labels, {}, [M10, CORA]),
    "few-labels": ("LabeledLDA", labels, {"label_fraction": 0.1}, [M10, CORA]),
    "classes": ("SupervisedLDA", classes, {"n_components": 20}, [M10, CORA]),
    "years": ("SupervisedLDA", years, {"n_components": 20}, ["raw/state_of_the_union"]),
    "constraints": ("ConstrainedLDA", constraints, {}, [M10, CORA]),
    "features": ("MetaLDA", features, {"n_components": 20}, [M10, CORA]),
    "vectors": ("MetaLDA", vectors, {"n_components": 25}, [TWEET]),
    "links": ("RTM", links, {}, [CORA, WEBKB]),
    "linked-classes": ("RTM", linked_classes, {}, [CORA, WEBKB]),
    "blocks": ("WSBRTM", links, {}, [CORA]),
    "pairs": ("ConstrainedRTM", linked_classes, PAIRS, [CORA]),
    "two-networks": ("BiRTM", linked_classes, PAIRS, [CORA, WEBKB]),
    "translations": ("PolylingualLDA", translations, {"n_components": 25}, HALVES),
    "topics": ("HDP", topics, {}, [TWEET]),
}


def run(job, name, max_iter, seed):
    """Return the sweeps and seconds of one fit, its score and its perplexity."""
    model_name, score, settings = JOBS[job][:3]
    costs = []

    def make(**more):
        model = getattr(sktopic, model_name)(max_iter=max_iter, n_jobs=1, random_state=seed)
        fit = model.set_params(**settings, **more).fit

        def timed_fit(*data):
            del model.fit
            before = process_time()
            fit(*data)
            costs.extend([model.n_iter_, process_time() - before])
            return model

        model.fit = timed_fit
        return model

    scores = score(make, name, seed)
    return [*costs, *scores]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--all", action="store_true", help="also where a schedule was chosen")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    run("links", WEBKB, "auto", 0)  # loads the libraries
    print("| Model | Job | Corpus | Sweeps | Seconds | Speed-up | Score | Perplexity |")
    for job in options.jobs:
        for name in JOBS[job][3][0 if options.all else -1 :]:
            old, new = (
                np.mean([run(job, name, max_iter, seed) for seed in range(options.seeds)], axis=0)
                for max_iter in (1000, "auto")
            )
            print(
                f"| `{JOBS[job][0]}` | {job} | {name.split('/')[-1]} | {new[0]:.0f} "
                f"| {old[1]:.1f} → {new[1]:.1f} | {old[1] / new[1]:.1f}× "
                f"| {old[2]:.3f} → {new[2]:.3f} | {100 * (new[3] / old[3] - 1):+.1f} % |",
                flush=True,
            )
