"""Tables 4.4 and 4.5: the quality of Cora's topics, with links and with entity constraints."""

import warnings
from itertools import product

import numpy as np
from corpora import data_path

import sktopic
from sktopic.datasets import fetch_entity_constraints
from sktopic.metrics import (
    cv_coherence,
    kl_background,
    kl_uniform,
    kl_vacuous,
    npmi_coherence,
    topic_diversity,
)
from thesis._relational import every_second_token, fixed_settings, splits
from thesis._tables import beside, print_table
from thesis._test_run import recount

TOPIC_COUNTS = 10, 30, 50
TABLE_4_4 = {  # TD, NPMI and C_V, each at the three counts
    "LDA": "0.816 0.736 0.654 0.098 0.080 0.071 0.399 0.389 0.386",
    "RTM": "0.814 0.747 0.666 0.099 0.082 0.071 0.348 0.391 0.392",
    "E-CLDA-EE": "0.814 0.742 0.659 0.098 0.079 0.069 0.397 0.390 0.389",
    "E-CLDA-EW": "0.817 0.740 0.660 0.094 0.079 0.070 0.395 0.389 0.387",
    "E-CRTM-EE": "0.817 0.747 0.675 0.099 0.081 0.071 0.402 0.394 0.392",
    "E-CRTM-EW": "0.820 0.746 0.671 0.098 0.082 0.072 0.340 0.392 0.392",
    "SVAE": "0.893 0.694 0.577 -0.099 -0.095 -0.096 0.456 0.456 0.453",
    "NRTM": "0.857 0.525 0.381 -0.083 -0.082 -0.082 0.442 0.447 0.446",
}
TABLE_4_5 = {  # KL-U, KL-V and KL-B
    "LDA": "1.855 1.572 1.259 1.226 1.231 1.059 0.052 0.119 0.168",
    "RTM": "2.001 2.046 1.820 1.357 1.563 1.460 0.095 0.207 0.283",
    "E-CLDA-EE": "1.845 1.520 1.375 1.225 1.238 1.066 0.052 0.119 0.167",
    "E-CLDA-EW": "1.800 1.518 1.381 1.230 1.236 1.065 0.052 0.119 0.168",
    "E-CRTM-EE": "2.033 2.082 1.849 1.362 1.564 1.472 0.095 0.205 0.280",
    "E-CRTM-EW": "2.079 1.990 1.643 1.361 1.565 1.470 0.096 0.206 0.282",
}


def significance(phi, theta):
    return kl_uniform(phi), kl_vacuous(phi, theta), kl_background(theta)


def word_scores(model, train):
    # The files keep no word order, so a window is a whole document.
    topics, texts = model.top_words(10), train["text"].tolist()
    coherences = (f(topics, texts, window_size=None) for f in (npmi_coherence, cv_coherence))
    return topic_diversity(topics), *coherences


def gibbs_model(name, settings):
    if "RTM" in name:
        settings = settings | {"link_weight": 1}
    if not name.startswith("E-"):
        return getattr(sktopic, name)(**settings)
    potential = "entity_entity" if name.endswith("EE") else "entity_word"
    pairs = fetch_entity_constraints("Cora", data_home=data_path(""))
    kind = sktopic.EntityConstrainedRTM if "RTM" in name else sktopic.EntityConstrainedLDA
    return kind(potential=potential, must_link=pairs[pairs["between"] == potential], **settings)


def gibbs_scores(most_rows, sweeps, name, n_topics, seed):
    train, test = splits("Cora", most_rows)
    model = gibbs_model(name, fixed_settings(n_topics, sweeps) | {"random_state": seed})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*vocabulary")  # some constrained words never occur
        phi = model.fit(train).components_
    scores = {"words": word_scores(model, train), "train": significance(phi, model.doc_topic_)}
    priors = model.doc_topic_prior, model.topic_word_prior
    for key, table in ("whole", test), ("half", every_second_token(test)):
        estimates = recount(phi, model.words_, table["text"], *priors, sweeps // 20, seed)
        scores[key] = significance(*estimates)
    return scores


def neural_scores(name, n_topics, seed):
    train = splits("Cora", None)[0]
    table = train if name == "NRTM" else train["text"].tolist()
    return {"words": word_scores(sktopic.NeuralRTM(n_topics, random_state=seed).fit(table), train)}


def tomotopy_scores(sweeps, n_topics, seed):
    """Score another library's LDA: its last sample, and a mean of twenty, as our models take."""
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, alpha=50 / n_topics, eta=0.1, seed=seed)
    model.optim_interval = 0
    for tokens in splits("Cora", None)[0]["text"]:
        model.add_doc(tokens)
    model.train(sweeps * 7 // 10, workers=1)
    phis, thetas = [], []
    for _ in range(20):
        model.train(sweeps * 3 // 200, workers=1)
        phis.append([model.get_topic_word_dist(k) for k in range(n_topics)])
        thetas.append([document.get_topic_dist() for document in model.docs])
    phis, thetas = np.array(phis, dtype=float), np.array(thetas, dtype=float)
    return {
        "last": numpy_significance(phis[-1], thetas[-1]),
        "train": numpy_significance(phis.mean(axis=0), thetas.mean(axis=0)),
    }


def numpy_significance(phi, theta):
    spread = (theta / theta.sum(axis=0)).T
    pairs = (phi, 1 / phi.shape[1]), (phi, theta.mean(axis=0) @ phi), (spread, 1 / len(theta))
    return [np.sum(p * np.log(p / q), axis=1).mean() for p, q in pairs]


def main(run):
    size = run.pick(quick=(60, 20), reduced=(None, 300), full=(None, 1500))
    counts = run.pick(quick=[10], reduced=TOPIC_COUNTS, full=TOPIC_COUNTS)
    seeds = range(run.pick(quick=2, reduced=2, full=100))
    other_seeds = range(run.pick(quick=0, reduced=1, full=100))  # of PyTorch and tomotopy
    names = run.pick(quick=["LDA", "E-CRTM-EE"], reduced=TABLE_4_5, full=TABLE_4_5)
    runs = {}
    cases = [(*size, name, K, seed) for seed, name, K in product(seeds, names, counts)]
    for (*_, name, K, _), scores in run.map(gibbs_scores, cases).items():
        runs.setdefault(name, {}).setdefault(K, []).append(scores)
    cases = product(["SVAE", "NRTM"], run.pick(quick=[], reduced=[30], full=counts), other_seeds)
    for (name, K, _), scores in run.map(neural_scores, cases).items():
        runs.setdefault(name, {}).setdefault(K, []).append(scores)
    cases = product([size[1]], counts, other_seeds)
    for (_, K, _), scores in run.map(tomotopy_scores, cases).items():
        runs.setdefault("tomotopy", {}).setdefault(K, []).append(scores)

    def show(title, metrics, rows, published):
        """Print a row for each label, model and kind of score."""
        header = ["Model", *(f"{metric} {K}" for metric in metrics for K in counts)]
        lines = []
        for label, name, key in (row for row in rows if row[1] in runs):
            figures = published.get(label, "").split()
            theirs = dict(zip(product(range(3), TOPIC_COUNTS), figures, strict=False))
            cells = (
                beside([scores[key][i] for scores in runs[name][K]], theirs.get((i, K)))
                if K in runs[name]
                else ""
                for i, K in product(range(3), counts)
            )
            lines.append([label, *cells])
        print_table(title, header, lines)

    divergences = "KL-U", "KL-V", "KL-B"
    show("Table 4.4", ["TD", "NPMI", "C_V"], [(m, m, "words") for m in TABLE_4_4], TABLE_4_4)
    rows = [(name, name, "train") for name in TABLE_4_5]
    rows += [("tomotopy, averaged", "tomotopy", "train"), ("its last sample", "tomotopy", "last")]
    show("Table 4.5, of the fitted models", divergences, rows, {})
    rows = [(name, name, "whole" if "RTM" in name else "half") for name in TABLE_4_5]
    rows += [("LDA, all tokens", "LDA", "whole"), ("RTM, half the tokens", "RTM", "half")]
    show("Table 4.5, recounted as in the authors' test run", divergences, rows, TABLE_4_5)
