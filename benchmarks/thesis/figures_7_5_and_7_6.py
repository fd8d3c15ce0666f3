"""Section 7.2: the best parameters of one corpus tried on another, and a search begun from them."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sktopic.model_selection import best_configurations, transfer_matrix
from sktopic.plotting import TransferDisplay
from thesis._pareto_searches import LONG, SCORES, SHORT, budget, corpus, save, searched
from thesis._tables import beside, print_table


def main(run):
    limits, n_best = budget(run), run.pick(quick=1, reduced=2, full=5)
    names = run.pick(quick=("BBC_News", "M10"), reduced=(*LONG, *SHORT[:2]), full=(*LONG, *SHORT))
    seeds = range(run.pick(quick=2, reduced=2, full=1))
    panels = run.pick(
        quick=[("LDA", "npmi")],
        reduced=[("LDA", "npmi"), ("LDA", "f1")],
        full=list(product(["LDA", "NMF", "ZeroShotTM"], SCORES)),
    )
    thesis_pairs = [("BBC_News", "20Newsgroups"), ("M10", "SearchSnippets")]
    pairs = run.pick(quick=[names], reduced=thesis_pairs, full=thesis_pairs)
    n_started, n_cold = min(5, limits.trials), min(30, limits.trials)

    def transfer(names, model, score, seed, n_best, limits):
        searches = {name: searched(run, name, model, seed) for name in names}
        tables = {name: corpus(name, model, limits) for name in names}
        corpora = {name: (table, table["label"]) for name, table in tables.items()}
        return transfer_matrix(searches, corpora, by=score, n=n_best, normalize=False).to_numpy()

    def starts(source, target, seed, limits):
        known = best_configurations(searched(run, source, "LDA", seed), n_started, by="npmi")
        warm = searched(run, target, "LDA", seed, start_points=known, n_iter=n_started)
        cold = searched(run, target, "LDA", seed).cv_results_["median_test_npmi"]
        best_warm = np.nanmax(warm.cv_results_["median_test_npmi"])
        return best_warm, np.nanmax(cold[:n_started]), np.nanmax(cold[:n_cold])

    def transfers(panel):
        return [(names, *panel, seed, n_best, limits) for seed in seeds]

    found = run.map(
        transfer, [case for row in zip(*map(transfers, panels), strict=True) for case in row]
    )
    matrices = {panel: np.array([found[case] for case in transfers(panel)]) for panel in panels}
    print_transfers(matrices, names)
    draw(matrices, names, run)

    found = run.map(starts, [(*pair, seed, limits) for seed in seeds for pair in pairs])
    rows = [
        [*pair, *map(beside, np.transpose([found[*pair, seed, limits] for seed in seeds]))]
        for pair in pairs
    ]
    trials = [f"{n_started} transferred", f"{n_started} from scratch", f"{n_cold} from scratch"]
    print_table(
        "LDA's best NPMI after so many trials (figure 7.6)", ["Source", "Target", *trials], rows
    )


def print_transfers(matrices, names):
    is_long = np.isin(names, LONG)
    own, alike = np.eye(len(names), dtype=bool), is_long[:, None] == is_long
    rows = []
    for (model, score), runs in matrices.items():
        for kind, targets in ("long", is_long), ("short", ~is_long):
            groups = [sources & targets[:, None] for sources in (own, alike & ~own, ~alike)]
            means = [beside(runs[:, cells].mean(axis=1)) if cells.any() else "" for cells in groups]
            rows.append([model, SCORES[score], kind, *means])
    print_table(
        "The mean score on long or short texts, by where the parameters were tuned (figure 7.5)",
        ["Model", "Score", "Texts", "The same corpus", "Texts as long", "The other length"],
        rows,
    )


def draw(matrices, names, run):
    """Draw the means of the seeds as losses, since rows scaled from 0 to 1 would magnify noise."""
    n_columns = min(3, len(matrices))
    n_rows = len(matrices) // n_columns
    figure = Figure(figsize=(5 * n_columns, 3.6 * n_rows), layout="constrained")
    axes = figure.subplots(n_rows, n_columns, squeeze=False).flat
    for ax, ((model, score), runs) in zip(axes, matrices.items(), strict=True):
        means = runs.mean(axis=0)
        change = pd.DataFrame(means - np.diag(means)[:, None], names, names)
        TransferDisplay.from_table(change.round(3), ax=ax)
        ax.set_title(f"{model}: change in {SCORES[score]}")
    save(figure, run, "transfer.png")
