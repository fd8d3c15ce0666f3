"""Coherence from token lists beside gensim, and against an indexed reference beside a fit."""

from statistics import median
from time import perf_counter

from corpora import PLAIN_CHAIN, newsgroups_vectorizer, raw_texts, tokenized
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from sktopic import LDA
from sktopic.metrics import cv_coherence, make_topic_scorer, npmi_coherence


def timed(function, *arguments, repeats=1):
    runs = []
    for _ in range(repeats):
        start = perf_counter()
        result = function(*arguments)
        runs.append(perf_counter() - start)
    return median(runs), result


def by_gensim(topics, texts, dictionary, name):
    options = {"texts": texts, "dictionary": dictionary, "topn": 10, "processes": 1}
    return CoherenceModel(topics=topics, coherence=name, **options).get_coherence()


def newsgroups_tokens():
    texts = raw_texts("20newsgroups")
    vectorizer = newsgroups_vectorizer().fit(texts)
    split, known = vectorizer.build_analyzer(), vectorizer.vocabulary_
    return [[word for word in split(text) if word in known] for text in texts]


for corpus, texts in ("BBC_News", tokenized("BBC_News")[0]), ("20 Newsgroups", newsgroups_tokens()):
    print(f"{corpus}: {sum(map(len, texts)):,} tokens")
    dictionary = Dictionary(texts)  # not counted in gensim's time
    topics = LDA(10, max_iter=200, init="random", random_state=0).fit(texts).top_words()
    for name, function in ("c_npmi", npmi_coherence), ("c_v", cv_coherence):
        ours, score = timed(function, topics, texts, repeats=5)
        theirs, their_score = timed(by_gensim, topics, texts, dictionary, name, repeats=3)
        print(
            f"  {name:6} of 10 topics: sktopic {ours * 1000:.0f} ms ({score:.3f}), "
            f"gensim {theirs:.1f} s ({their_score:.3f}): {theirs / ours:.0f}x"
        )

    first = LDA(2, max_iter=1, random_state=0).fit(texts)
    fit, model = timed(LDA(100, n_jobs=1, random_state=0, **PLAIN_CHAIN).fit, texts)
    for name in "npmi", "cv":
        scorer = make_topic_scorer(name, reference=texts)
        indexing, _ = timed(scorer, first)
        scoring, _ = timed(scorer, model, repeats=5)
        print(
            f"  {name:6} of 100 new topics: {scoring * 1000:.0f} ms, {scoring / fit:.2%} of their "
            f"default fit of {fit:.1f} s; indexing once took {indexing * 1000:.0f} ms",
            flush=True,
        )
