"""The thesis's table 4.5: KL-U, KL-V and KL-B on Cora, at its settings."""

import argparse
import warnings

import numpy as np
from corpora import data_path, network
from joblib import Parallel, delayed

from sktopic import LDA, RTM, EntityConstrainedLDA, EntityConstrainedRTM
from sktopic.datasets import fetch_entity_constraints
from sktopic.metrics import kl_background, kl_uniform, kl_vacuous

SIZES = 10, 30, 50
PUBLISHED = {
    "LDA": "1.855 1.572 1.259 1.226 1.231 1.059 0.052 0.119 0.168",
    "RTM": "2.001 2.046 1.820 1.357 1.563 1.460 0.095 0.207 0.283",
    "E-CLDA-EE": "1.845 1.520 1.375 1.225 1.238 1.066 0.052 0.119 0.167",
    "E-CLDA-EW": "1.800 1.518 1.381 1.230 1.236 1.065 0.052 0.119 0.168",
    "E-CRTM-EE": "2.033 2.082 1.849 1.362 1.564 1.472 0.095 0.205 0.280",
    "E-CRTM-EW": "2.079 1.990 1.643 1.361 1.565 1.470 0.096 0.206 0.282",
}


def significance(name, n_topics, seed):
    warnings.simplefilter("ignore")
    settings = {"doc_topic_prior": 50 / n_topics, "topic_word_prior": 0.1, "max_iter": 1500}
    if "RTM" in name:
        settings["link_weight"] = 1
    if name.startswith("E-"):
        potential = "entity_entity" if name.endswith("EE") else "entity_word"
        pairs = fetch_entity_constraints("Cora", data_home=data_path(""))
        settings |= {"potential": potential, "must_link": pairs[pairs["between"] == potential]}
    kinds = {"LDA": LDA, "RTM": RTM, "E-CLDA": EntityConstrainedLDA, "E-CRTM": EntityConstrainedRTM}
    model = kinds[name[:6]](n_topics, random_state=seed, **settings).fit(network("Cora")[0])
    phi, theta = model.components_, model.doc_topic_
    return kl_uniform(phi), kl_vacuous(phi, theta), kl_background(theta)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    parallel = Parallel(parser.parse_args().jobs)
    print("| Model |", " | ".join(f"KL-{kind} {size}" for kind in "UVB" for size in SIZES), "|")
    for name, published in PUBLISHED.items():
        runs = parallel(delayed(significance)(name, K, seed) for K in SIZES for seed in range(5))
        medians = np.median(np.reshape(runs, (len(SIZES), 5, 3)), axis=1).T.ravel()
        cells = (f"{x:.3f} ({y})" for x, y in zip(medians, published.split(), strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
