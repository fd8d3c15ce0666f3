"""Hide a fifth of a network's links, and count those among each end's ten suggestions.

With --large, compare the shortlists of a large network with scoring every pair instead.
"""

import argparse
from time import process_time
from unittest.mock import patch

import numpy as np
import pandas as pd
from corpora import data_path, raw_texts
from intervals import median_and_range
from sklearn.feature_extraction.text import TfidfVectorizer

from sktopic import RTM
from sktopic.datasets import attach_edges, fetch_network, load_docstrings

METHODS = "combined", "link_function"


def split(corpus, seed):
    """Return the table with four fifths of its links, and the others in both directions."""
    row = {id_: row for row, id_ in enumerate(corpus["id"])}
    listed = ((a, row[b]) for a, links in enumerate(corpus["links"]) for b in links if b in row)
    links = sorted({(min(pair), max(pair)) for pair in listed if pair[0] != pair[1]})
    hidden, known = np.split(np.random.default_rng(seed).permutation(links), [len(links) // 5])
    table = attach_edges(corpus[["text"]].reset_index(drop=True), known)
    return table, known, np.vstack([hidden, hidden[:, ::-1]]).T


def recalls(corpus, seed):
    table, known, (sources, targets) = split(corpus, seed)
    model = RTM(20, max_iter=200, random_state=seed).fit(table)

    words = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    tfidf = words.fit_transform(corpus["tokens"])
    cosines = tfidf[sources] @ tfidf.T
    taken = np.eye(len(corpus), dtype=bool)
    taken[*known.T] = taken[*known.T[::-1]] = True
    asked, places = np.unique(sources, return_inverse=True)
    tables = (model.suggest_links(table.iloc[asked], method=method) for method in METHODS)
    suggestions = [found["target"].to_numpy().reshape(-1, 10)[places] for found in tables]
    suggestions.append(np.argsort(np.where(taken[sources], 1, -cosines.toarray()))[:, :10])
    return [(ids == targets[:, None]).any(axis=1).mean() for ids in suggestions]


def networks():
    for name in "Cora", "M10", "WebKB":
        corpus = fetch_network(name, data_home=data_path(""))
        tokens = corpus["text"].str.split()
        yield name, corpus.assign(text=tokens, tokens=tokens)
    corpus = load_docstrings()
    yield "Docstrings", corpus.assign(tokens=corpus["text"].map(TfidfVectorizer().build_analyzer()))


def passages(size):
    """Return passages of 100 words from 20 Newsgroups, each linked to the next of its post."""
    texts, links = [], []
    for words in map(str.split, raw_texts("20newsgroups")):
        for start in range(0, min(len(words) - 50, 1000), 100):
            links.append([len(texts) - 1] if start else [])
            texts.append(" ".join(words[start : start + 100]))
    return pd.DataFrame({"id": range(len(texts)), "text": texts, "links": links})[:size]


def shortlisted_and_whole(corpus, n_sweeps):
    """Return the cells of a row: the seconds and the recall of both ways, and their agreement."""
    table, _, (sources, targets) = split(corpus, seed=1)
    model = RTM(20, max_iter=n_sweeps, n_jobs=1, random_state=1).fit(table)
    cells, suggestions = [f"{len(table):,}", f"{len(sources) // 2:,}"], []
    for limit in 0, len(table):
        with patch("sktopic._links.prediction.MOST_SCORED_WHOLE", limit):
            start = process_time()
            suggestions.append(model.suggest_links(table)["target"].to_numpy().reshape(-1, 10))
        recall = (suggestions[-1][sources] == targets[:, None]).any(axis=1).mean()
        cells += f"{process_time() - start:.1f} s", f"{recall:.3f}"
    shared = (suggestions[0][:, :, None] == suggestions[1][:, None]).any(axis=2)
    return *cells, f"{shared.mean():.0%}"


def compare_large(sizes, n_sweeps):
    print(
        "| Network | Documents | Hidden links | Shortlists | Recall | All pairs | Recall | Same |"
    )
    print("|---" * 8 + "|")
    corpora = [*networks(), *(("20 Newsgroups", passages(size)) for size in sizes)]
    for name, corpus in corpora:
        if len(corpus) > 1000:  # or a shortlist would be most of the network
            print(
                "|", " | ".join([name, *shortlisted_and_whole(corpus, n_sweeps)]), "|", flush=True
            )


def compare_methods():
    print('| Network | `suggest_links` | `method="link_function"` | TF-IDF cosine |')
    print("|---|---|---|---|")
    for name, corpus in networks():
        columns = np.transpose([recalls(corpus, seed) for seed in (1, 2, 3)])
        print("|", name, "|", " | ".join(median_and_range(c, 2) for c in columns), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, nargs="*", help="numbers of passages")
    parser.add_argument("--sweeps", type=int, default=30, help="of the fits for --large")
    arguments = parser.parse_args()
    if arguments.large is None:
        compare_methods()
    else:
        compare_large(arguments.large or [10_000, 29_000], arguments.sweeps)
