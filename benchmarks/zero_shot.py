"""ZeroShotTM, trained on 8,000 English Wikipedia abstracts, on XQuAD's translated paragraphs."""

import numpy as np
from corpora import embedded, encoder, raw_texts
from intervals import median_and_range
from joblib import Parallel, delayed

from sktopic import ZeroShotTM
from sktopic.metrics import cross_lingual_scores

LANGUAGES = "de", "es", "ro", "ru", "zh"


def fitted(corpus, n_topics, seed):
    return ZeroShotTM(n_topics, encoder=encoder(ZeroShotTM.encoder), random_state=seed).fit(corpus)


if __name__ == "__main__":
    corpus = embedded("Wiki20k", ZeroShotTM.encoder, longest=8000)
    print("| Topics | Language | Matches | KL | Centroid similarity |")
    for n_topics in 25, 50:
        rows = {name: [] for name in (*LANGUAGES, "mean", "chance")}
        for model in Parallel(-1)(delayed(fitted)(corpus, n_topics, seed) for seed in range(3)):
            theta = {
                name: model.transform(raw_texts("xquad_parallel", name))
                for name in ("en", *LANGUAGES)
            }
            # Chance pairs each paragraph with the translations of all paragraphs.
            pairs = {name: (theta["en"], theta[name]) for name in LANGUAGES}
            translations = np.vstack([theta[name] for name in LANGUAGES])
            pairs["mean"] = np.tile(theta["en"], (len(LANGUAGES), 1)), translations
            pairs["chance"] = (
                np.repeat(theta["en"], len(translations), 0),
                np.tile(translations, (240, 1)),
            )
            for name, pair in pairs.items():
                rows[name].append(
                    cross_lingual_scores(*pair, topics=model.top_words(5), embeddings=encoder())
                )
        for name, runs in rows.items():
            cells = (median_and_range([run[key] for run in runs], 2) for key in runs[0])
            print(f"| {n_topics} | {name} | {' | '.join(cells)} |", flush=True)
