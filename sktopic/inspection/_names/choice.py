"""Choosing a name for each topic among its candidates."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations

import numpy as np
from sklearn.preprocessing import normalize

from sktopic._data.columns import check_embeddings
from sktopic._utils.messages import warn
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._names.examples import excerpt
from sktopic.inspection._names.phrases import Candidate, Phrases
from sktopic.inspection._names.sample import Sample, spread
from sktopic.inspection._names.twins import TakenNames, distinct
from sktopic.inspection._words import ranked_columns

LEAST_COVERAGE = 0.5
WORDS_IN_LIST, TOP_WORDS = 3, 10
EMBEDDED_PER_TOPIC, MOST_EMBEDDED = 12, 800  # of candidates, and of documents
MEANING_WEIGHT = 2.0
TWIN_SIMILARITY = 0.8  # where 0 is usual for two topics' candidates, and 1 is identity


def choose_names(topics: Topics, sample: Sample | None, use_encoder: bool = True) -> list[str]:
    """Return a name for every topic. Those that have one keep it."""
    names, taken = topics.given_names, TakenNames(topics)
    unnamed = [topic for topic in range(len(topics)) if topic not in names]
    ranked: dict[int, list[Candidate]] = {}
    meanings = Meanings()
    if sample is not None and unnamed:
        phrases = Phrases(sample)
        ranked = {k: _covering(sample, k, phrases.candidates(k)) for k in unnamed}
        if use_encoder:
            ranked = meanings.rank(sample, ranked)
        unnamed.sort(key=lambda topic: -sample.reading.shares[topic])  # the largest chooses first
    top = ranked_columns(topics, TOP_WORDS)
    for topic in unnamed:
        free = (c.name for c in ranked.get(topic, []) if c.name not in taken)
        lists = (name for name in _word_lists(topics.words[top[topic]]) if name not in taken)
        name = next((n for n in free if not meanings.has_twin(n, names.values())), None)
        if name := name or next(lists, None):
            names[topic] = name
            taken.add(topic, name)
    return [names.get(topic, default) for topic, default in enumerate(topics.names)]


def _covering(sample: Sample, topic: int, candidates: list[Candidate]) -> list[Candidate]:
    """Return the candidates that cover most of the topic's documents, or else the widest first."""
    coverages = [sample.coverage(topic, candidate.keywords) for candidate in candidates]
    pairs = list(zip(coverages, candidates, strict=True))
    wide = [candidate for coverage, candidate in pairs if coverage > LEAST_COVERAGE]
    return wide or [candidate for _, candidate in sorted(pairs, key=lambda pair: -pair[0])[:3]]


def _word_lists(top_words: Iterable[object]) -> Iterator[str]:
    """Yield lists of a topic's top words, with ever lower ones in case the first is taken."""
    words = distinct(filter(None, (str(word).replace("_", " ").strip() for word in top_words)))
    return map(", ".join, combinations(words, min(WORDS_IN_LIST, len(words)) or 1))


class Meanings:
    """What the model's encoder makes of the best candidates. It is empty without an encoder."""

    def __init__(self) -> None:
        self.vectors: dict[str, Floats] = {}
        self.twin_cosine = 1.0

    def rank(
        self, sample: Sample, ranked: dict[int, list[Candidate]]
    ) -> dict[int, list[Candidate]]:
        """Move up the candidates that are like their topic's documents."""
        if (encoder := sample.topics.encoder) is None or not any(ranked.values()):
            return ranked
        n = min(EMBEDDED_PER_TOPIC, max(3, MOST_EMBEDDED // len(ranked)))
        short = {topic: own[:n] for topic, own in ranked.items() if own}
        names = [c.name for own in short.values() for c in own]
        documents = {
            k: [excerpt(sample.texts[r]) for r in spread(sample.rows[k], n)] for k in short
        }
        given = sample.topics.given_names.values()
        texts = list(dict.fromkeys(chain(names, given, *documents.values())))
        try:
            vectors = check_embeddings(encoder.transform(texts), len(texts), "The embeddings")
        except (ImportError, OSError) as error:  # X may have brought its own embeddings
            warn(f"The names are chosen without the model's encoder. {error}")
            return ranked
        self.vectors = dict(zip(texts, normalize(vectors), strict=True))

        # Encoders differ in how alike they find unrelated texts, so cosines are rescaled.
        leaders = np.array([self.vectors[own[0].name] for own in short.values()])
        cosines = (leaders @ leaders.T)[np.triu_indices(len(leaders), 1)]
        usual = min(float(np.median(cosines)), 0.9) if len(leaders) > 3 else 0.0
        self.twin_cosine = usual + TWIN_SIMILARITY * (1 - usual)
        reranked = {}
        for topic, own in short.items():
            centre = normalize([sum(self.vectors[text] for text in documents[topic])])[0]
            fits = {c: self.vectors[c.name] @ centre / (1 - usual) for c in own}
            best = sorted(own, key=lambda c: -c.score - MEANING_WEIGHT * fits[c])
            reranked[topic] = best + ranked[topic][n:]
        return reranked

    def has_twin(self, name: str, others: Iterable[str]) -> bool:
        """Tell whether any of some names means nearly the same as this one."""
        if (own := self.vectors.get(name)) is None:
            return False
        return any(own @ self.vectors[o] > self.twin_cosine for o in others if o in self.vectors)
