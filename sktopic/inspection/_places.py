"""Finding the position of each of a model's words in the text, which vectorizers do not record.

The text is cut into pieces whose positions are known. The vectorizer is then asked which word
each distinct piece becomes, so that case, lemmas and stop words are treated as they were for the
model. A word is never found more often than it was counted.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, pairwise
from typing import Any, NamedTuple

from sktopic.base._documents import tokenize
from sktopic.inspection._reading import Reading
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._analyzer import Analyzer
from sktopic.preprocessing._cleaning import blank_out
from sktopic.preprocessing._entities import PREFIX
from sktopic.preprocessing._repairs import repair
from sktopic.preprocessing._scanning import UNGARBLING, needs_of

Span = tuple[int, int]
WITHIN_PHRASE = re.compile(r"[ \t-]*+\r?\n?[ \t]*+")
TEXTS_AT_ONCE = 1000
MOST_PARTS = 10  # the most words into which a phrase or an n-gram is split


class Place(NamedTuple):
    """``document[start:end]`` is the model's word `column`."""

    start: int
    end: int
    column: int


class Piece(NamedTuple):
    """``text[start:end]`` is read as `word`."""

    start: int
    end: int
    word: str


def find_places(
    reading: Reading, rows: Sequence[int], longest: int | None = None
) -> Iterator[list[Place]]:
    """Yield the places of each row's words in order, up to its first `longest` characters."""
    texts, words = reading.texts, reading.topics.words
    for first in range(0, len(rows), TEXTS_AT_ONCE):
        batch = rows[first : first + TEXTS_AT_ONCE]
        documents = ["" if texts is None else texts[row][:longest] for row in batch]
        pieces = _read(reading.vectorizer, [text for text in documents if isinstance(text, str)])
        for row, document in zip(batch, documents, strict=True):
            columns, counts = reading.words_of(row)
            terms = dict(zip(words[columns], columns.tolist(), strict=True))
            if isinstance(document, str):
                unplaced = dict(zip(terms, counts.tolist(), strict=True))
                found = _match(document, pieces[document], unplaced)
                yield [Place(start, end, terms[term]) for start, end, term in found]
            else:
                yield [Place(i, i + 1, terms[t]) for i, t in enumerate(document) if t in terms]


def _read(vectorizer: Any, texts: list[str]) -> dict[str, list[Piece]]:
    """Return the pieces of each text that the vectorizer keeps."""
    if hasattr(vectorizer, "vectorizers") and texts:  # one for each language
        languages = vectorizer.guess(texts)
        pieces: dict[str, list[Piece]] = {}
        for number, own in enumerate(vectorizer.vectorizers.values()):
            pieces |= _read(own, list(compress(texts, languages == number)))
        return pieces
    if not isinstance(vectorizer, TextVectorizer):
        return _pieces(texts, _cutter(vectorizer), partial(tokenize, vectorizer))
    reader, pieces = vectorizer._reader(texts), {}
    spoken = reader.languages_of(texts)
    for codes in set(spoken):
        own = [text for text, its in zip(texts, spoken, strict=True) if its == codes]
        read = partial(reader.read_words, languages=codes)
        pieces |= _pieces(own, _TextCutter(reader.analyzer(codes)), read)
    return pieces


def _pieces(
    texts: list[str],
    cut: Callable[[str], Iterable[Span]],
    read: Callable[[list[str]], Sequence[Sequence[str]]],
) -> dict[str, list[Piece]]:
    spans = {text: list(cut(text)) for text in texts}
    written = list({text[start:end] for text in spans for start, end in spans[text]})
    forms = dict(zip(written, read(written), strict=True)) if written else {}
    return {
        text: [Piece(a, b, word) for a, b in spans[text] for word in forms[text[a:b]]]
        for text in spans
    }


def _match(text: str, pieces: list[Piece], unplaced: dict[str, int]) -> Iterator[Piece]:
    """Yield the terms that the pieces spell, each at most as often as `unplaced` counts it.

    The words of a phrase are not found again on their own, but those of an n-gram are.
    """
    compounds = {_parts(term): term for term in unplaced if not term.isalnum()}
    lengths = sorted(set(map(len, compounds)), reverse=True)
    used_until = 0
    for position, piece in enumerate(pieces):
        if position < used_until:
            continue
        for length in lengths:
            run = pieces[position : position + length]
            term = compounds.get(tuple(word for _, _, word in run))
            if term is None or len(run) < length or unplaced[term] < 1:
                continue
            is_phrase = " " not in term
            if not is_phrase or are_adjacent(text, run):
                unplaced[term] -= 1
                yield Piece(piece.start, run[-1].end, term)
                if is_phrase:
                    used_until = position + length
                    break
        if position >= used_until and unplaced.get(piece.word, 0) >= 1:
            unplaced[piece.word] -= 1
            yield piece


def _parts(term: str) -> tuple[str, ...]:
    """Return the words of an n-gram, a phrase or a marked entity."""
    name = term.removeprefix(PREFIX).lower() if term.startswith(PREFIX) else term
    return tuple(name.split(" " if " " in name else "_", MOST_PARTS))


def are_adjacent(text: str, run: Sequence[Piece | Place]) -> bool:
    """Tell whether only spaces and hyphens stand between some pieces of a text."""
    return all(
        left.end <= right.start and WITHIN_PHRASE.fullmatch(text, left.end, right.start)
        for left, right in pairwise(run)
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
        joint = rf"_++|[{joints}](?=\p{{L}}){line_end}"
        self.word = regex.compile(rf"{letters}(?:(?:{joint}){letters})*+")
        self.garbled_word = self.word
        if settings.fix_text:
            self.garbled_word = regex.compile(rf"(?:[^\0-/:-@[-`{{-~]{line_end})+")

    def __call__(self, text: str) -> Iterator[Span]:
        text, done = blank_out(text, *self.stripped), 0
        for match in self.whole.finditer(text) if self.whole else ():
            yield from self._words(text, done, match.start())
            yield match.span()
            done = match.end()
        yield from self._words(text, done, len(text))

    def _words(self, text: str, start: int, end: int) -> Iterator[Span]:
        if self.tokenizer is None:
            is_garbled = needs_of(part := text[start:end]) & UNGARBLING and repair(part) != part
            word = self.garbled_word if is_garbled else self.word
            yield from (match.span() for match in word.finditer(text, start, end))
            return
        for token in self.tokenizer(text[start:end].encode(errors="replace").decode()):
            # The search is bounded, since a token that was rewritten is nowhere in the text.
            found = text.find(token, start, min(end, start + len(token) + 1000))
            if token and found >= 0:
                start = found + len(token)
                yield found, start
