"""Table 5.5: the coherence of ZeroShotTM, which reads no counts, beside models that do."""

from thesis._chapter_5 import score_models
from thesis._tables import beside, print_table

PUBLISHED = {
    "ZeroShotTM": {50: "0.163", 100: "0.138"},
    "CombinedTM": {50: "0.154", 100: "0.141"},
    "ProdLDA": {50: "0.166", 100: "0.129"},
    "gensim's LDA": {50: "-0.025", 100: "-0.076"},
    "LDA": {},
}


def main(run):
    topic_counts = run.pick(quick=[50], reduced=[50], full=[50, 100])
    corpora = {"Wiki20k": run.pick(quick=200, reduced=2400, full=None)}
    scores = score_models(run, corpora, PUBLISHED, topic_counts)

    def cell(model, n_topics):
        values = [fit["NPMI"] for fit in scores["Wiki20k", model, n_topics]]
        return beside(values, PUBLISHED[model].get(n_topics))

    print_table(
        "Table 5.5: NPMI",
        ["Model", *(f"{k} topics" for k in topic_counts)],
        [[model, *(cell(model, k) for k in topic_counts)] for model in PUBLISHED],
    )
