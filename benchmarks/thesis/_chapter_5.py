"""The fits that tables 5.2, 5.3 and 5.5 share."""

from gensim.corpora import Dictionary
from gensim.models import LdaModel

import sktopic
from sktopic.metrics import embedding_coherence, inverted_rbo, npmi_coherence
from thesis._embedded import ENGLISH, HASHED, sample, whole_corpus, with_embeddings, word_vectors

EPOCHS = {"quick": 2, "reduced": 50, "full": 100}
SEEDS = {"quick": 2, "reduced": 3, "full": 30}


def score_models(run, corpora, models, topic_counts):
    """Return each seed's scores by (corpus, model, topics). `corpora` gives the samples' sizes."""
    settings = run.pick(**EPOCHS), run.pick(quick=HASHED, reduced=ENGLISH, full=ENGLISH)
    cases = [
        (corpus, model, n_topics, n_documents, *settings, seed)
        for seed in range(run.pick(**SEEDS))
        for corpus, n_documents in corpora.items()
        for model in models
        for n_topics in topic_counts
    ]
    scores = {}
    for case, result in run.map(fit_and_score, cases).items():
        scores.setdefault(case[:3], []).append(result)
    return scores


def fit_and_score(corpus_name, model, n_topics, n_documents, epochs, encoder, seed):
    topics = find_topics(sample(corpus_name, n_documents), model, n_topics, epochs, encoder, seed)
    return {
        "topics": topics,
        "NPMI": npmi_coherence(topics, whole_corpus(corpus_name)["text"].tolist()),
        "WE-TC": embedding_coherence(topics, word_vectors(topics, encoder)),
        "IRBO": inverted_rbo(topics),
    }


def find_topics(corpus, name, n_topics, epochs, encoder, seed):
    if name == "gensim's LDA":
        return gensim_topics(corpus["text"], n_topics, seed)
    model = getattr(sktopic, name)(n_topics, random_state=seed)
    if name == "MetaLDA":
        model.set_params(embeddings=word_vectors(corpus["text"], encoder), max_iter=10 * epochs)
    elif name != "LDA":
        model.set_params(max_iter=epochs)
    if name in ("CombinedTM", "ZeroShotTM"):
        corpus = with_embeddings(corpus, encoder)
    return model.fit(corpus).top_words(10)


def gensim_topics(tokens, n_topics, seed):
    """Fit the thesis's baseline, which learns its priors and names no other setting."""
    words = Dictionary(tokens)
    bags = [words.doc2bow(document) for document in tokens]
    model = LdaModel(bags, n_topics, words, alpha="auto", eta="auto", random_state=seed)
    return [[word for word, _ in model.show_topic(topic, 10)] for topic in range(n_topics)]
