"""Proposing names for topics from their phrases."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from sktopic.base._topics import Topics
from sktopic.inspection._documents import best_rows, long_enough
from sktopic.inspection._places import Place, are_adjacent, find_places
from sktopic.inspection._reading import Reading
from sktopic.inspection._word_topics import likeliest_topics
from sktopic.inspection._words import ranked_columns

DOCUMENTS_READ = 100  # for each topic
CHARACTERS_READ = 2000  # of each document
TOP_WORDS, WORDS_IN_NAME = 25, 3
FEWEST_DOCUMENTS = 3


def propose_names(estimator: Any, X: Any = None) -> list[str]:
    """Propose a name for each topic: its most telling phrase, or else its top words.

    A phrase is two or three neighbouring words that are all assigned to the topic, or one of
    the vectorizer's own phrases. It must recur in the topic's best documents. It scores higher
    if more of them have it, and if its words are probable in the topic and exclusive to it. A
    topic that has a name keeps it, and no two topics get the same name.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists or table, default=None
        Where to look for phrases. Without it, or with counts, the top words are used.

    Returns
    -------
    names : list of str
        One for each topic, as the model's ``set_topic_names`` takes them.

    References
    ----------
    D. Blei and J. Lafferty, "Visualizing topics with multi-word expressions", 2009.

    S. Terragni, PhD thesis, section 3.4.2.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.inspection import propose_names
    >>> texts = ["The guide dogs are here.", "The interest rates are up."] * 10
    >>> lda = LDA(2, random_state=0).fit(texts)
    >>> sorted(lda.set_topic_names(propose_names(lda, texts)).get_feature_names_out())
    ['guide dogs', 'interest rates']
    """
    topics = Topics(estimator)
    names = topics.given_names
    taken = {name.casefold() for name in chain(topics.names, names.values())}
    phrases = [] if X is None else sorted(_phrases(Reading(topics, X)), reverse=True)
    for topic, name in chain(((k, phrase) for _, k, phrase in phrases), _word_lists(topics)):
        if topic not in names and name.casefold() not in taken:
            names[topic] = name
            taken.add(name.casefold())
    return [names.get(topic, default) for topic, default in enumerate(topics.names)]


def _word_lists(topics: Topics) -> Iterator[tuple[int, str]]:
    """Yield ever longer lists of each topic's top words, in case a shorter one is taken."""
    for topic, columns in enumerate(ranked_columns(topics, 2 * WORDS_IN_NAME)):
        words = [str(word).replace("_", " ") for word in topics.words[columns]]
        for length in range(WORDS_IN_NAME, 2 * WORDS_IN_NAME + 1):
            if (name := ", ".join(words[:length])).strip():
                yield topic, name


def _phrases(reading: Reading) -> Iterator[tuple[float, int, str]]:
    """Yield the score, topic and commonest spelling of every phrase that recurs."""
    topics, texts = reading.topics, reading.texts
    if texts is None:
        return
    candidates = long_enough(reading)
    best = [best_rows(reading, shares, candidates, DOCUMENTS_READ) for shares in reading.theta.T]
    rows = np.unique(np.concatenate(best)).tolist()
    readers = [set(found.tolist()) for found in best]
    top_words = [set(columns.tolist()) for columns in ranked_columns(topics, TOP_WORDS)]

    spellings: dict[tuple[int, tuple[int, ...]], Counter[str]] = defaultdict(Counter)
    for row, places in zip(rows, find_places(reading, rows, CHARACTERS_READ), strict=True):
        assigned = likeliest_topics(reading, row, [place.column for place in places])[0].tolist()
        found = {}
        for topic, run in _runs(texts[row], places, assigned):
            columns = tuple(place.column for place in run)
            if row in readers[topic] and not top_words[topic].isdisjoint(columns):
                spelling = _spelling(texts[row][run[0].start : run[-1].end])
                if len(run) > 1 or " " in spelling:
                    found[topic, columns] = spelling
        for key, spelling in found.items():
            spellings[key][spelling] += 1

    heaviest = np.maximum(topics.weights.max(axis=1), -topics.weights.min(axis=1))
    for (topic, columns), counted in spellings.items():
        if counted.total() >= FEWEST_DOCUMENTS:
            weights = np.abs(topics.weights[:, list(columns)])
            exclusivities = weights[topic] / weights.sum(axis=0)
            weight = np.exp(np.log(weights[topic] * exclusivities).mean()) / heaviest[topic]
            yield float(counted.total() * weight), topic, counted.most_common(1)[0][0]


def _spelling(written: str | Sequence[str]) -> str:
    """Return a stretch of text, or of tokens, as words with single spaces."""
    text = written if isinstance(written, str) else " ".join(written).replace("_", " ")
    return " ".join(text.split())


def _runs(
    document: str | Sequence[str], places: list[Place], assigned: list[int]
) -> Iterator[tuple[int, list[Place]]]:
    """Yield each run of up to three different, neighbouring words that have the same topic."""
    for first, topic in enumerate(assigned):
        for end in range(first + 1, min(first + WORDS_IN_NAME, len(places)) + 1):
            run = places[first:end]
            if topic < 0 or assigned[end - 1] != topic:
                break
            if len(run) > 1 and not _continues(document, run):
                break
            yield topic, run


def _continues(document: str | Sequence[str], run: list[Place]) -> bool:
    *earlier, last = run
    if any(place.column == last.column for place in earlier):
        return False
    if isinstance(document, str):
        return are_adjacent(document, run[-2:])
    return earlier[-1].end == last.start
