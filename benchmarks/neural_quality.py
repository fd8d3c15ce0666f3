"""CombinedTM and ProdLDA with their defaults and 50 topics, by gensim's NPMI."""

import argparse

from corpora import embedded
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from intervals import median_and_range
from joblib import Parallel, delayed

import sktopic
from sktopic.metrics import inverted_rbo


def topics(name, corpus, seed):
    return getattr(sktopic, name)(50, random_state=seed).fit(corpus).top_words(10)


def gensim_npmi(topics, tokens):
    settings = {"texts": tokens, "dictionary": Dictionary(tokens), "processes": 1}
    return CoherenceModel(topics=topics, coherence="c_npmi", topn=10, **settings).get_coherence()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["Tweet", "GoogleNews", "Wiki20k"])
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    print("| Corpus | Model | NPMI | Inverted RBO |")
    for corpus_name in options.corpora:
        corpus = embedded(corpus_name)
        names = "CombinedTM", "ProdLDA"
        jobs = (delayed(topics)(name, corpus, seed) for name in names for seed in range(3))
        found = Parallel(options.jobs)(jobs)
        for name, runs in zip(names, (found[:3], found[3:]), strict=True):
            npmi = median_and_range([gensim_npmi(run, corpus["text"].tolist()) for run in runs])
            diversity = median_and_range(list(map(inverted_rbo, runs)))
            print(f"| {corpus_name} | {name} | {npmi} | {diversity} |", flush=True)
