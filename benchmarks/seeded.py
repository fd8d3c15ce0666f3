"""SeededLDA on raw BBC articles: how often the largest topic is the class, and its time."""

import time

import numpy as np
from corpora import PLAIN_CHAIN, raw_texts
from intervals import median_and_range

from sktopic import LDA, SeededLDA

# Written down before the first run.
SEEDS = {
    "business": ["market", "company", "shares", "profit", "economy"],
    "entertainment": ["film", "music", "actor", "award", "album"],
    "politics": ["government", "election", "party", "minister", "labour"],
    "sport": ["match", "game", "team", "player", "cup"],
    "tech": ["software", "computer", "internet", "technology", "mobile"],
}

if __name__ == "__main__":
    texts, labels = raw_texts("bbc"), raw_texts("bbc", "label")
    accuracies, ratios = [], []
    for seed in range(5):
        start = time.perf_counter()
        LDA(5, random_state=seed, **PLAIN_CHAIN).fit(texts)
        middle = time.perf_counter()
        model = SeededLDA(seed_words=SEEDS, max_iter=1000, random_state=seed).fit(texts)
        ratios.append((time.perf_counter() - middle) / (middle - start))
        names = model.get_feature_names_out()[model.transform(texts).argmax(axis=1)]
        accuracies.append(np.mean(names == labels))
    print("The largest topic is the class:", median_and_range(accuracies))
    print("Time against LDA's:", median_and_range(ratios, 2))
