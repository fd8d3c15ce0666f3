"""How often `words_by_group` finds words that were planted, and words that were not.

The placebo on real text needs SKTOPIC_SHARED. Beside it stands the same test without its
allowance for bursts, which takes tokens as independent.
"""

import os
from pathlib import Path
from unittest.mock import patch

import numpy as np

from sktopic import LDA
from sktopic.datasets import read_corpus
from sktopic.inspection import words_by_group
from sktopic.inspection._contrasts import WordCounts
from sktopic.inspection._wording import Wording
from sktopic.preprocessing import split_documents

N_TOPICS, N_WORDS, N_SPEECHES, N_PASSAGES, LENGTH = 4, 400, 200, 8, 50
N_PLANTED, RATIO, N_RUNS = 5, 3, 20
STEADINESS = 300  # each speech draws its own version of a topic; the lower, the burstier
CASES = {
    "Two equal groups": {},
    "One group has a tenth of the speeches": {"fraction": 0.1},
    "That tenth is five times as bursty": {"fraction": 0.1, "burstier": 5},
    "The groups favour different topics": {"prevalence": 4},
}


def simulate(rng, ratio, fraction=0.5, prevalence=1, burstier=1):
    """Return the counts of passages, their speeches and groups, and the planted log ratios."""
    phi = rng.dirichlet(np.full(N_WORDS, 0.1), N_TOPICS)
    planted = np.argsort(-phi[0])[15 : 15 + 2 * N_PLANTED].reshape(2, -1)
    phi[0, planted] = phi[0, planted].mean()  # so that the other words keep their rates
    phis, priors = np.stack([phi, phi]), np.full((2, N_TOPICS), 0.2)
    for g in 0, 1:
        phis[g, 0, planted[g]] *= ratio
        priors[g, g] *= prevalence
    phis /= phis.sum(axis=2, keepdims=True)
    group, counts = (np.arange(N_SPEECHES) < fraction * N_SPEECHES).astype(int), []
    for g in group:
        own = [rng.dirichlet(STEADINESS / burstier**g * row + 1e-9) for row in phis[g]]
        counts.append(rng.multinomial(LENGTH, rng.dirichlet(priors[g], N_PASSAGES) @ own))
    speech = np.repeat(np.arange(N_SPEECHES), N_PASSAGES)
    truth = {f"x{w}": (2 * g - 1) * np.log(ratio) for g in (0, 1) for w in planted[g]}
    return np.vstack(counts), speech, group[speech], truth, phi[0]


def simulated_run(seed, ratio, case):
    counts, speech, group, truth, phi = simulate(np.random.default_rng(seed), ratio, **case)
    model = LDA(N_TOPICS, max_iter=100, random_state=seed).fit(counts)
    words = words_by_group(model, counts, group, cluster=speech, top_n=None).query("group == 1")
    if ratio == 1:
        return placebo_rates(words)
    topic = np.abs(model.components_ - phi).sum(axis=1).argmin()
    found = words[words["topic"] == topic].set_index("word").reindex(list(truth))
    true = np.array(list(truth.values()))
    is_found = (found["p_adjusted"] < 0.05) & (found["estimate"] * true > 0)
    return is_found.mean(), ((found["low"] < true) & (true < found["high"])).mean()


def placebo_rates(words):
    return (words["p_value"] < 0.05).mean(), (words["p_adjusted"] < 0.05).any()


def real_placebo(name, X, parents, n_topics):
    wording = Wording(LDA(n_topics, max_iter=200, random_state=0).fit(X), X, parents % 2)
    rng, ours, naive = np.random.default_rng(0), [], []
    for _ in range(N_RUNS):
        tosses = rng.integers(0, 2, parents.max() + 1)[parents] * 1.0
        wording.grouping = wording.grouping._replace(values=tosses)
        ours.append(placebo_rates(wording.table(None)))
        with patch.object(WordCounts, "dispersions", lambda words, x: 1):
            naive.append(placebo_rates(wording.table(None)))
    show(name, *np.mean(ours, axis=0), *np.mean(naive, axis=0))


def show(name, *rates):
    print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    print("| Simulation | Placebo: p < 0.05 | Placebo: any discovery | Found | Covered |")
    for name, case in CASES.items():
        runs = [[simulated_run(seed, r, case) for seed in range(N_RUNS)] for r in (1, RATIO)]
        show(name, *np.mean(runs, axis=1).ravel())

    data = Path(os.environ["SKTOPIC_SHARED"], "data")
    print("| Coin toss | p < 0.05 | Any discovery | Independent tokens: p < 0.05 | Any discovery |")
    passages = split_documents(read_corpus(data / "raw" / "state_of_the_union.jsonl.gz"))
    real_placebo("Speeches, in passages", passages, passages["parent_id"].to_numpy(), 15)
    posts = read_corpus(data / "stm" / "poliblog5k.jsonl.gz")["text"].str.split()
    real_placebo("Blog posts", posts, np.arange(len(posts)), 20)
