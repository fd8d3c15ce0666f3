"""From texts to sequences of word ids.

A text is cut into pieces at the speed of ``bytes.split``. All finer work (normalising,
splitting further, stop words, lemmas) is done once for each distinct piece.
"""

import re
import string
import unicodedata
from array import array
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any
from unicodedata import is_normalized

import numpy as np

from sktopic.preprocessing._cleaning import strip_addresses, strip_markup, terms_pattern
from sktopic.preprocessing._languages import (
    ELIDING,
    check_languages,
    drop_ending,
    fold_case,
    lemmatizer_of,
    segmenter_of,
    stop_words_of,
)
from sktopic.preprocessing._lexicon import Lexicon, width
from sktopic.preprocessing._sequences import Sequences
from sktopic.preprocessing._vocabulary import check_words

# ASCII marks become a space, or a full stop where no phrase should reach across them.
_STOPS = string.punctuation.translate(dict.fromkeys(map(ord, "'_-"))).encode()
_CONTROLS = bytes([*range(32), 127]) + b"-"
_TO_SPACES = bytes.maketrans(_STOPS + _CONTROLS, b" " * len(_STOPS + _CONTROLS))
_TO_STOPS = bytes.maketrans(_STOPS + _CONTROLS, b"." * len(_STOPS) + b" " * len(_CONTROLS))
_INVISIBLE = {0xAD: None, 0x640: None, 0x2060: None, 0xFEFF: None, 0x2019: "'"}
_INVISIBLE |= dict.fromkeys(map(ord, "™℠"), " ")  # or normalising would make them letters
_ASCII_WORD = re.compile(r"[^\W_]++(?:(?:_++|'(?=[A-Za-z]))[^\W_]++)*+|.", re.ASCII | re.S)
LONGEST_LEMMA = 100
LONGEST_RUN_OF_MARKS = 30  # normalising takes the square of this; no language comes near

StopLists = dict[str, frozenset[str]]  # by language


class Analyzer:
    """Reads texts with a `TextVectorizer`'s settings, and the built-in lists of its `fit`."""

    def __init__(
        self, settings: Any, spared: Collection[str], stop_lists: StopLists | None = None
    ) -> None:
        self.settings, self.spared = settings, spared
        languages = check_languages(settings.language)
        self.turkic = bool(languages) and set(languages) <= {"tr", "az"}
        self.eliding = bool(ELIDING & set(languages))
        self.lemmatize = lemmatizer_of(languages) if settings.lemmatize else None
        listed = _listed_stop_words(settings, built_in_stop_lists(settings, stop_lists))
        self.stop_words = _folded(listed, self.turkic, bool(settings.strip_accents))
        only_lowers = settings.lowercase and not (self.turkic or self.lemmatize)
        self.lexicon = Lexicon(settings, self.stop_words, spared, only_lowers)
        self.tokenizer: Callable[[str], Iterable[str]] | None = settings.tokenizer
        if isinstance(settings.tokenizer, str):
            self.tokenizer = segmenter_of(settings.tokenizer)

        self.whole, self.spelling = settings.keep_whole, {}
        self.terms_are_plain = False  # whether none can be an address
        if not isinstance(self.whole, re.Pattern | None):
            check_words(self.whole, "term to keep whole")
            terms = tuple(" ".join(self._normalize(term).split()) for term in self.whole)
            self.terms_are_plain = all(strip_addresses(term) == term for term in terms)
            self.spelling = {self._term_key(term): term.replace(" ", "_") for term in terms}
            self.whole = terms_pattern(terms, bool(settings.lowercase)) if terms else None

    def read(self, texts: Iterable[str]) -> Sequences:
        """Return the texts' words in order, with a gap wherever something was left out."""
        packed, ends = bytearray(), array("q", [0])
        for text in texts:
            packed += self.lexicon.pack(self._pieces(text), self._words_of)
            ends.append(len(packed) // 4)
        words = list(self.lexicon.ids)
        return Sequences(np.frombuffer(packed, dtype=np.int32), np.asarray(ends), words)

    def _words_of(self, piece: Hashable) -> Iterable[str | None]:
        if isinstance(piece, bytes):
            text = piece.decode("utf-8", "replace")
            if text.isalpha() and (
                text.isascii() or (is_normalized("NFKC", text) and "ـ" not in text)
            ):
                return (self._finish(text),)  # most pieces are one plain word
            return [word and self._finish(word) for word in self._split(text)]
        if isinstance(piece, tuple):  # to be kept whole
            return piece
        check_words([piece], "token that the tokenizer returns")
        token = self._normalize(str(piece)).strip()
        is_junk = isinstance(self.settings.tokenizer, str) and not self._is_word(token)
        return [None if is_junk else self._finish(token)] if token else []

    def _pieces(self, text: str) -> Iterable[Hashable]:
        if self.settings.strip_markup:
            text = strip_markup(text)
        if self.whole is None:
            return self._cut(text)
        if self.settings.strip_urls and self.terms_are_plain:
            text = strip_addresses(text)
        text, pieces, start = self._normalize(text), [], 0
        for match in self.whole.finditer(text):
            around = text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1]
            if not match[0] or any(unicodedata.category(c)[0] == "M" for c in around):
                continue  # part of a longer word, which `re` does not see
            term = self.spelling.get(self._term_key(match[0])) or "_".join(match[0].split())
            pieces += [*self._cut(text[start : match.start()]), (term,)]
            start = match.end()
        return [*pieces, *self._cut(text[start:])]

    def _cut(self, text: str) -> Iterable[Hashable]:
        if self.settings.strip_urls:
            text = strip_addresses(text)
        if self.tokenizer is not None:
            tokens = self.tokenizer(text.encode(errors="replace").decode())
            if isinstance(tokens, str) or not isinstance(tokens, Iterable):
                raise ValueError(f"tokenizer must return a list, not {type(tokens).__name__}.")
            return tokens
        raw = text.encode("utf-8", "replace")
        if self.settings.phrases:
            return raw.translate(_TO_STOPS).replace(b".", b" . ").split()
        return raw.translate(_TO_SPACES).split()

    def _split(self, piece: str) -> Iterator[str | None]:
        piece = self._normalize(piece)
        pattern = _ASCII_WORD if piece.isascii() else _patterns()["word"]
        for word in pattern.findall(piece.replace("'", " ") if self.eliding else piece):
            yield drop_ending(word, self.turkic) if self._is_word(word) else None

    def _is_word(self, token: str) -> bool:
        is_clause = len(token) > 4 and width(token) > len(token) + 3  # of unsegmented text
        is_number = token[:1].isnumeric() and not token[0].isalpha() and not is_clause
        if is_number and not self.settings.keep_numbers:
            self.lexicon.removed_by.add("keep_numbers")
            return False
        return token[:1].isalnum()

    def _finish(self, word: str) -> str | None:
        """Return a word's final form, or None if it is left out."""
        settings = self.settings
        final = folded = _fold(word, self.turkic, settings.strip_accents)
        if self.lemmatize and len(word) <= LONGEST_LEMMA:
            word = self.lemmatize(word)
            final = _fold(word, self.turkic, settings.strip_accents)
        is_stop_word = folded in self.stop_words or final in self.stop_words
        if not settings.lowercase:
            final = _without_accents(word) if settings.strip_accents else word
        return self.lexicon.sift(final, is_stop_word)

    def _normalize(self, text: str) -> str:
        if text.isascii():
            return text
        text = text.translate(_INVISIBLE)
        if self.settings.normalize is None:
            return text
        if len(text) > LONGEST_RUN_OF_MARKS:
            text = _patterns()["marks"].sub(r"\1", text)
        return unicodedata.normalize(self.settings.normalize, text)

    def _term_key(self, term: str) -> str:
        term = " ".join(term.split())
        return fold_case(term) if self.settings.lowercase else term


@cache
def _patterns() -> dict[str, Any]:
    import regex  # unlike `re`, it keeps a letter's combining marks within the word

    mark = r"[\p{M}\uff9e\uff9f]"  # the last two become marks when normalised
    letters = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*+"
    return {
        "word": regex.compile(rf"{letters}(?:(?:_++|['·׳״](?=\p{{L}})){letters})*+|.", regex.S),
        "marks": regex.compile(rf"({mark}{{{LONGEST_RUN_OF_MARKS}}}){mark}+"),
        # Vowel signs of Indic scripts, and Japanese voicing marks, are not accents.
        "accents": regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652&&\p{M}]", regex.V1),
    }


def built_in_stop_lists(settings: Any, known: StopLists | None = None) -> StopLists:
    """Return the lists that the settings ask for: those that are `known`, or else today's."""
    if not isinstance(settings.stop_words, str):
        return {}
    codes = check_languages(settings.language) if settings.stop_words == "auto" else ["en"]
    return {code: (known or {}).get(code) or stop_words_of(code) for code in codes}


def _listed_stop_words(settings: Any, built_in: StopLists) -> frozenset[str]:
    lists = [*built_in.values()] if isinstance(settings.stop_words, str) else [settings.stop_words]
    lists = [words for words in (*lists, settings.extra_stop_words) if words is not None]
    if len(lists) == 1 and isinstance(lists[0], frozenset):
        return lists[0]
    for words in lists:
        check_words(words, "stop word")
    return frozenset().union(*lists)


@lru_cache(maxsize=8)
def _folded(words: frozenset[str], turkic: bool, strip_accents: bool) -> frozenset[str]:
    check_words(words, "stop word")
    plain = (unicodedata.normalize("NFKC", word.translate(_INVISIBLE).strip()) for word in words)
    return frozenset(_fold(word, turkic, strip_accents) for word in plain)


def _fold(word: str, turkic: bool, strip_accents: bool) -> str:
    folded = fold_case(word, turkic)
    return _without_accents(folded) if strip_accents else folded


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    bare = _patterns()["accents"].sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare)
