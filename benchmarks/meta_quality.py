"""MetaLDA's NPMI beside LDA's on four whole corpora, with word vectors from all-MiniLM-L6-v2."""

from corpora import PLAIN_CHAIN
from intervals import median_and_range
from thesis._embedded import ENGLISH, whole_corpus, word_vectors
from thesis.tables_5_2_and_5_3 import TABLE_5_3, TOPIC_COUNTS

from sktopic import LDA, MetaLDA
from sktopic.metrics import npmi_coherence

if __name__ == "__main__":
    print("| Corpus | Topics | MetaLDA | LDA | Thesis |")
    for name in "Tweet", "GoogleNews", "StackOverflow", "Wiki20k":
        tokens = whole_corpus(name)["text"].tolist()
        vectors = word_vectors(tokens, ENGLISH)
        for n_topics in 25, 50, 100:
            cells = []
            for model in (
                MetaLDA(n_topics, embeddings=vectors, max_iter=1000),
                LDA(n_topics, **PLAIN_CHAIN),
            ):
                fits = (model.set_params(random_state=seed).fit(tokens) for seed in range(3))
                cells.append(
                    median_and_range([npmi_coherence(m.top_words(), tokens) for m in fits])
                )
            figure = TABLE_5_3[name, "MetaLDA"][TOPIC_COUNTS.index(n_topics)]
            print(f"| {name} | {n_topics} | {' | '.join(cells)} | {figure:.2f} |", flush=True)
