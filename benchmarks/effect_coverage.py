"""Whether the intervals of `covariate_effects` can be trusted. Name some studies, or run all."""

import os
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
from corpora import data_path
from scipy.optimize import linear_sum_assignment

from sktopic import LDA, STM, MetaLDA
from sktopic.base._topics import Topics
from sktopic.inspection import covariate_effects
from sktopic.inspection._effects.shares import chain_shares
from sktopic.inspection._reading import Reading
from sktopic.preprocessing import split_documents

RUNS = int(os.environ.get("RUNS", "100"))
PRIORS = np.array([[0.5, 0.2, 0.3, 0.3], [0.2, 0.5, 0.3, 0.3]])  # of the two groups
TRUE = (PRIORS[1] - PRIORS[0]) / PRIORS[0].sum()
SCALES = "corrected", "theta"


def answers():
    return pd.read_csv(data_path("stm/gadarian.csv"))


def coin(groups, seed):
    """Treat a random half of the groups."""
    codes, names = pd.factorize(groups)
    return np.random.default_rng(seed).permutation(len(names))[codes] % 2


def rates(effects):
    """Return how many tests reject, and how many tables have an adjusted p-value that does."""
    p_values, adjusted = np.moveaxis([e[["p_value", "p_adjusted"]] for e in effects], 2, 0)
    return f"{np.mean(p_values < 0.05):.1%} | {np.mean(adjusted.min(axis=1) < 0.05):.1%}"


def covered(n_documents, length, seed):
    rng, group = np.random.default_rng(seed), np.arange(n_documents) % 2
    phi = rng.dirichlet(np.full(200, 0.05), len(TRUE))
    theta = np.array([rng.dirichlet(PRIORS[g]) for g in group])
    counts = rng.multinomial(1 + rng.poisson(length - 1, n_documents), theta @ phi)
    model = LDA(len(TRUE), max_iter=300, init="random", random_state=seed).fit(counts)
    _, order = linear_sum_assignment(np.abs(phi[:, None] - model.components_).sum(axis=2))
    for scale in SCALES:
        effects = covariate_effects(model, counts, "x", covariates={"x": group}, scale=scale)
        found = effects.query("term == 'x'").iloc[order]
        yield (found["low"].to_numpy() <= TRUE) & (found["high"].to_numpy() >= TRUE)


def planted():
    print("| Documents | Mean length | Scale | An effect | No effect |")
    for size in (200, 60), (2000, 8):
        runs = np.array([list(covered(*size, seed)) for seed in range(RUNS)])
        for scale, hits in zip(SCALES, runs.swapaxes(0, 1), strict=True):
            shown = f"{hits[:, :2].mean():.1%} | {hits[:, 2:].mean():.1%}"
            print(f"| {size[0]} | {size[1]} | {scale} | {shown} |", flush=True)


def tester(model, X):
    """Return `covariate_effects` for shares that are worked out only once."""
    (shares,), lengths = (
        chain_shares(Topics(model), X, "corrected"),
        Reading(Topics(model), X).lengths,
    )
    stored = SimpleNamespace(components_=np.ones((shares.shape[1], 1)), transform=lambda _: shares)
    test = partial(covariate_effects, stored, lengths[:, None], "x")
    return lambda table, **options: test(covariates=table, **options).query("term == 'x'")


def placebos():
    print("| Coin tossed for each | Clusters | False positives | Any, after adjustment |")
    corpus, tosses = answers(), range(3 * RUNS)
    test = tester(LDA(6, random_state=0).fit(corpus), corpus)
    print(f"| answer | none | {rates(test({'x': coin(corpus.index, s)}) for s in tosses)} |")
    speeches = pd.read_json(data_path("raw/state_of_the_union.jsonl.gz"), lines=True)
    passages = split_documents(speeches, max_words=150)
    test = tester(LDA(20, max_iter=300, random_state=0).fit(passages), passages)
    passages = passages.drop(columns="text")
    rows = passages.drop(columns="passage")  # which are no longer known to be passages
    for unit, table, cluster, label in [
        ("parent_id", rows, None, "none"),
        ("parent_id", passages, None, "speeches, by default"),
        ("parent_id", rows, "parent_id", "speeches, with every passage weighing alike"),
        ("president", passages, "president", "presidents"),
    ]:
        found = (test(table.assign(x=coin(table[unit], s)), cluster=cluster) for s in tosses)
        print(f"| {unit} | {label} | {rates(found)} |", flush=True)


def in_model():
    print("| Model | Topics | Scale | False positives | Any, after adjustment |")
    corpus = answers()
    models = MetaLDA(6, doc_features="x"), STM(3, prevalence="x"), STM(6, prevalence="x")
    for model in models:
        found = {scale: [] for scale in SCALES}
        for seed in range(RUNS):
            table = corpus.assign(x=coin(corpus.index, seed))
            model.set_params(random_state=seed).fit(table)
            for scale, effects in found.items():
                effects.append(covariate_effects(model, table, "x", scale=scale)[1::2])
        for scale, effects in found.items():
            label = f"{type(model).__name__} | {model.n_components} | {scale}"
            print(f"| {label} | {rates(effects)} |", flush=True)


def against_r():
    """Compare the two large effects of the treatment with those of R's stm, on its topics."""
    corpus, theirs = answers(), pd.read_csv(data_path("stm/gadarian_theta.csv")).to_numpy()
    print("| Seed | Scale | R's -0.161 (0.030) | R's +0.246 (0.032) |")
    for seed in range(5):
        model = STM(3, prevalence="treatment * pid_rep", random_state=seed).fit(corpus)
        order = linear_sum_assignment(-np.corrcoef(theirs.T, model.doc_topic_.T)[:3, 3:])[1]
        for scale in "auto", "corrected":
            effects = covariate_effects(model, corpus, "treatment", scale=scale)[1::2]
            cells = (
                f"{e.estimate:+.3f} ({e.std_error:.3f})"
                for e in effects.iloc[order[:2]].itertuples()
            )
            print(f"| {seed} | {scale} | {' | '.join(cells)} |")


def seeds():
    """Count how often an interval holds the effect that a fit with another seed gives."""
    corpus = answers()
    print("| Chains | Median standard error | Holds the next seed's estimate |")
    for n_init in 1, 5:
        models = [LDA(6, n_init=n_init, random_state=s).fit(corpus) for s in range(RUNS // 10)]
        effects = [covariate_effects(m, corpus, "treatment")[1::2] for m in models]
        thetas, holds = [m.doc_topic_ for m in models], []
        for i in range(len(models)):
            alike = np.corrcoef(thetas[i - 1].T, thetas[i].T)[:6, 6:]
            other = effects[i]["estimate"].to_numpy()[linear_sum_assignment(-alike)[1]]
            holds += list((effects[i - 1]["low"] <= other) & (other <= effects[i - 1]["high"]))
        error = pd.concat(effects)["std_error"].median()
        print(f"| {n_init} | {error:.3f} | {np.mean(holds):.0%} |", flush=True)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (planted, placebos, in_model, against_r, seeds)}
    for name in sys.argv[1:] or studies:
        studies[name]()
