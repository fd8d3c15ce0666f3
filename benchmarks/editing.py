"""How well documents are left out, new topics found and edits suggested, against true labels."""

import warnings

import numpy as np
import pandas as pd
from corpora import data_path, encoder
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import normalize

from sktopic import LDA, SemanticTM
from sktopic.datasets import attach_embeddings
from sktopic.editing import add_topics, reduce_topics
from sktopic.inspection import assign_topics, suggest_edits

N_SEEDS = 5
NEW, OFF_TOPIC = "apple_pay_or_google_pay", "off_topic"


def embedded(table):
    return attach_embeddings(table, encoder().transform(table["text"]))


def two_weeks():
    """Fit week 1 without its off-topic rows, then code week 2 and add what is new in it."""
    first, second = (embedded(pd.read_csv(data_path(f"tickets/week{i}.csv"))) for i in (1, 2))
    first = first[first["label"] != OFF_TOPIC]
    kinds = second["label"].where(second["label"].isin([NEW, OFF_TOPIC]), "ordinary")
    for template in SemanticTM(), LDA(18), LDA(40):
        for seed in range(N_SEEDS):
            model = template.set_params(random_state=seed).fit(first)
            left_out = assign_topics(model, second)["topic"].isna().groupby(kinds).mean()
            added, n_old = add_topics(model, second), len(model.components_)
            is_new = assign_topics(added, second)["topic"].fillna(-1) >= n_old
            words = [" ".join(words) for words in added.top_words(4)[n_old:]]
            print(f"{template}: added {words}")
            yield {
                "model": str(template.set_params(random_state=None)),
                **left_out.rename(lambda kind: f"left out: {kind}"),
                "new subject in new topics": is_new[kinds == NEW].mean(),
                "ordinary in new topics": is_new[kinds == "ordinary"].mean(),
                "added to an ordinary week": len(
                    add_topics(model, second[kinds == "ordinary"]).components_
                )
                - n_old,
            }


def suggestions(corpus, model):
    """Yield each suggestion, and every topic or pair as a baseline, with what its labels say."""
    n_topics = len(model.components_)
    top = model.transform(corpus).argmax(axis=1)
    counts = pd.crosstab(top, corpus["label"].to_numpy()).reindex(range(n_topics), fill_value=0)
    purities = normalize(counts, "l1").max(axis=1)
    majorities = counts.to_numpy().argmax(axis=1)

    def agreement(topics):
        same = np.equal.outer(majorities[topics], majorities[topics])
        return same[np.triu_indices(len(topics), 1)].mean()

    yield "any pair: same main label", agreement(np.arange(n_topics))
    yield from (("any topic: purity", purity) for purity in purities)
    for kind, topics in suggest_edits(model, corpus)[["kind", "topics"]].values:
        if kind == "duplicate":
            yield "duplicate: same main label", agreement(topics)
        else:
            yield f"{kind}: purity", purities[topics[0]]


def banking():
    """Use the intents of Banking77 that the tickets lack, with too few topics and with too many."""
    corpus = pd.read_json(data_path("raw/banking77.jsonl.gz"), lines=True)
    seen = {*pd.read_csv(data_path("tickets/week1.csv"))["label"], NEW}
    corpus = embedded(corpus[~corpus["label"].isin(seen)].reset_index(drop=True))
    n_labels, rows = corpus["label"].nunique(), []
    for kind in SemanticTM, LDA:
        few, many = (kind(n, random_state=0).fit(corpus) for n in (n_labels * 2 // 3, n_labels * 2))
        rows += [
            (kind.__name__, *row) for model in (few, many) for row in suggestions(corpus, model)
        ]
        direct = kind(n_labels, random_state=0).fit(corpus)
        for name, model in {
            "twice as many": many,
            "reduced": reduce_topics(many, corpus, n_labels),
            "fitted": direct,
        }.items():
            ami = adjusted_mutual_info_score(
                corpus["label"], model.transform(corpus).argmax(axis=1)
            )
            rows.append((kind.__name__, f"AMI, {name}", ami))
    print(f"\n{len(corpus):,} questions of {n_labels} intents")
    table = pd.DataFrame(rows, columns=["model", "measure", "value"])
    print(table.groupby(["model", "measure"])["value"].agg(["mean", "size"]).round(3))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = pd.DataFrame(two_weeks()).groupby("model").agg(["mean", "min", "max"])
    print(table.T.round(3).to_string())
    banking()
