"""Figures 4.1 to 4.3: test accuracy against the share of constraints among the training rows."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from thesis._relational import (
    NETWORKS,
    SEMI_SUPERVISED,
    classifier,
    constrained_rows,
    every_second_token,
    splits,
    svm,
)
from thesis._tables import beside, print_table

FEATURES = {"chain": "SVM trained on doc_topic_", "transform": "SVM trained on transform"}
CONTROL_PERCENT = 0.1


def accuracies(name, most_rows, sweeps, model, percent, seed):
    train, test = splits(name, most_rows)
    fitted = classifier(model, train, sweeps, percent, seed).fit(train, train["label"])
    topics, labels = fitted.topics_, test["label"]
    theta = topics.transform(test)
    scores = {
        "chain": fitted.svm_.score(theta, labels),
        "transform": svm().fit(topics.transform(train), train["label"]).score(theta, labels),
    }
    if model == "LDA":
        scores["half"] = fitted.score(every_second_token(test), labels)
    return scores


def llda_controls(name, most_rows, sweeps, seed):
    """Score LLDA as the authors' code reads test rows, and naive Bayes on the same labels."""
    train, test = splits(name, most_rows)
    labels = np.asarray(train["label"], dtype=str)
    llda = classifier("LLDA", train, sweeps, CONTROL_PERCENT, seed).fit(train, labels)
    known = constrained_rows(labels, CONTROL_PERCENT, seed)[1]
    bayes = make_pipeline(CountVectorizer(analyzer=list), MultinomialNB())
    bayes.fit(train["text"][known], labels[known])
    return {
        "LLDA, on every second token": llda.score(every_second_token(test), test["label"]),
        "Naive Bayes, on LLDA's labels": bayes.score(test["text"], test["label"]),
    }


def draw(scores, names, percents, path):
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    grid = figure.subplots(len(FEATURES), len(names), sharex=True, sharey="col", squeeze=False)
    for row, (key, title) in zip(grid, FEATURES.items(), strict=True):
        row[0].set_ylabel(f"Accuracy;\n{title}")
        for ax, name in zip(row, names, strict=True):
            for model, marker in zip(SEMI_SUPERVISED, "os^D", strict=True):
                runs = np.array([scores(name, model, percent, key) for percent in percents])
                ax.plot(percents, runs.mean(axis=1), marker=marker, markersize=4, label=model)
                ax.fill_between(percents, runs.min(axis=1), runs.max(axis=1), alpha=0.15, lw=0)
            for model, style in ("RTM", "--"), ("LDA", ":"):
                ax.axhline(np.mean(scores(name, model, 0, key)), c="k", ls=style, label=model)
            ax.set_xscale("log")
            ax.set_xticks(percents, map(str, percents))
            ax.minorticks_off()
    for top, bottom, name in zip(*grid, names, strict=True):
        top.set_title(name)
        bottom.set_xlabel("Constraints, % of all pairs")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.savefig(path, dpi=80)


def main(run):
    names = run.pick(quick=["WebKB"], reduced=NETWORKS, full=NETWORKS)
    size = run.pick(quick=(60, 10), reduced=(None, 300), full=(None, 1500))
    seeds = range(run.pick(quick=2, reduced=2, full=100))
    percents = run.pick(quick=[0.2], reduced=[0.03, 0.1, 0.2], full=[0.03, 0.05, 0.1, 0.15, 0.2])
    settings = [("LDA", 0), ("RTM", 0), *((m, p) for m in SEMI_SUPERVISED for p in percents)]
    cases = [(name, *size, *each, seed) for seed in seeds for name in names for each in settings]
    results = run.map(accuracies, cases)

    def scores(name, model, percent, key):
        return [results[name, *size, model, percent, seed][key] for seed in seeds]

    baselines = [
        ("RTM", "RTM", "chain"),
        ("LDA", "LDA", "chain"),
        ("LDA, on every second token", "LDA", "half"),
    ]
    rows = [[label, *(beside(scores(n, m, 0, key)) for n in names)] for label, m, key in baselines]
    print_table("Without constraints", ["Model", *names], rows)
    for key, title in FEATURES.items():
        rows = [
            [name, model, *(beside(scores(name, model, percent, key)) for percent in percents)]
            for name in names
            for model in SEMI_SUPERVISED
        ]
        print_table(title, ["Network", "Model", *(f"{percent} %" for percent in percents)], rows)
    controls = run.map(llda_controls, [(name, *size, seed) for name in names for seed in seeds])
    rows = [
        [label, *(beside([controls[n, *size, seed][label] for seed in seeds]) for n in names)]
        for label in next(iter(controls.values()))
    ]
    print_table(f"Controls at {CONTROL_PERCENT} %", ["Model", *names], rows)
    draw(scores, names, percents, picture := run.folder / "constraints.png")
    print(f"\nThe thesis gives its values only as bars. Ours are drawn in {picture}.")
