"""The candidates for a topic's name: phrases from its documents, and lists of its keywords."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import regex

from sktopic.inspection._names.sample import Keyword, Sample, commonest
from sktopic.inspection._places import Place
from sktopic.preprocessing._languages import stop_words_of
from sktopic.preprocessing._repairs import repair

MOST_KEYWORDS, MOST_WORDS, MOST_CHARACTERS = 3, 5, 60
# What a candidate pays, in units of the weight of the topic's best keyword.
KEYWORD_COST, LINK_COST, RARITY_COST, SINGLE_COST, LIST_COST = 0.15, 0.08, 0.3, 0.15, 0.3
LISTED_KEYWORDS = 8
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}'’\u200c\u200d]*+")
PART = regex.compile(r"\S+")
JOINTS = {"": "", "-": "-"} | dict.fromkeys([" ", "  ", "\xa0", "\n", "\r\n"], " ")
# An English heading leaves out the first kind of word, and joins its keywords by the second.
UNSAID = frozenset(
    """a an the my your our his her their its this these is are was were am be been being has have
    had still just""".split()  # noqa: SIM905
)
LINKS = frozenset(
    """about against and at by for from in into no not of off on or out over to up with without
    aren't can't cannot didn't doesn't hasn't haven't isn't wasn't won't""".split()  # noqa: SIM905
)


class Word(NamedTuple):
    """A word as it is written, with what joins it to the one before."""

    joint: str | None  # None after punctuation
    written: str
    folded: str
    column: int  # -1 if the model has no such word


class Candidate(NamedTuple):
    """A possible name."""

    score: float
    name: str
    keywords: tuple[Keyword, ...]


class Phrases:
    """Finds the candidates in a sample."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.words = {row: _words(sample.texts[row], own) for row, own in sample.places.items()}
        every = [word for own in self.words.values() for word in own]
        self.counts = Counter(word.folded for word in every)
        self.pairs = Counter(
            (a.folded, b.folded) for a, b in pairwise(every) if b.joint is not None
        )
        self.is_english = 4 * sum(self.counts[word] for word in stop_words_of("en")) > len(every)

    def candidates(self, topic: int) -> list[Candidate]:
        """Return the best wording of each set of the topic's keywords, the best first."""
        keywords, rows = self.sample.keywords[topic], self.sample.rows[topic]
        cases: dict[str, Counter[str]] = defaultdict(Counter)
        found: dict[tuple[str, ...], dict[int, list[Word]]] = defaultdict(dict)
        for row in rows:
            for word in self.words[row]:
                if word.joint is None:  # a sentence's first capital tells little
                    cases[word.folded][word.written] += 0
                    cases[word.folded][word.written[0].lower() + word.written[1:]] += word.written[
                        1:
                    ].islower()
                else:
                    cases[word.folded][word.written] += 2
            for run in self._runs(self.words[row], keywords):
                found[tuple(word.folded for word in run)][row] = run

        scored = []
        for runs in found.values():
            run = next(iter(runs.values()))
            held = tuple(dict.fromkeys(keywords[w.column] for w in run if w.column in keywords))
            n_links = sum(not self._are_bound(a, b) for a, b in pairwise(run)) + 1 - len(held)
            cost = LINK_COST * max(n_links, 0) + RARITY_COST / len(runs)
            cost += SINGLE_COST * (len(run) == 1)
            scored.append((_worth(held) - cost, held, list(runs.values())))
        best: dict[frozenset[Keyword], Candidate] = {}
        for score, held, own in sorted(scored, key=lambda entry: -entry[0]):
            if frozenset(held) not in best:
                if len(name := _spelling(own, cases)) <= MOST_CHARACTERS:
                    best[frozenset(held)] = Candidate(score, name, held)
        singles = [c for c in best.values() if len(c.keywords) == 1][:LISTED_KEYWORDS]
        return sorted([*best.values(), *_lists(singles)], key=lambda c: -c.score)

    def _runs(self, words: list[Word], keywords: dict[int, Keyword]) -> Iterator[list[Word]]:
        """Yield the stretches that lead from a keyword to a keyword, and break no compound."""
        for first in (i for i, word in enumerate(words) if word.column in keywords):
            start = first
            while first - start < MOST_WORDS and start and self._is_inside(words, start):
                start -= 1
            run, held, is_whole = words[start:first], list[int](), False
            for end in range(first, min(first + 2 * MOST_WORDS, len(words))):
                word = words[end]
                if end > first and word.joint is None:
                    break
                if word.column in keywords:
                    # The words of one of the vectorizer's phrases share its column.
                    if end == first or word.column != words[end - 1].column:
                        held.append(keywords[word.column].column)
                    elif word.folded == words[end - 1].folded:
                        break
                    is_whole = True
                elif not (is_whole and self._is_inside(words, end)):
                    is_whole = False
                    if self.is_english and word.folded in UNSAID:
                        continue
                    if word.folded not in LINKS if self.is_english else word.column >= 0:
                        break
                    if not word.folded.replace("'", "").isalpha():
                        break
                run = [*run, word]
                if len(run) > MOST_WORDS or len(held) > min(MOST_KEYWORDS, len(set(held))):
                    break
                if is_whole and not self._is_inside(words, end + 1):
                    yield run

    def _is_inside(self, words: list[Word], cut: int) -> bool:
        """Tell whether a cut before a word would break a compound."""
        return cut < len(words) and self._are_bound(words[cut - 1], words[cut])

    def _are_bound(self, left: Word, right: Word) -> bool:
        """Tell whether two neighbours are one term, as in "top up" and "anti-virus"."""
        if right.joint is None or (left.column < 0 and right.joint != "-"):
            return False
        if right.joint == "-" or left.column == right.column:
            return True
        together = self.pairs[left.folded, right.folded]
        is_habit = 3 * together > 2 * max(self.counts[left.folded], self.counts[right.folded])
        return is_habit and together > 2 and right.folded not in UNSAID


def _worth(keywords: Sequence[Keyword]) -> float:
    return sum(keyword.weight - KEYWORD_COST for keyword in keywords)


def _lists(singles: list[Candidate]) -> Iterator[Candidate]:
    """Yield names such as "hotel, booking", for a topic that no phrase sums up."""
    for size in range(2, MOST_KEYWORDS + 1):
        for chosen in combinations(singles, size):
            keywords = tuple(single.keywords[0] for single in chosen)
            name = ", ".join(single.name for single in chosen)
            yield Candidate(_worth(keywords) - LIST_COST * size, name, keywords)


def _spelling(runs: list[list[Word]], cases: dict[str, Counter[str]]) -> str:
    """Return a phrase as it is mostly written within a sentence."""
    usual = [word._replace(written=commonest(cases[word.folded])) for word in runs[0]]
    votes = Counter(_joined(run) for run in runs if run[0].joint is not None)
    votes[_joined(usual)] += 2
    return repair(commonest(votes))


def _joined(run: list[Word]) -> str:
    return run[0].written + "".join(f"{word.joint}{word.written}" for word in run[1:])


def _words(document: str | Sequence[str], places: list[Place]) -> list[Word]:
    """Return all words up to the one after the last place, whether the model has them or not."""
    if not isinstance(document, str):
        columns = {place.start: place.column for place in places}
        tokens = enumerate(document[: max(columns, default=0) + 2])
        parts = [(p, columns.get(i, -1)) for i, t in tokens for p in t.replace("_", " ").split()]
        return [_word(" " if i else None, *part) for i, part in enumerate(parts)]
    spans, done = list[tuple[int, int, int]](), 0
    for start, end, column in places:
        if start >= done:  # and so not inside an n-gram
            spans += [(*found.span(), -1) for found in WORD.finditer(document, done, start)]
            spans += [(*found.span(), column) for found in PART.finditer(document, start, end)]
            done = end
    if following := WORD.search(document, done, done + MOST_CHARACTERS):
        spans.append((*following.span(), -1))
    gaps = (document[left[1] : right[0]] for left, right in pairwise(spans))
    joints = [None, *(JOINTS.get(gap) for gap in gaps)]
    return [_word(j, document[a:b], c) for j, (a, b, c) in zip(joints, spans, strict=False)]


def _word(joint: str | None, written: str, column: int) -> Word:
    return Word(joint, written, written.casefold().replace("’", "'"), column)
