"""Section 7.1: the Pareto fronts of LDA, NMF and ZeroShotTM."""

from itertools import combinations, product

import moocore
import numpy as np
from matplotlib.figure import Figure

from sktopic.model_selection import evaluate_configurations
from sktopic.plotting import ParetoFrontDisplay
from thesis._pareto_searches import SCORES, budget, corpus, median_scores, save, searched
from thesis._tables import beside, print_table

# The best of each score in tables C.7 to C.15. C.8, LDA's F1, repeats C.7 by mistake.
PUBLISHED = {
    "20Newsgroups": {
        "LDA": (0.061, 0.994, None),
        "NMF": (0.169, 0.996, 0.494),
        "ZeroShotTM": (0.115, 1, 0.480),
    },
    "BBC_News": {
        "LDA": (-0.007, 0.906, None),
        "NMF": (0.190, 1, 0.901),
        "ZeroShotTM": (0.120, 1, 0.901),
    },
    "M10": {
        "LDA": (0.101, 0.987, None),
        "NMF": (0.051, 0.998, 0.599),
        "ZeroShotTM": (0.051, 1, 0.674),
    },
    "SearchSnippets": {
        "LDA": (-0.093, 0.997, None),
        "NMF": (0.076, 1, 0.676),
        "ZeroShotTM": (0.031, 1, 0.809),
    },
    "StackOverflow": {
        "LDA": (-0.008, 0.996, None),
        "NMF": (0.071, 0.992, 0.722),
        "ZeroShotTM": (0.073, 1, 0.732),
    },
}
MODELS = ["LDA", "NMF", "ZeroShotTM"]
SIZE = "topics__n_components"


def main(run):
    names = run.pick(quick=["M10"], reduced=["M10", "BBC_News"], full=list(PUBLISHED))
    models = run.pick(quick=MODELS[:2], reduced=MODELS, full=MODELS)
    seeds, limits = range(1000, 1000 + run.pick(quick=2, reduced=2, full=3)), budget(run)

    def fit_again(name, model, seed, limits):
        search, table = searched(run, name, model), corpus(name, model, limits)
        winners = [search.cv_results_["params"][search.pick(score)] for score in SCORES]
        untuned = [{SIZE: winner[SIZE]} for winner in (winners[0], winners[2])]
        judge = search.set_params(random_state=seed)
        again = evaluate_configurations(judge, winners + untuned, table, table["label"])
        winners, untuned = np.split(median_scores(again), [len(SCORES)])
        return {"winners": winners, "untuned": untuned}

    searches = {case: searched(run, *case) for case in product(names, models)}
    found = run.map(fit_again, [(*case, seed, limits) for seed in seeds for case in searches])
    fits = {case: [found[*case, seed, limits] for seed in seeds] for case in searches}
    print_winners(fits)
    print_trade_offs(fits)
    print_joint_fronts(searches, names, models)
    save(draw(searches, len(names), len(models)), run, "pareto-fronts.png")


def over_seeds(runs, key):
    return np.array([found[key] for found in runs])


def print_winners(fits):
    rows = []
    for (name, model), runs in fits.items():
        best = over_seeds(runs, "winners").diagonal(axis1=1, axis2=2).T
        published = [None if value is None else f"{value:.3f}" for value in PUBLISHED[name][model]]
        rows.append([name, model, *map(beside, best, published)])
    print_table(
        "The winner by each score, fitted with new seeds; F1 is on the test rows (figure 7.1)",
        ["Corpus", "Model", *SCORES.values()],
        rows,
    )


def print_trade_offs(fits):
    rows = []
    for (name, model), runs in fits.items():
        winners, untuned = over_seeds(runs, "winners"), over_seeds(runs, "untuned")
        columns = winners[:, 2, 0], winners[:, 0, 2], untuned[:, 0, 0], untuned[:, 1, 2]
        rows.append([name, model, *map(beside, columns)])
    print_table(
        "Each winner's other score, and the untuned model with the winner's number of topics",
        ["Corpus", "Model", "NPMI at best F1", "F1 at best NPMI", "NPMI untuned", "F1 untuned"],
        rows,
    )


def print_joint_fronts(searches, names, models):
    rows, titles = [], list(SCORES.values())
    for name, pair in product(names, combinations(range(len(SCORES)), 2)):
        trials = [median_scores(searches[name, model].cv_results_)[:, pair] for model in models]
        rows.append([name, " and ".join(titles[i] for i in pair), *n_undominated(trials)])
    print_table(
        "Trials that no trial of any model dominates (figures 7.2 to 7.4)",
        ["Corpus", "Scores", *models],
        rows,
    )


def n_undominated(trials):
    """Count each model's trials on the joint front, given models × trials × scores."""
    points = np.nan_to_num(np.vstack(trials), nan=-1.0)  # a failed trial loses to all
    on_front = moocore.is_nondominated(points, maximise=True, keep_weakly=True)
    return on_front.reshape(len(trials), -1).sum(axis=1)


def draw(searches, n_corpora, n_models):
    """Draw the fronts of NPMI and F1, on one scale for each corpus."""
    figure = Figure(figsize=(3.7 * n_models, 3.4 * n_corpora), layout="constrained")
    grid = figure.subplots(n_corpora, n_models, sharex="row", sharey="row", squeeze=False)
    for ax, ((name, model), search) in zip(grid.flat, searches.items(), strict=True):
        ParetoFrontDisplay.from_search(search, scores=["npmi", "f1"], ax=ax)
        ax.get_legend().remove()
        ax.set(title=f"{model} on {name}", xlabel=SCORES["npmi"], ylabel=SCORES["f1"])
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
