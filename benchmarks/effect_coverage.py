"""How often 95 % intervals cover a planted effect and a planted absence of one."""

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import linear_sum_assignment

from sktopic import LDA
from sktopic.inspection import covariate_effects

PRIORS = np.array([[0.5, 0.2, 0.3, 0.3], [0.2, 0.5, 0.3, 0.3]])  # of the two groups
TRUE = (PRIORS[1] - PRIORS[0]) / PRIORS[0].sum()


def covered(n_documents, length, seed):
    rng, group = np.random.default_rng(seed), np.arange(n_documents) % 2
    phi = rng.dirichlet(np.full(200, 0.05), len(TRUE))
    theta = np.array([rng.dirichlet(PRIORS[g]) for g in group])
    counts = rng.multinomial(1 + rng.poisson(length - 1, n_documents), theta @ phi)
    model = LDA(len(TRUE), max_iter=300, init="random", random_state=seed).fit(counts)
    _, order = linear_sum_assignment(np.abs(phi[:, None] - model.components_).sum(axis=2))
    effects = covariate_effects(model, counts, "group", covariates={"group": group})
    found = effects.query("term == 'group'").iloc[order]
    return (found["low"].to_numpy() <= TRUE) & (found["high"].to_numpy() >= TRUE)


if __name__ == "__main__":
    print("| Documents | Mean length | An effect | No effect |")
    for size in (200, 60), (2000, 8):
        runs = np.array(Parallel(-1)(delayed(covered)(*size, seed) for seed in range(200)))
        print(f"| {size[0]} | {size[1]} | {runs[:, :2].mean():.1%} | {runs[:, 2:].mean():.1%} |")
