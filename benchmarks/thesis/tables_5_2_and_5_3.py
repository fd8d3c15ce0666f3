"""Tables 5.2 and 5.3: CombinedTM's topics beside those of five other models."""

import numpy as np

from thesis._chapter_5 import score_models
from thesis._tables import beside, print_table

METRICS = "NPMI", "WE-TC", "IRBO"
TOPIC_COUNTS = 25, 50, 75, 100, 150
TABLE_5_2 = {
    "Wiki20k": {
        "CombinedTM": (0.1823, 0.1980, 0.9950),
        "ProdLDA": (0.1397, 0.1799, 0.9901),
        "MetaLDA": (0.1443, 0.2110, 0.9843),
        "NVDM": (-0.2938, 0.0797, 0.9604),
        "ETM": (0.0740, 0.1948, 0.8632),
        "gensim's LDA": (-0.0481, 0.1333, 0.9931),
    },
    "20Newsgroups": {
        "CombinedTM": (0.1025, 0.1715, 0.9917),
        "ProdLDA": (0.0632, 0.1554, 0.9931),
        "MetaLDA": (0.1300, 0.2210, 0.9808),
        "NVDM": (-0.1720, 0.0839, 0.9805),
        "ETM": (0.0766, 0.2539, 0.8642),
        "gensim's LDA": (0.0173, 0.1627, 0.9897),
    },
    "GoogleNews": {
        "CombinedTM": (0.1207, 0.1325, 0.9965),
        "ProdLDA": (0.0110, 0.1218, 0.9902),
        "MetaLDA": (0.0849, 0.1219, 0.9959),
        "NVDM": (-0.3767, 0.1067, 0.9648),
        "ETM": (-0.2770, 0.1175, 0.4700),
        "gensim's LDA": (-0.3250, 0.0969, 0.9774),
    },
    "Tweet": {
        "CombinedTM": (0.1008, 0.1493, 0.9901),
        "ProdLDA": (0.0612, 0.1327, 0.9847),
        "MetaLDA": (0.0122, 0.1272, 0.9956),
        "NVDM": (-0.5105, 0.0797, 0.9751),
        "ETM": (-0.3613, 0.1166, 0.4335),
        "gensim's LDA": (-0.3227, 0.1025, 0.8169),
    },
    "StackOverflow": {
        "CombinedTM": (0.0280, 0.1563, 0.9805),
        "ProdLDA": (-0.0394, 0.1370, 0.9914),
        "MetaLDA": (0.0136, 0.1450, 0.9822),
        "NVDM": (-0.4836, 0.0985, 0.8903),
        "ETM": (-0.4132, 0.1598, 0.4788),
        "gensim's LDA": (-0.3207, 0.1063, 0.8947),
    },
}
TABLE_5_3 = {  # at TOPIC_COUNTS
    ("Wiki20k", "CombinedTM"): (0.17, 0.19, 0.18, 0.19, 0.17),
    ("Wiki20k", "MetaLDA"): (0.15, 0.15, 0.14, 0.14, 0.13),
    ("StackOverflow", "CombinedTM"): (0.05, 0.03, 0.02, 0.02, 0.02),
    ("StackOverflow", "MetaLDA"): (0.05, 0.02, 0.00, -0.02, 0.00),
    ("GoogleNews", "CombinedTM"): (-0.03, 0.10, 0.15, 0.18, 0.19),
    ("GoogleNews", "MetaLDA"): (-0.06, 0.07, 0.13, 0.16, 0.14),
    ("Tweet", "CombinedTM"): (0.05, 0.10, 0.11, 0.12, 0.12),
    ("Tweet", "MetaLDA"): (0.00, 0.05, 0.06, 0.04, -0.07),
    ("20Newsgroups", "CombinedTM"): (0.12, 0.11, 0.10, 0.09, 0.09),
    ("20Newsgroups", "MetaLDA"): (0.13, 0.13, 0.13, 0.13, 0.12),
}


def main(run):
    corpora = run.pick(
        quick={"Tweet": 200},
        reduced={"Tweet": None},
        full=dict.fromkeys(TABLE_5_2),
    )
    table_5_2(run, corpora, run.pick(quick=[25], reduced=[50], full=TOPIC_COUNTS))
    table_5_3(run, corpora, run.pick(quick=[25], reduced=[50, 100], full=TOPIC_COUNTS))


def table_5_2(run, corpora, topic_counts):
    models = [*TABLE_5_2["Tweet"], "LDA"]
    scores = score_models(run, corpora, models, topic_counts)

    def cell(corpus, model, metric):
        values = [[fit[metric] for fit in scores[corpus, model, k]] for k in topic_counts]
        figures = TABLE_5_2[corpus].get(model)
        published = figures and f"{figures[METRICS.index(metric)]:.3f}"
        return beside(np.mean(values, axis=0), published)

    print_table(
        f"Table 5.2, with {', '.join(map(str, topic_counts))} topics",
        ["Corpus", "Model", *METRICS],
        [[c, m, *(cell(c, m, metric) for metric in METRICS)] for c in corpora for m in models],
    )


def table_5_3(run, corpora, topic_counts):
    models = "CombinedTM", "MetaLDA", "LDA"
    scores = score_models(run, corpora, models, topic_counts)

    def cell(corpus, model, n_topics):
        figures = TABLE_5_3.get((corpus, model))
        published = figures and f"{figures[TOPIC_COUNTS.index(n_topics)]:.2f}"
        return beside([fit["NPMI"] for fit in scores[corpus, model, n_topics]], published)

    print_table(
        "Table 5.3: NPMI",
        ["Corpus", "Model", *(f"{k} topics" for k in topic_counts)],
        [[c, m, *(cell(c, m, k) for k in topic_counts)] for c in corpora for m in models],
    )
