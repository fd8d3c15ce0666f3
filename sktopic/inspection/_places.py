"""Finding the position of each of a model's words in the text, which vectorizers do not record.

The text is cut into pieces whose positions are known. The vectorizer is then asked which word
each distinct piece becomes, so that case, lemmas and stop words are treated as they were for the
model. A word is never found more often than it was counted.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, filterfalse, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sktopic.base._documents import tokenize
from sktopic.inspection._reading import Reading
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._analyzer import Analyzer
from sktopic.preprocessing._cleaning import blank_out
from sktopic.preprocessing._entities import PREFIX
from sktopic.preprocessing._repairs import repair
from sktopic.preprocessing._scanning import UNGARBLING, needs_of

Numbers = NDArray[np.intp]
Span = tuple[int, int]
Piece = tuple[int, int, str]  # text[start:end] is read as this word
Forms = dict[str, Sequence[str]]  # the words that each piece of text becomes
WITHIN_PHRASE = re.compile(r"[ \t-]*+\r?\n?[ \t]*+")
TEXTS_AT_ONCE = 1000
MOST_PARTS = 10  # the most words into which a phrase or an n-gram is split


class Place(NamedTuple):
    """``document[start:end]`` is the model's word `column`."""

    start: int
    end: int
    column: int


class Pieces(NamedTuple):
    """``texts[owners[i]][starts[i]:ends[i]]`` is read as ``words[i]``. The owners are sorted."""

    owners: Numbers
    starts: Numbers
    ends: Numbers
    words: list[str]


def find_places(
    reading: Reading, rows: Sequence[int], longest: int | None = None
) -> Iterator[list[Place]]:
    """Yield the places of each row's words in order, up to its first `longest` characters."""
    known: dict[Any, Forms] = defaultdict(dict)  # for each vectorizer and its languages
    is_compound = ~np.fromiter(map(str.isalnum, reading.topics.words), bool)
    for first in range(0, len(rows), TEXTS_AT_ONCE):
        batch = rows[first : first + TEXTS_AT_ONCE]
        documents = {row: reading.texts[row][:longest] if reading.texts else "" for row in batch}
        texts = {row: text for row, text in documents.items() if isinstance(text, str)}
        found: dict[int, Iterable[tuple[int, int, int]]] = {}
        for own, pieces in _read(reading.vectorizer, texts, known):
            found |= zip(own, _place(reading, own, pieces, is_compound), strict=True)
        for row in batch:
            if row not in texts:
                terms = _terms(reading, row)
                tokens = enumerate(documents[row])
                found[row] = [(i, i + 1, reading.column_of[t]) for i, t in tokens if t in terms]
            yield list(map(tuple.__new__, repeat(Place), found[row]))  # quicker than Place(...)


def _terms(reading: Reading, row: int) -> dict[str, int]:
    columns, counts = reading.words_of(row)
    return dict(zip(reading.topics.words[columns].tolist(), counts.tolist(), strict=True))


def _read(
    vectorizer: Any, texts: dict[int, str], known: dict[Any, Forms]
) -> Iterator[tuple[dict[int, str], Pieces]]:
    """Yield the texts that are read alike, and the pieces of them that the vectorizer keeps."""
    if not texts:
        return
    if hasattr(vectorizer, "vectorizers"):  # one for each language
        languages = vectorizer.guess(list(texts.values()))
        for number, each in enumerate(vectorizer.vectorizers.values()):
            yield from _read(each, dict(compress(texts.items(), languages == number)), known)
    elif not isinstance(vectorizer, TextVectorizer):
        split = partial(tokenize, vectorizer)
        yield texts, _pieces(texts.values(), _cutter(vectorizer), split, known[id(vectorizer)])
    else:
        reader = vectorizer._reader(list(texts.values()))
        spoken = reader.languages_of(texts.values())
        for codes in set(spoken):
            own = dict(compress(texts.items(), map(codes.__eq__, spoken)))
            cut, forms = _TextCutter(reader.analyzer(codes)), known[id(vectorizer), codes]
            read = partial(reader.read_words, languages=codes)
            yield own, _pieces(own.values(), cut, read, forms)


def _pieces(
    texts: Iterable[str],
    cut: Callable[[str], Iterable[Span]],
    read: Callable[[list[str]], Sequence[Sequence[str]]],
    forms: Forms,
) -> Pieces:
    bounds, written, sizes = list[int](), list[str](), []
    for text in texts:
        spans = list(cut(text))
        bounds += chain.from_iterable(spans)
        written += [text[start:end] for start, end in spans]
        sizes.append(len(spans))
    if new := list(set(written).difference(forms)):
        forms |= zip(new, read(new), strict=True)
    words = list(map(forms.__getitem__, written))
    kept = np.arange(len(words)).repeat(np.fromiter(map(len, words), np.intp))
    starts, ends = np.fromiter(bounds, np.intp).reshape(-1, 2)[kept].T
    owners = np.arange(len(sizes)).repeat(sizes)[kept]
    return Pieces(owners, starts, ends, list(chain.from_iterable(words)))


def _place(
    reading: Reading, texts: dict[int, str], pieces: Pieces, is_compound: NDArray[np.bool_]
) -> Iterator[list[tuple[int, int, int]]]:
    """Yield each text's places. Only a text with phrases or n-grams needs a loop of its own."""
    (owners, starts, ends, words), counts = pieces, reading.counts[list(texts)]
    columns = np.fromiter(map(reading.column_of.get, words, repeat(-1)), np.intp)
    kept = np.flatnonzero(columns >= 0)
    if len(kept):
        ordinals = _ordinals(owners[kept] * counts.shape[1] + columns[kept])
        kept = kept[ordinals <= counts[owners[kept], columns[kept]]]
    places = list(zip(*(values[kept].tolist() for values in (starts, ends, columns)), strict=True))
    bounds = np.searchsorted(owners, np.arange(len(texts) + 1))
    parts = zip(pairwise(bounds), pairwise(np.searchsorted(kept, bounds).tolist()), strict=True)
    for (row, text), n_compounds, ((a, b), (first, last)) in zip(
        texts.items(), counts @ is_compound, parts, strict=True
    ):
        if n_compounds:
            own = list(zip(starts[a:b].tolist(), ends[a:b].tolist(), words[a:b], strict=True))
            found = _match(text, own, _terms(reading, row))
            yield [(start, end, reading.column_of[term]) for start, end, term in found]
        else:
            yield places[first:last]


def _ordinals(keys: Numbers) -> Numbers:
    """Return 1 for the first occurrence of each key, 2 for the second, and so on."""
    order, ordinals = np.argsort(keys, kind="stable"), np.empty_like(keys)
    ordinals[order] = np.arange(1, len(keys) + 1) - np.searchsorted(keys[order], keys[order])
    return ordinals


def _match(text: str, pieces: list[Piece], unplaced: dict[str, int]) -> Iterator[Piece]:
    """Yield the terms that the pieces spell, each at most as often as `unplaced` counts it.

    The words of a phrase are not found again on their own, but those of an n-gram are.
    """
    compounds = {_parts(term): term for term in filterfalse(str.isalnum, unplaced)}
    lengths = sorted(set(map(len, compounds)), reverse=True)
    first_words, used_until = {parts[0] for parts in compounds}, 0
    for position, piece in enumerate(pieces):
        if position < used_until:
            continue
        start, _, word = piece
        for length in lengths if word in first_words else ():
            run = pieces[position : position + length]
            term = compounds.get(tuple(part for _, _, part in run))
            if term is None or len(run) < length or unplaced[term] < 1:
                continue
            is_phrase = " " not in term
            if not is_phrase or are_adjacent(text, run):
                unplaced[term] -= 1
                yield start, run[-1][1], term
                if is_phrase:
                    used_until = position + length
                    break
        if position >= used_until and unplaced.get(word, 0) >= 1:
            unplaced[word] -= 1
            yield piece


def _parts(term: str) -> tuple[str, ...]:
    """Return the words of an n-gram, a phrase or a marked entity."""
    name = term.removeprefix(PREFIX).lower() if term.startswith(PREFIX) else term
    return tuple(name.split(" " if " " in name else "_", MOST_PARTS))


def are_adjacent(text: str, run: Sequence[Piece]) -> bool:
    """Tell whether only spaces and hyphens stand between some pieces of a text."""
    return all(
        end <= start and WITHIN_PHRASE.fullmatch(text, end, start)
        for (_, end, _), (start, _, _) in pairwise(run)
    )


def _cutter(vectorizer: Any) -> Callable[[str], Iterable[Span]]:
    """Return a function that cuts a text where one of scikit-learn's vectorizers would."""
    if getattr(vectorizer, "analyzer", None) == "word":
        if vectorizer.tokenizer is None:
            pattern = re.compile(vectorizer.token_pattern, re.IGNORECASE)
            return lambda text: (match.span(pattern.groups) for match in pattern.finditer(text))
    elif not callable(getattr(vectorizer, "analyzer", None)):  # no words, or runs of characters
        return lambda text: ()
    return lambda text: (match.span() for match in re.finditer(r"\S+", text))


class _TextCutter:
    """Cuts a text as a `TextVectorizer` does, but keeps the places."""

    def __init__(self, analyzer: Analyzer) -> None:
        import regex

        settings = analyzer.settings
        self.tokenizer, self.whole = analyzer.tokenizer, analyzer.whole
        self.stripped = [
            bool(getattr(settings, f"strip_{s}")) for s in ("markup", "urls", "social")
        ]
        letters = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d\xad\u2060]*+"
        joints = "·׳״" if analyzer.eliding else "·׳״'’"
        line_end = r"|[-\u2010¬]?(?<=[-\u2010¬\xad]) *+\r?\n[ \t]*+" * bool(settings.fix_text)
        joint = rf"_++|[{joints}](?=[\p{{L}}]){line_end}"
        self.word = regex.compile(rf"{letters}(?:(?:{joint}){letters})*+")
        # `re` is faster, but lacks Unicode's classes.
        plain = self.word.pattern.replace(r"\p{L}", "A-Za-z").replace(r"\p{N}", "0-9")
        self.ascii_word = re.compile(plain.replace(r"\p{M}", ""))
        self.garbled_word = self.word
        if settings.fix_text:
            self.garbled_word = regex.compile(rf"(?:[^\0-/:-@[-`{{-~]{line_end})+")

    def __call__(self, text: str) -> list[Span]:
        text, done, spans = blank_out(text, *self.stripped), 0, list[Span]()
        for match in self.whole.finditer(text) if self.whole else ():
            spans += *self._words(text, done, match.start()), match.span()
            done = match.end()
        return [*spans, *self._words(text, done, len(text))]

    def _words(self, text: str, start: int, end: int) -> Iterable[Span]:
        if self.tokenizer is not None:
            return self._tokens(text, start, end)
        if (part := text[start:end]).isascii():
            return map(re.Match.span, self.ascii_word.finditer(text, start, end))
        is_garbled = needs_of(part) & UNGARBLING and repair(part) != part
        word = self.garbled_word if is_garbled else self.word
        return [match.span() for match in word.finditer(text, start, end)]

    def _tokens(self, text: str, start: int, end: int) -> Iterator[Span]:
        assert self.tokenizer is not None
        for token in self.tokenizer(text[start:end].encode(errors="replace").decode()):
            # The search is bounded, since a token that was rewritten is nowhere in the text.
            found = text.find(token, start, min(end, start + len(token) + 1000))
            if token and found >= 0:
                start = found + len(token)
                yield found, start
