"""Turning a text in one language into word ids.

Compiled code splits the text into pieces at spaces and punctuation. The slower steps (normalising,
splitting further, stop words, lemmas) run only once for each distinct piece.
"""

import re
import string
import unicodedata
from array import array
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple
from unicodedata import is_normalized

from sktopic.preprocessing._cleaning import (
    strip_addresses,
    strip_forum_markup,
    strip_markup,
    strip_social,
    terms_pattern,
    unescape_once,
)
from sktopic.preprocessing._languages import (
    ELIDING,
    check_languages,
    drop_ending,
    fold_case,
    has_dictionary,
    lemmatizer_of,
    segmenter_of,
)
from sktopic.preprocessing._lexicon import Lexicon, width
from sktopic.preprocessing._repairs import APOSTROPHES, join_broken_words
from sktopic.preprocessing._rules import Rules
from sktopic.preprocessing._scanning import ADDRESSES, JOINING, MARKUP, SOCIAL, needs_of
from sktopic.preprocessing._vocabulary import check_words

# ASCII punctuation becomes a space, or a full stop where it should end a phrase.
_STOPS = string.punctuation.translate(dict.fromkeys(map(ord, "'_-"))).encode()
_CONTROLS = bytes([*range(32), 127]) + b"-"
_TO_SPACES = bytes.maketrans(_STOPS + _CONTROLS, b" " * len(_STOPS + _CONTROLS))
_TO_STOPS = bytes.maketrans(_STOPS + _CONTROLS, b"." * len(_STOPS) + b" " * len(_CONTROLS))
_INVISIBLE = {0xAD: None, 0x640: None, 0x2060: None, 0xFEFF: None, 0x2019: "'"}
_INVISIBLE |= dict.fromkeys(map(ord, "™℠"), " ")  # or normalising would make them letters
_ASCII_WORD = re.compile(r"[^\W_]++(?:(?:_++|'(?=[A-Za-z]))[^\W_]++)*+|.", re.ASCII | re.S)
# "5G" and "401k" are names; "5th", "1990s", "10am" and "3kg" are still numbers.
_NAME_WITH_DIGITS = re.compile(
    r"""\d{1,4}+(?!(?:st|nd|rd|th|s|'s|[ap]m|m|[bm]n|[ckm]m|[km]g|ml|mph|lbs?|oz|ft|[kmgt]b|[kmg]?hz
    |secs?|mins?|h|hrs?|yrs?|x|e|er|re|eme|s?te[mnrs]?|de|[aot]|eur|euros?|usd)$)[a-z]{1,12}+\d?""",
    re.ASCII | re.I | re.X,
)
LONGEST_LEMMA = 100
LONGEST_RUN_OF_MARKS = 30  # normalising is quadratic in this; real text has far fewer


class Findings(NamedTuple):
    """The results that the analyzers of all the corpus's languages add to."""

    sequence: "array[int]"  # all texts' word ids, with gaps where words were removed
    ids: dict[str, int]  # of the words that were kept
    removed_by: set[str]  # the settings that removed a word
    with_sharp_s: set[str]  # the lower-cased words that were written with ß


class Analyzer:
    """Reads texts with a `TextVectorizer`'s settings, and its rules for some `languages`."""

    def __init__(
        self,
        settings: Any,
        rules: Rules,
        languages: tuple[str, ...],
        spared: Collection[str],
        findings: Findings,
    ) -> None:
        self.settings, self.languages, self.findings = settings, languages, findings
        self.turkic = bool(languages) and set(languages) <= {"tr", "az"}
        self.eliding = bool(ELIDING & set(languages))
        lemmatized = languages
        if settings.lemmatize and check_languages(settings.language) is None:
            # A language that was found, and not asked for, may have to do without lemmas.
            lemmatized = tuple(filter(has_dictionary, languages))
        wants_lemmas = settings.lemmatize and (lemmatized or not languages)
        self.lemmatize = lemmatizer_of(lemmatized) if wants_lemmas else None
        built_in = [
            rules.stop_lists[c] for c in rules.stop_lists if rules.cues is None or c in languages
        ]
        listed = _listed_stop_words(settings, built_in)
        self.stop_words = _folded(listed, self.turkic, bool(settings.strip_accents))
        only_lowers = settings.lowercase and not (
            self.turkic or self.lemmatize or settings.strip_accents
        )
        self.lexicon = Lexicon(settings, self.stop_words, spared, only_lowers, findings)
        self.separators = _TO_STOPS if settings.phrases else _TO_SPACES
        self.characters = _INVISIBLE | APOSTROPHES if settings.fix_text else _INVISIBLE
        segmenters = (rules.segmenters[code] for code in languages if code in rules.segmenters)
        tokenizer: Any = settings.tokenizer or next(segmenters, None)
        self.segments = isinstance(tokenizer, str)
        self.tokenizer: Callable[[str], Iterable[str]] | None = (
            segmenter_of(tokenizer) if self.segments else tokenizer
        )

        self.whole, self.spelling = settings.keep_whole, {}
        self.terms_are_plain = False  # True if no term looks like a web or e-mail address
        if not isinstance(self.whole, re.Pattern | None):
            check_words(self.whole, "term to keep whole")
            terms = tuple(" ".join(self._normalize(term).split()) for term in self.whole)
            self.terms_are_plain = all(strip_addresses(term) == term for term in terms)
            self.spelling = {self._term_key(term): term.replace(" ", "_") for term in terms}
            self.whole = terms_pattern(terms, bool(settings.lowercase)) if terms else None

    def add(self, text: str, needs: int) -> None:
        """Add a text's words to the findings. `needs` holds the flags from `needs_of`."""
        settings = self.settings
        if needs & MARKUP and settings.strip_markup:
            needs = needs_of(
                text := strip_markup(unescape_once(text) if settings.fix_text else text)
            )
        if needs & JOINING and settings.fix_text:
            text = join_broken_words(text, self.languages, self.stop_words)
        if self.whole is not None:
            self._add_with_terms(text, self.whole)
        elif needs or self.tokenizer is not None:
            self._add_between_terms(text, needs)
        else:
            self.lexicon.add_text(text, self.separators, self._words_of)

    def _words_of(self, piece: Hashable) -> Iterable[str | None]:
        if isinstance(piece, bytes):
            text = piece.decode("utf-8", "replace")
            if text.isalpha() and (
                text.isascii()
                or (is_normalized("NFKC", text) and "ـ" not in text and "ʼ" not in text)
            ):
                return (self._finish(text),)  # most pieces are one plain word
            if piece.isalnum():
                return (self._finish(text) if self._is_word(text) else None,)
            return [word and self._finish(word) for word in self._split(text)]
        if isinstance(piece, tuple):  # to be kept whole
            return piece
        check_words([piece], "token that the tokenizer returns")
        token = self._normalize(str(piece)).strip()
        is_junk = self.segments and not self._is_word(token)
        return [None if is_junk else self._finish(token)] if token else []

    def _add_with_terms(self, text: str, terms: re.Pattern[str]) -> None:
        if self.settings.strip_urls and self.terms_are_plain:
            text = strip_addresses(text)
        text, start, needs = self._normalize(text), 0, ADDRESSES | SOCIAL
        for match in terms.finditer(text):
            around = text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1]
            if not match[0] or any(unicodedata.category(c)[0] == "M" for c in around):
                continue  # part of a longer word, which `re` does not see
            term = self.spelling.get(self._term_key(match[0])) or "_".join(match[0].split())
            self._add_between_terms(text[start : match.start()], needs)
            self.lexicon.add_pieces([(term,)], self._words_of)
            start = match.end()
        self._add_between_terms(text[start:], needs)

    def _add_between_terms(self, text: str, needs: int) -> None:
        if needs & ADDRESSES and self.settings.strip_urls:
            if self.settings.strip_social and "[/" in text:  # or [url=...] would take its label
                text = strip_forum_markup(text)
            text = strip_addresses(text)
        if needs & SOCIAL and self.settings.strip_social:
            text = strip_social(text, self.settings.strip_urls)
        if self.tokenizer is None:
            self.lexicon.add_text(text, self.separators, self._words_of)
            return
        tokens = self.tokenizer(text.encode(errors="replace").decode())
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise ValueError(f"tokenizer must return a list, not {type(tokens).__name__}.")
        self.lexicon.add_pieces(tokens, self._words_of)

    def _split(self, piece: str) -> Iterator[str | None]:
        piece = self._normalize(piece)
        pattern = _ASCII_WORD if piece.isascii() else _patterns()["word"]
        for word in pattern.findall(piece.replace("'", " ") if self.eliding else piece):
            yield drop_ending(word, self.turkic) if self._is_word(word) else None

    def _is_word(self, token: str) -> bool:
        is_clause = len(token) > 4 and width(token) > len(token) + 3  # of unsegmented text
        is_number = token[:1].isnumeric() and not token[0].isalpha() and not is_clause
        keep = self.settings.keep_numbers
        if is_number and not (_NAME_WITH_DIGITS.fullmatch(token) if keep == "auto" else keep):
            self.findings.removed_by.add("keep_numbers")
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
        elif "ss" in final and "ß" in word.lower():
            halves = word.replace("ẞ", "ß").split("ß")
            final = "ß".join(_fold(half, self.turkic, settings.strip_accents) for half in halves)
            self.findings.with_sharp_s.add(final)
        return self.lexicon.sift(final, is_stop_word)

    def _normalize(self, text: str) -> str:
        if text.isascii():
            return text
        text = text.translate(self.characters)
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


def _listed_stop_words(settings: Any, built_in: list[frozenset[str]]) -> frozenset[str]:
    lists = built_in if isinstance(settings.stop_words, str) else [settings.stop_words]
    lists = [words for words in (*lists, settings.extra_stop_words) if words is not None]
    if all(isinstance(words, frozenset) for words in lists):
        return _union(*lists)
    for words in lists:
        check_words(words, "stop word")
    return frozenset().union(*lists)


@lru_cache(maxsize=16)
def _union(*lists: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*lists)


@lru_cache(maxsize=16)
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
