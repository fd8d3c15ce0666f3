"""Hide a fifth of a network's links, and count those among each end's ten suggestions."""

import numpy as np
from corpora import data_path
from intervals import median_and_range
from sklearn.feature_extraction.text import TfidfVectorizer

from sktopic import RTM
from sktopic.datasets import attach_edges, fetch_network, load_docstrings

METHODS = "combined", "link_function"


def recalls(corpus, seed):
    row = {id_: row for row, id_ in enumerate(corpus["id"])}
    listed = ((a, row[b]) for a, links in enumerate(corpus["links"]) for b in links if b in row)
    links = sorted({(min(pair), max(pair)) for pair in listed if pair[0] != pair[1]})
    hidden, known = np.split(np.random.default_rng(seed).permutation(links), [len(links) // 5])
    table = attach_edges(corpus[["text"]].reset_index(drop=True), known)
    model = RTM(20, max_iter=200, random_state=seed).fit(table)
    sources, targets = np.vstack([hidden, hidden[:, ::-1]]).T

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


if __name__ == "__main__":
    print('| Network | `suggest_links` | `method="link_function"` | TF-IDF cosine |')
    print("|---|---|---|---|")
    for name, corpus in networks():
        columns = np.transpose([recalls(corpus, seed) for seed in (1, 2, 3)])
        print("|", name, "|", " | ".join(median_and_range(c, 2) for c in columns), "|", flush=True)
