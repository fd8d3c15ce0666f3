"""Both searches against random search, and a warm start against a cold one, for LDA on M10."""

import argparse
import warnings

import numpy as np
from corpora import TOKENIZED, tokenized
from intervals import interval, median_and_range
from joblib import Parallel, delayed

from sktopic import LDA
from sktopic.metrics import make_topic_scorer
from sktopic.model_selection import (
    BayesSearchCV,
    ParetoSearchCV,
    WholeCorpus,
    best_configurations,
    evaluate_configurations,
    nearest_source,
)

N_TRIALS, MODEL = 40, LDA(max_iter=200, init="random")


def fitted(kind, tokens, seed, **settings):
    scoring = {"npmi": make_topic_scorer("npmi", reference=tokens), "irbo": "inverted_rbo"}
    settings = {"n_iter": N_TRIALS, "cv": WholeCorpus(), "refit": False, "n_repeats": 3} | settings
    return kind(MODEL, scoring=scoring, random_state=seed, **settings).fit(tokens)


def one_seed(seed, source_name):
    warnings.simplefilter("ignore")
    m10, corner = tokenized("M10")[0], {"reference_point": [-0.2, 0.5]}
    random = fitted(ParetoSearchCV, m10, seed, surrogate="random", **corner)
    pareto = fitted(ParetoSearchCV, m10, seed, **corner)
    cold = fitted(BayesSearchCV, m10, seed)
    source = fitted(BayesSearchCV, tokenized(source_name)[0], seed, n_iter=25)
    warm = fitted(BayesSearchCV, m10, seed, start_points=best_configurations(source))

    searches = {"random": random, "cold": cold, "warm": warm}
    found = {"random hypervolume": random.hypervolume_[-1], "hypervolume": pareto.hypervolume_[-1]}
    for name, search in searches.items():
        scores = search.cv_results_["median_test_npmi"]
        found[name], found[f"{name} at 5"] = scores.max(), scores[:5].max()
        reached = np.flatnonzero(scores >= cold.best_score_)
        found[f"{name} steps"] = reached[0] + 1 if len(reached) else np.inf
    # The best of 40 noisy scores is too high, so the winners are scored again with new seeds.
    winners = [best_configurations(search, 1, by="npmi")[0] for search in searches.values()]
    judge = cold.set_params(n_repeats=5, random_state=1000 + seed)
    again = evaluate_configurations(judge, winners, m10)["median_test_npmi"]
    return found | {f"{name} again": score for name, score in zip(searches, again, strict=True)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    others = [name for name in TOKENIZED if name != "M10"]
    tried = {name: fitted(BayesSearchCV, tokenized(name)[0], 0, n_iter=1) for name in others}
    source_name = nearest_source(tokenized("M10")[0], tried)
    rows = Parallel(options.jobs)(delayed(one_seed)(s, source_name) for s in range(options.seeds))
    found = {key: np.array([row[key] for row in rows]) for key in rows[0]}

    print(f"The warm start is from {source_name}.\n| Measure | Baseline | Search | Gain |")
    for measure, baseline, ours in [
        ("Best NPMI: random, Bayesian", "random", "cold"),
        ("The same, with new seeds", "random again", "cold again"),
        ("Hypervolume: random, Pareto", "random hypervolume", "hypervolume"),
        ("Best NPMI after 5 trials: cold, warm", "cold at 5", "warm at 5"),
        ("Best NPMI after 40: cold, warm", "cold", "warm"),
    ]:
        columns = found[baseline], found[ours], found[ours] - found[baseline]
        print(f"| {measure} | {' | '.join(interval(column, 4) for column in columns)} |")
    for name in "cold", "warm":
        print(
            f"Steps to the cold start's last value, {name}:",
            median_and_range(found[f"{name} steps"], 1),
        )
    print(
        "The warm start is sooner in", np.sum(found["warm steps"] < found["cold steps"]), "seeds."
    )
