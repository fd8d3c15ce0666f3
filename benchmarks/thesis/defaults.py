"""Would what chapter 7's searches found make better defaults? Asked of corpora they never saw.

Each number of topics has its own draw of the documents and its own seed, which all settings share.
"""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from corpora import labelled, raw_texts
from sklearn.metrics import normalized_mutual_info_score

import sktopic
from sktopic.datasets import load_docstrings
from sktopic.metrics import npmi_coherence, topic_diversity
from sktopic.model_selection import best_configurations
from sktopic.preprocessing import TextVectorizer
from thesis._embedded import ENGLISH, whole_corpus, with_embeddings
from thesis._pareto_searches import searched
from thesis._tables import beside, print_table

SEEN = ["BBC_News", "20Newsgroups", "M10", "SearchSnippets"]
UNSEEN = [
    *("docstrings", "XQuAD", "Wiki20k", "networks/Cora", "networks/WebKB", "octis/DBPedia_IT"),
    *("sttm/Tweet", "sttm/GoogleNews"),
]
BASELINES = {"NMF": {"tfidf": True}, "LDA": {}, "ZeroShotTM": {}}
MEASURES = ["NPMI", "diversity", "NMI"]


@cache
def corpus(name):
    """Return token lists, and labels if there are any."""
    if "/" in name:
        return labelled(name)
    if name == "XQuAD":
        texts, labels = raw_texts("xquad_parallel", "en"), raw_texts("xquad_parallel", "title")
    elif name == "docstrings":
        texts, labels = load_docstrings()[["text", "label"]].to_numpy().T.tolist()
    else:
        table = whole_corpus(name)
        return table["text"].tolist(), table["label"].tolist() if "label" in table else None
    vectorizer = TextVectorizer().fit(texts)
    words = set(vectorizer.get_feature_names_out())
    return [[word for word in text if word in words] for text in vectorizer.tokenize(texts)], labels


def measures(name, n_topics, most_rows, model, setting):
    warnings.simplefilter("ignore")
    tokens, labels = corpus(name)
    rows = np.random.default_rng(n_topics).permutation(len(tokens))
    rows = rows[: min(len(rows) * 4 // 5, most_rows)]
    texts = [tokens[row] for row in rows]
    X = texts
    if model == "ZeroShotTM":
        X = with_embeddings(pd.DataFrame({"text": texts, "raw": map(" ".join, texts)}), ENGLISH)
    fitted = getattr(sktopic, model)(n_topics, random_state=n_topics, **dict(setting)).fit(X)
    topics, largest = fitted.top_words(10), fitted.doc_topic_.argmax(axis=1)
    window = None if name.startswith("networks") else 10  # these have no word order
    return (
        npmi_coherence(topics, texts, window_size=window),
        topic_diversity(topics),
        normalized_mutual_info_score(np.take(labels, rows), largest) if labels else np.nan,
    )


def compare(run, names, sizes, model, change):
    """Return corpora × numbers of topics × `MEASURES`, without the change and with it."""
    most_rows = run.pick(quick=100, reduced=2000, full=10**6)
    for setting in BASELINES[model], BASELINES[model] | change:
        cases = [(n, k, most_rows, model, tuple(setting.items())) for n in names for k in sizes]
        found = run.map(measures, cases)
        yield np.reshape([found[case] for case in cases], (len(names), len(sizes), -1))


def print_weighting(run, names, title):
    sizes = run.pick(quick=[3, 4], reduced=[10, 15, 20, 30], full=range(5, 55, 5))
    plain, sublinear = compare(run, names, sizes, "NMF", {"tfidf": "sublinear"})
    rows = [
        [name.split("/")[-1], *map(_before_and_gain, before.T, after.T)]
        for name, before, after in zip(names, plain, sublinear, strict=True)
    ]
    rows.append(["All", *map(_before_and_gain, plain.mean(axis=1).T, sublinear.mean(axis=1).T)])
    print_table(f"NMF: plain TF-IDF, and the gain by sublinear; {title}", ["", *MEASURES], rows)


def print_winners(run, names, sources):
    rows, sizes = [], run.pick(quick=[3], reduced=[10, 20], full=range(5, 55, 5))
    for model in run.pick(quick=["NMF", "LDA"], reduced=BASELINES, full=BASELINES):
        for source in sources:
            (winner,) = best_configurations(searched(run, source, model), 1, by="npmi")
            change = {key.removeprefix("topics__"): value for key, value in winner.items()}
            del change["n_components"]
            before, after = (
                side.mean(axis=1).T for side in compare(run, names, sizes, model, change)
            )
            wins = f"{np.sum(after[0] > before[0])} of {len(names)}"
            rows.append([model, source, *map(_before_and_gain, before, after), wins])
            print(f"{model}'s most coherent trial on {source}: {winner}")
    print_table(
        "The untuned model, and the gain by a search's winner; over the unseen corpora",
        ["Model", "Tuned on", *MEASURES, "NPMI is higher on"],
        rows,
    )


def _before_and_gain(before, after):
    known = np.isfinite(before)
    if not known.any():
        return ""
    gain = beside((after - before)[known])
    return f"{beside([before[known].mean()])}, {'' if gain.startswith('−') else '+'}{gain}"


def main(run):
    unseen = run.pick(quick=["sttm/Tweet"], reduced=UNSEEN, full=UNSEEN)
    print_weighting(run, run.pick(quick=["M10"], reduced=SEEN, full=SEEN), "the searches' corpora")
    print_weighting(run, unseen, "the unseen corpora")
    sources = ["M10", "BBC_News"]
    print_winners(run, unseen, run.pick(quick=sources[:1], reduced=sources, full=sources))
