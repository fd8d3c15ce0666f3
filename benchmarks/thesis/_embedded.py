"""Corpora with their document and word vectors, for the experiments on neural models."""

from functools import cache

import pandas as pd
from corpora import data_path, encoder, newsgroups_vectorizer, raw_texts
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import FunctionTransformer

from sktopic.datasets import attach_embeddings, fetch_octis, fetch_short_texts, fetch_wiki20k

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HASHED = "hashed trigrams"  # lets a quick run do without a download; it knows no meanings


def sentence_encoder(name):
    if name != HASHED:
        return encoder(name)
    hasher = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), n_features=64)
    return FunctionTransformer(lambda texts: hasher.transform(texts).toarray())


@cache
def whole_corpus(name):
    """Return a table with token lists in `text`, and what an encoder should read in `raw`."""
    if name == "20Newsgroups":
        raw, labels = raw_texts("20newsgroups"), raw_texts("20newsgroups", "label")
        vectorizer = newsgroups_vectorizer().set_params(max_features=2000).fit(raw)
        words, split = vectorizer.vocabulary_, vectorizer.build_analyzer()
        tokens = [[word for word in split(text) if word in words] for text in raw]
        return pd.DataFrame({"text": tokens, "raw": raw, "label": labels})
    home = {"data_home": data_path("")}
    fetch = fetch_octis if name in ("M10", "BBC_News") else fetch_short_texts
    corpus = fetch_wiki20k(**home) if name == "Wiki20k" else fetch(name, **home)
    return corpus.assign(raw=corpus["text"], text=corpus["text"].str.split())


def sample(name, n_documents):
    """Return a random sample, or for None the whole corpus."""
    corpus = whole_corpus(name)
    return corpus if n_documents is None else corpus.sample(n_documents, random_state=0)


def with_embeddings(corpus, encoder_name):
    vectors = sentence_encoder(encoder_name).transform(corpus["raw"].tolist())
    return attach_embeddings(corpus, vectors)


def word_vectors(token_lists, encoder_name):
    words = sorted({word for tokens in token_lists for word in tokens})
    return dict(zip(words, sentence_encoder(encoder_name).transform(words), strict=True))
