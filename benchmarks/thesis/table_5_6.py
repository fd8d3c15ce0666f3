"""Table 5.6: ZeroShotTM learns from English, and gives topics to XQuAD's translated paragraphs."""

import numpy as np
from corpora import raw_texts

from sktopic import ZeroShotTM
from sktopic.datasets import attach_embeddings
from sktopic.metrics import cross_lingual_scores
from thesis._chapter_5 import EPOCHS, SEEDS
from thesis._embedded import (
    ENGLISH,
    HASHED,
    MULTILINGUAL,
    sentence_encoder,
    whole_corpus,
    with_embeddings,
    word_vectors,
)
from thesis._tables import beside, print_table

LANGUAGES = {"de": "German", "es": "Spanish", "ro": "Romanian", "ru": "Russian", "zh": "Chinese"}
METRICS = "matches", "kl", "centroid_similarity"
PUBLISHED = {
    (25, "German"): ("0.79", "0.15", "0.85"),
    (25, "Mean"): ("0.78", "0.15", "0.85"),
    (25, "Uniform"): ("0.04", "0.75", None),
    (50, "German"): ("0.64", "0.20", "0.77"),
    (50, "Mean"): ("0.64", "0.20", "0.77"),
    (50, "Uniform"): ("0.02", "0.85", None),
}


def main(run):
    real = MULTILINGUAL, ENGLISH
    encoders = run.pick(quick=(HASHED, HASHED), reduced=real, full=real)
    sizes = run.pick(quick=(200, 12), reduced=(2400, 3), full=(None, 1))
    topic_counts = run.pick(quick=[25], reduced=[25, 50], full=[25, 50])
    cases = [
        (n_topics, *sizes, run.pick(**EPOCHS), *encoders, seed)
        for seed in range(run.pick(**SEEDS))
        for n_topics in topic_counts
    ]
    results = run.map(compare_languages, cases)
    rows = []
    for n_topics in topic_counts:
        fits = [result for case, result in results.items() if case[0] == n_topics]
        for name, scores in fits[0].items():
            published = PUBLISHED.get((n_topics, name), [None] * len(METRICS))
            cells = (
                beside([fit[name][metric] for fit in fits], figure, 2) if metric in scores else ""
                for metric, figure in zip(METRICS, published, strict=True)
            )
            rows.append([n_topics, name, *cells])
    print_table("Table 5.6", ["Topics", "Language", "Matches", "KL", "Centroid similarity"], rows)


def compare_languages(n_topics, n_documents, stride, epochs, encoder, word_encoder, seed):
    corpus = whole_corpus("Wiki20k")
    longest = corpus["raw"].str.len().nlargest(n_documents or len(corpus)).index
    model = ZeroShotTM(n_topics, max_iter=epochs, random_state=seed)
    model.fit(with_embeddings(corpus.loc[longest], encoder))

    def theta(language):
        texts = raw_texts("xquad_parallel", language)[::stride]
        return model.transform(attach_embeddings(texts, sentence_encoder(encoder).transform(texts)))

    english, topics = theta("en"), model.top_words(5)
    pairs = {name: (english, theta(code)) for code, name in LANGUAGES.items()}
    originals, translations = map(np.vstack, zip(*pairs.values(), strict=True))
    pairs["Mean"] = originals, translations
    pairs["Chance"] = originals, np.random.default_rng(seed).permutation(translations)
    vectors = word_vectors(topics, word_encoder)
    scores = {
        name: cross_lingual_scores(*pair, topics=topics, embeddings=vectors)
        for name, pair in pairs.items()
    }
    flat = cross_lingual_scores(english, np.full_like(english, 1 / n_topics))
    return scores | {"Uniform": {"matches": 1 / n_topics, "kl": flat["kl"]}}
