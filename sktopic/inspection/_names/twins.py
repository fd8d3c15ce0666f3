"""Telling whether two names are nearly the same, in any language."""

import re
from collections.abc import Iterable

from sktopic.base._topics import Topics
from sktopic.preprocessing._languages import stop_words_of

MOST_OVERLAP = 0.6  # of two names' words, by Jaccard's index
# Chinese and Japanese have no spaces, so each character counts. Indic vowels are not in \w.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W_\u3040-\u9fff]|['\u0900-\u0dff])+")


def are_kin(one: str, other: str) -> bool:
    """Tell whether two lower-case words look like forms of one, as "expire" and "expiry" do."""
    if one[:3] != other[:3] or not (one + other).isalpha():
        return one == other
    short, long = sorted((one, other), key=len)
    shared = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    if shared < 4:
        return long in (short, f"{short}s") or (len(long) == 4 and not long.isascii())
    return shared >= 0.7 * len(short) and shared > 0.4 * len(long)


class TakenNames:
    """The names that are in use. It holds their twins too."""

    def __init__(self, topics: Topics) -> None:
        languages = getattr(topics.tokenizer[1], "languages_", None) or ["en"]
        self._stop_words = frozenset().union(*map(stop_words_of, languages))
        self._features = {name.casefold() for name in topics.names}
        self._words: dict[int, list[str]] = {}
        self._by_start: dict[str, set[int]] = {}
        for topic, name in topics.given_names.items():
            self.add(topic, name)

    def add(self, topic: int, name: str) -> None:
        """Take a name for a topic."""
        self._words[topic] = self._words_of(name)
        for word in self._words[topic]:
            self._by_start.setdefault(word[:3], set()).add(topic)

    def remove(self, topic: int) -> None:
        """Give up a topic's name."""
        for word in self._words.pop(topic):
            self._by_start[word[:3]].discard(topic)

    def __contains__(self, name: str) -> bool:
        words = self._words_of(name)
        rivals = {topic for word in words for topic in self._by_start.get(word[:3], ())}
        overlaps = (_overlap(words, self._words[topic]) for topic in rivals)
        return name.casefold() in self._features or any(o > MOST_OVERLAP for o in overlaps)

    def _words_of(self, name: str) -> list[str]:
        words = WORD.findall(name.casefold().replace("’", "'"))
        return distinct(word for word in words if word not in self._stop_words) or [name.casefold()]


def distinct(words: Iterable[str]) -> list[str]:
    """Return the first form of each word."""
    kept: list[str] = []
    for word in words:
        if not any(are_kin(word.casefold(), earlier.casefold()) for earlier in kept):
            kept.append(word)
    return kept


def _overlap(ones: list[str], others: list[str]) -> float:
    shared = min(sum(any(are_kin(a, b) for b in others) for a in ones), len(others))
    return shared / (len(ones) + len(others) - shared)
