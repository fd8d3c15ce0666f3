"""PolylingualLDA on XQuAD: a fifth of the paragraphs are held out, and each text read alone."""

import numpy as np
import pandas as pd
from corpora import raw_texts
from intervals import median_and_range
from sklearn.metrics.pairwise import cosine_similarity

from sktopic import PolylingualLDA

LANGUAGES = "en", "de", "es", "ro", "ru", "zh"

if __name__ == "__main__":
    wide = pd.DataFrame({name: raw_texts("xquad_parallel", name) for name in LANGUAGES})
    table = wide.reset_index(names="group").melt("group", var_name="language", value_name="text")
    print("| Topics | Same top topic as in English | By chance | The translation is the nearest |")
    for n_topics in 25, 50:
        runs = []
        for fold in range(5):
            held_out = table["group"] % 5 == fold
            model = PolylingualLDA(n_topics, max_iter=1000, random_state=fold).fit(table[~held_out])
            english, *others = np.split(model.transform(table[held_out]), len(LANGUAGES))
            same = np.array(
                [np.equal.outer(english.argmax(1), theta.argmax(1)) for theta in others]
            )
            nearest = [cosine_similarity(english**0.5, theta**0.5).argmax(1) for theta in others]
            found = np.equal(nearest, np.arange(len(english)))
            runs.append([np.diagonal(same, axis1=1, axis2=2).mean(), same.mean(), found.mean()])
        print(f"| {n_topics} | {' | '.join(median_and_range(c, 2) for c in np.transpose(runs))} |")
    for language in LANGUAGES:
        print(language, *map(" ".join, model.top_words(5, language=language)[:3]), sep=" | ")
