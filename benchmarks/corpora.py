"""The corpora that the benchmarks read, from the folder that SKTOPIC_SHARED names."""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from sktopic.datasets import (
    attach_embeddings,
    fetch_network,
    fetch_octis,
    fetch_short_texts,
    fetch_wiki20k,
)
from sktopic.preprocessing import SentenceEncoder

# LDA as the other Gibbs models run, for comparing like with like.
PLAIN_CHAIN = {"max_iter": 1000, "init": "random"}
TOKENIZED = {
    "BBC_News": ("octis/BBC_News/corpus.tsv", None),
    "M10": ("octis/M10/corpus.tsv", None),
    "SearchSnippets": ("sttm/SearchSnippets.txt", "sttm/SearchSnippets_label.txt"),
    "StackOverflow": ("sttm/StackOverflow.txt", "sttm/StackOverflow_label.txt"),
}


def data_path(name):
    if not os.environ.get("SKTOPIC_SHARED"):
        sys.exit("Set SKTOPIC_SHARED to the folder that holds data/ (see doc/benchmarks.md).")
    return Path(os.environ["SKTOPIC_SHARED"], "data", name)


def raw_texts(name, column="text"):
    with gzip.open(data_path(f"raw/{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line)[column] for line in lines]


def newsgroups_vectorizer():
    return CountVectorizer(
        stop_words="english", min_df=10, max_df=0.5, token_pattern=r"(?u)\b[a-zA-Z]{3,}\b"
    )


def newsgroups_matrix():
    """Return 19,150 documents, 13,141 words and 1,447,380 tokens."""
    counts = newsgroups_vectorizer().fit_transform(raw_texts("20newsgroups"))
    return counts[counts.getnnz(axis=1) > 0]


def tokenized(name):
    """Return a corpus's token lists and labels."""
    text_file, label_file = TOKENIZED[name]
    lines = data_path(text_file).read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    if label_file:
        labels = data_path(label_file).read_text(encoding="utf-8").split()
    else:
        labels = [row[2] for row in rows]
    return [row[0].split() for row in rows], labels


def tokenized_matrix(name):
    return CountVectorizer(analyzer=list).fit_transform(tokenized(name)[0])


def wiki20k_matrix():
    texts = fetch_wiki20k(data_home=data_path(""))["text"]
    counts = CountVectorizer(analyzer=str.split).fit_transform(texts)
    return counts[counts.getnnz(axis=1) > 0]


SPEED_CORPORA = {
    "20 Newsgroups": newsgroups_matrix,
    "Wiki20k": wiki20k_matrix,
    "StackOverflow": lambda: tokenized_matrix("StackOverflow"),
}


def held_out(counts, seed):
    """Return a shuffled 90 % of the rows, and the rest, over the words of the former."""
    rows = np.random.default_rng(seed).permutation(counts.shape[0])
    train, test = (counts[part] for part in np.split(rows, [len(rows) * 9 // 10]))
    known = train.getnnz(axis=0) > 0
    return train[:, known], test[:, known]


def encoder(name="sentence-transformers/all-MiniLM-L6-v2"):
    return SentenceEncoder(name, cache_dir=Path(tempfile.gettempdir(), "sktopic-benchmarks"))


def embedded(name):
    """Return a table of token lists, with the embeddings of the tokenised text."""
    home = {"data_home": data_path("")}
    corpus = fetch_wiki20k(**home) if name == "Wiki20k" else fetch_short_texts(name, **home)
    vectors = encoder().transform(corpus)
    return attach_embeddings(corpus.assign(text=corpus["text"].str.split()), vectors)


def network(name):
    """Return the training and the test table of a network, as token lists."""
    corpus = fetch_network(name, data_home=data_path(""))
    corpus["text"] = corpus["text"].str.split()
    return corpus[corpus["split"] == "train"], corpus[corpus["split"] == "test"]


def labelled(name):
    """Return the token lists and labels of a corpus, named as in "octis/M10" or "raw/bbc"."""
    source, name = name.split("/")
    if source == "raw":
        texts, vectorizer = raw_texts(name), newsgroups_vectorizer()
        words, split = vectorizer.fit(texts).vocabulary_, vectorizer.build_analyzer()
        tokens = [[word for word in split(text) if word in words] for text in texts]
        return tokens, raw_texts(name, "label")
    fetch = {"octis": fetch_octis, "sttm": fetch_short_texts, "networks": fetch_network}[source]
    corpus = fetch(name, data_home=data_path(""))
    return corpus["text"].str.split().tolist(), corpus["label"].tolist()
