"""MetaLDA's NPMI with word vectors from all-MiniLM-L6-v2, beside LDA's and thesis table 5.3."""

import numpy as np
from corpora import PLAIN_CHAIN, data_path, encoder
from intervals import median_and_range

from sktopic import LDA, MetaLDA
from sktopic.datasets import fetch_short_texts, fetch_wiki20k
from sktopic.metrics import npmi_coherence

THESIS = {  # at 25, 50 and 100 topics
    "Tweet": (0.00, 0.05, 0.04),
    "GoogleNews": (-0.06, 0.07, 0.16),
    "StackOverflow": (0.05, 0.02, -0.02),
    "Wiki20k": (0.15, 0.15, 0.14),
}

if __name__ == "__main__":
    print("| Corpus | Topics | MetaLDA | LDA | Thesis |")
    for name, published in THESIS.items():
        home = {"data_home": data_path("")}
        corpus = fetch_wiki20k(**home) if name == "Wiki20k" else fetch_short_texts(name, **home)
        tokens = corpus["text"].str.split().tolist()
        words = np.unique(np.concatenate(tokens)).tolist()
        vectors = dict(zip(words, encoder().transform(words), strict=True))
        for n_topics, figure in zip((25, 50, 100), published, strict=True):
            cells = []
            for model in MetaLDA(n_topics, embeddings=vectors), LDA(n_topics, **PLAIN_CHAIN):
                fits = (model.set_params(random_state=seed).fit(tokens) for seed in range(3))
                cells.append(
                    median_and_range([npmi_coherence(m.top_words(), tokens) for m in fits])
                )
            print(f"| {name} | {n_topics} | {' | '.join(cells)} | {figure:.2f} |", flush=True)
