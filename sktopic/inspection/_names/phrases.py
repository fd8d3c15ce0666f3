"""The candidates for a topic's name: phrases from its documents, and lists of its keywords."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import regex

from sktopic.inspection._names.sample import Keyword, Sample, commonest
from sktopic.inspection._places import Place
from sktopic.preprocessing._languages import stop_words_of
from sktopic.preprocessing._repairs import repair

MOST_KEYWORDS, MOST_WORDS, MOST_CHARACTERS = 3, 5, 60
# What a candidate pays, in units of the weight of the topic's best keyword.
KEYWORD_COST, LINK_COST, RARITY_COST, SINGLE_COST, LIST_COST = 0.15, 0.08, 0.3, 0.15, 0.4
VERBATIM_GAIN = 2.0  # for a phrase that every document has; it fades fast
LISTED_KEYWORDS, MOST_CANDIDATES = 8, 500
WORDS_IN_SHORT_TEXT, FEWEST_DOCUMENTS = 20, 3
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}'’\u200c\u200d]*+")
POSSESSIVE = regex.compile(r"['’]s?$")
PART = regex.compile(r"\S+")
JOINTS = {"": "", "-": "-"} | dict.fromkeys([" ", "  ", "\xa0", "\n", "\r\n"], " ")
# An English heading leaves out the first kind of word, and joins its keywords by the second.
UNSAID = frozenset(
    """a an the my your our his her their its this these is are was were am be been being has have
    had still just""".split()  # noqa: SIM905
)
LINKS = frozenset(
    "about against and at by for from in into of off on or out over to up with".split()  # noqa: SIM905
)
PARTICLES = frozenset(["back", "down", "in", "off", "out", "up"])  # as in "top up"
# A phrase that was cut from its negation would say the opposite.
NEGATIONS_BEFORE = frozenset(
    """aren't can't cannot couldn't didn't doesn't don't hasn't haven't isn't never no not wasn't
    without won't nicht kein keine keinen niet geen ne pas non não nu nie nem ikke inte ei не нет
    δεν 不 没 没有 未 无法 不能""".split()  # noqa: SIM905
)
NEGATIONS_AFTER = frozenset(["nicht", "niet", "pas", "ikke", "inte", "değil", "ない", "नहीं"])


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
        rows = self.sample.rows[topic]
        if len(rows) < FEWEST_DOCUMENTS:
            return []
        documents = [self.words[row] for row in rows]
        cases = _cases(documents)
        keywords = _without_rare_names(self.sample.keywords[topic], documents, cases)
        found: dict[tuple[str, ...], dict[int, list[Word]]] = defaultdict(dict)
        for row, words in zip(rows, documents, strict=True):
            for run in self._runs(words, keywords):
                found[tuple(word.folded for word in run)][row] = run
        # The longer the documents, the more phrases arise by chance.
        length = sum(map(len, documents)) / len(rows)
        rarity_cost = RARITY_COST * max(1, length / WORDS_IN_SHORT_TEXT) ** 0.5
        scored = []
        for runs in (list(by_row.values()) for by_row in found.values()):
            held = tuple(dict.fromkeys(keywords[w.column] for w in runs[0] if w.column in keywords))
            cost = self._cost(runs[0], keywords) + SINGLE_COST * (len(held) == 1)
            is_phrase = sum(word.column >= 0 for word in runs[0]) > 1
            gain = VERBATIM_GAIN * is_phrase * (len(runs) / len(rows)) ** 6
            scored.append((_worth(held) + gain - cost - rarity_cost / len(runs), held, runs))
        best: dict[frozenset[Keyword], Candidate] = {}
        for score, held, runs in sorted(scored, key=lambda entry: -entry[0]):
            if frozenset(held) in best or len(name := _spelling(runs, cases)) > MOST_CHARACTERS:
                continue
            best[frozenset(held)] = Candidate(score, name, held)
            if len(best) == MOST_CANDIDATES:
                break
        singles = [c for c in best.values() if len(c.keywords) == 1][:LISTED_KEYWORDS]
        return sorted([*best.values(), *_lists(singles)], key=lambda c: -c.score)

    def _cost(self, run: list[Word], keywords: dict[int, Keyword]) -> float:
        """Charge for each word that is no keyword, and count a compound as its best part."""
        cost = LINK_COST * (run[0].column not in keywords)
        for left, right in pairwise(run):
            if not self._are_bound(left, right):
                cost += LINK_COST * (right.column not in keywords)
            elif left.column in keywords and right.column in keywords.keys() - {left.column}:
                lesser = min(keywords[left.column].weight, keywords[right.column].weight)
                cost += max(lesser - KEYWORD_COST, 0)
        return cost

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
                    if not self._is_link(word):
                        break
                run = [*run, word]
                if len(run) > MOST_WORDS or len(held) > min(MOST_KEYWORDS, len(set(held))):
                    break
                if is_whole and not self._is_inside(words, end + 1):
                    yield run

    def _is_link(self, word: Word) -> bool:
        """Tell whether a word that is no keyword may stand between two."""
        if word.folded in NEGATIONS_BEFORE:
            return True
        if self.is_english:
            return word.folded in LINKS
        return word.column < 0 and word.folded.replace("'", "").isalpha()

    def _is_inside(self, words: list[Word], cut: int) -> bool:
        """Tell whether a cut before a word would break a compound, or drop a negation."""
        if cut == len(words) or words[cut].joint is None:
            return False
        left, right = words[cut - 1 : cut + 1]
        is_negated = left.folded in NEGATIONS_BEFORE and right.column >= 0
        is_negated |= right.folded in NEGATIONS_AFTER and left.column >= 0
        return is_negated or self._are_bound(left, right)

    def _are_bound(self, left: Word, right: Word) -> bool:
        """Tell whether two neighbours are one term, as in "top up" and "anti-virus"."""
        if right.joint is None or (left.column < 0 and right.joint != "-"):
            return False
        if right.joint == "-" or left.column == right.column:  # or a phrase of the vectorizer
            return True
        together = self.pairs[left.folded, right.folded]
        is_habit = 3 * together > 2 * max(self.counts[left.folded], self.counts[right.folded])
        return is_habit and together > 2 and (right.column >= 0 or right.folded in PARTICLES)


def _worth(keywords: Sequence[Keyword]) -> float:
    return sum(keyword.weight - KEYWORD_COST for keyword in keywords)


def _lists(singles: list[Candidate]) -> Iterator[Candidate]:
    """Yield names such as "hotel, booking", for a topic that no phrase sums up."""
    for size in range(2, MOST_KEYWORDS + 1):
        for chosen in combinations(singles, size):
            keywords = tuple(single.keywords[0] for single in chosen)
            name = ", ".join(single.name for single in chosen)
            yield Candidate(_worth(keywords) - LIST_COST * size, name, keywords)


def _cases(documents: list[list[Word]]) -> dict[str, Counter[str]]:
    """Count how each word is capitalised. The capital that opens a sentence tells nothing."""
    cases: dict[str, Counter[str]] = defaultdict(Counter)
    for joint, written, folded, _ in chain.from_iterable(documents):
        if joint is not None:
            cases[folded][written] += 2
        else:
            is_plain = written[1:].islower() and written.lower().casefold() == folded
            cases[folded][written.lower() if is_plain else written] += 1
    return cases


def _without_rare_names(
    keywords: dict[int, Keyword], documents: list[list[Word]], cases: dict[str, Counter[str]]
) -> dict[int, Keyword]:
    """Give no weight to a proper name that most documents lack, since it is only an instance."""
    forms = {w.column: w.folded for words in documents for w in words if w.column in keywords}
    proper = {
        keywords[column] for column, form in forms.items() if commonest(cases[form]).istitle()
    }
    if 2 * len(proper) > len(set(keywords.values())):  # capitals tell nothing, as in German
        return keywords
    rare = {keyword for keyword in proper if 2 * len(keyword.rows) <= len(documents)}
    return {c: word._replace(weight=0) if word in rare else word for c, word in keywords.items()}


def _spelling(runs: list[list[Word]], cases: dict[str, Counter[str]]) -> str:
    """Return a phrase as it is mostly written within a sentence."""
    usual = [word._replace(written=commonest(cases[word.folded])) for word in runs[0]]
    votes = Counter(_joined(run) for run in runs if run[0].joint is not None)
    votes[_joined(usual)] += 2
    return POSSESSIVE.sub("", repair(commonest(votes)))


def _joined(run: list[Word]) -> str:
    return run[0].written + "".join(f"{word.joint}{word.written}" for word in run[1:])


def _words(document: str | Sequence[str], places: list[Place]) -> list[Word]:
    """Return all words up to the one after the last place, whether the model has them or not."""
    if not isinstance(document, str):
        columns = {place.start: place.column for place in places}
        tokens = enumerate(document[: max(columns, default=0) + 2])
        parts = [(p, columns.get(i, -1)) for i, t in tokens for p in t.replace("_", " ").split()]
        return [_word(" " if i else None, *part) for i, part in enumerate(parts)]
    spans, done = list[tuple[int, ...]](), 0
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
