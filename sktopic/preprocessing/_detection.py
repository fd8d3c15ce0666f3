"""Finding the languages of a corpus, and then the language of each of its documents.

py3langid does the detection. It takes most of a second to load, so a check of stop words first
rules out corpora that are plainly English.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from sktopic.preprocessing._cleaning import strip_addresses, strip_markup, strip_social
from sktopic.preprocessing._languages import language_names, read_lines, stop_words_of
from sktopic.preprocessing._placeholders import built_in_placeholders
from sktopic.preprocessing._repairs import repair
from sktopic.preprocessing._scanning import ADDRESSES, MARKUP, SOCIAL, needs_of, text_hashes

SMALLEST_SAMPLE, LARGEST_SAMPLE = 100, 1000  # between these, a tenth of the documents
LONGEST_EXCERPT, LONGEST_JUDGED = 600, 120  # characters: before cleaning, and after it
LEAST_SHARE = 0.015  # of the sample must be clearly in a language
LEAST_SIGNS = 3  # distinct words that are evidence for a language
CLEAR_ODDS = 20  # of a text's language against the languages already found
# Very short texts are pooled, if there are this many and they are this share of the sample.
LONGEST_BRIEF, LEAST_BRIEF, LEAST_BRIEF_SHARE = 40, 5, 0.1
CUES_OF_A_PASSAGE = 6  # distinct stop words; fewer may be in names: "Ludwig van Beethoven"
# Prior odds for an ambiguous text. English has few stop words, so wrongly choosing it loses least.
ODDS_OF_MAIN, ODDS_OF_ENGLISH, ODDS_OF_A_CUE = 2, 10, 30
_WORD = re.compile(r"[^\W\d_]+")
_BEYOND_LATIN = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")
_UNSPACED_RUN = re.compile(r"[\u3041-\u3096\u3400-\u9fff]+")
LONGEST_MEAN_WORD = 2.6  # in Chinese or Japanese that has been cut into words


@dataclass(frozen=True)
class Sample:
    """The texts with the smallest hashes: a sample that ignores a corpus's order and chunks.

    Samples are added with ``+``.
    """

    excerpts: dict[int, str]  # by the hash of the whole text
    n_documents: int
    copies: dict[int, int]  # how often each of them occurs

    @classmethod
    def of(cls, texts: list[Any]) -> "Sample":
        """Draw a sample from a list of strings."""
        hashes, rows = text_hashes(texts), np.arange(len(texts))
        if len(texts) > 8 * LARGEST_SAMPLE:  # sorting all would take longer than hashing
            low = np.flatnonzero(hashes < np.uint64(2**64 // len(texts) * 4 * LARGEST_SAMPLE))
            rows = low if len(np.unique(hashes[low])) >= LARGEST_SAMPLE else rows
        found = np.unique(hashes[rows], return_index=True, return_counts=True)
        keys, first, copies = (part[:LARGEST_SAMPLE] for part in found)
        chosen = zip(keys.tolist(), rows[first].tolist(), strict=True)
        excerpts = {key: _middle(texts[row]) for key, row in chosen}
        return cls(excerpts, len(texts), dict(zip(excerpts, copies.tolist(), strict=True)))

    def __add__(self, other: "Sample") -> "Sample":
        if not (self.n_documents and other.n_documents):
            return self if self.n_documents else other
        both = dict(sorted((other.excerpts | self.excerpts).items())[:LARGEST_SAMPLE])
        copies = {key: self.copies.get(key, 0) + other.copies.get(key, 0) for key in both}
        return Sample(both, self.n_documents + other.n_documents, copies)

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the corpus's languages, most common first; English if none is clear."""
        return self.clear_languages or ("en",)

    @cached_property
    def clear_languages(self) -> tuple[str, ...]:
        """The codes of the languages that are clearly present, which may be none."""
        least = max(LEAST_SHARE * len(self._texts), min(2, len(self._texts) / 10))
        others = [text for text in self._texts if not _is_plainly_in("en", text)]
        n_english = len(self._texts) - len(others)
        scores = accumulate(_foreignness(_words(_prose(text))) for text in others)
        if any(score > least for score in scores):
            found = _identify(list(map(_prose, others)), n_english, least)
        else:
            found = ("en",) if n_english >= max(least, LEAST_SIGNS) else ()
        return found + self._language_of_brief_texts(found)

    def _language_of_brief_texts(self, found: tuple[str, ...]) -> tuple[str, ...]:
        """Detect one more language by pooling answers, like "Le prix", too short to judge."""
        least, index = LEAST_BRIEF_SHARE * sum(self.copies.values()), _stop_word_index()
        brief = {key: text for key, text in self.excerpts.items() if len(text) <= LONGEST_BRIEF}
        for code in "en", *found:
            if sum(map(self.copies.__getitem__, brief)) < least:
                return ()
            lacks = stop_words_of(code).isdisjoint
            brief = {key: text for key, text in brief.items() if lacks(text.lower().split())}
        odd = {key: t for key, t in brief.items() if not index.keys().isdisjoint(t.lower().split())}
        if len(odd) < LEAST_BRIEF or sum(map(self.copies.__getitem__, odd)) < least:
            return ()
        text = ". ".join(map(_prose, odd.values())).lower()
        code, probability = _identifier(tuple(language_names())).classify(text)
        own = [key for key in odd if not stop_words_of(code).isdisjoint(odd[key].lower().split())]
        is_clear = probability > 0.85 and _count_signs(code, _words(text)) >= LEAST_SIGNS
        is_common = len(own) >= LEAST_BRIEF and sum(map(self.copies.__getitem__, own)) >= least
        return (code,) if is_clear and is_common else ()

    @cached_property
    def is_segmented(self) -> bool:
        """Whether its Chinese or Japanese has spaces between the words."""
        runs = [len(run) for text in self._texts for run in _UNSPACED_RUN.findall(text)]
        has_spaces = any(_UNSPACED_RUN.search(text) and " " in text for text in self._texts)
        return has_spaces and sum(runs) <= LONGEST_MEAN_WORD * len(runs)

    @cached_property
    def _texts(self) -> list[str]:
        size = max(SMALLEST_SAMPLE, self.n_documents // 10)
        texts, is_placeholder = list(self.excerpts.values())[:size], built_in_placeholders().match
        return [repair(text) for text in texts if _WORD.search(text) and not is_placeholder(text)]


def _middle(text: str) -> str:
    """Return a part of a text that is likely to be neither its header nor its signature."""
    if len(text) <= LONGEST_EXCERPT:
        return text
    text = strip_markup(text) if "</" in text[-LONGEST_EXCERPT:] else text
    start = max(0, len(text) - LONGEST_EXCERPT) // 2
    return text[start : start + LONGEST_EXCERPT]


def _prose(text: str) -> str:
    """Return the start of a text, without markup, addresses and user names."""
    if needs_of(text) & (MARKUP | ADDRESSES | SOCIAL):
        text = strip_social(strip_addresses(strip_markup(text)), True)
    return " ".join(text.split())[:LONGEST_JUDGED].encode(errors="replace").decode()


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _is_plainly_in(code: str, text: str) -> bool:
    """Tell whether an eighth of a text's words are stop words of this language alone."""
    words = text.lower().split()
    n_signs = sum(map(_signs_of(code).__contains__, words))
    return 8 * n_signs >= len(words) and (n_signs > 1 or (code == "en" and text.isascii()))


@cache
def _signs_of(code: str) -> frozenset[str]:
    index, english = _stop_word_index(), stop_words_of("en")
    if code == "en":
        return frozenset(word for word in english - index.keys() if len(word) > 2)
    return frozenset(word for word in stop_words_of(code) - english if index.get(word) == [code])


def _foreignness(words: set[str]) -> float:
    """Return 1 if the words are clearly not English, 0.1 if they may not be, and else 0."""
    english, index = stop_words_of("en"), _stop_word_index()
    n_english = len(words & english)
    n_odd = sum(1 + bool(_BEYOND_LATIN.search(word)) for word in words if not word.isascii())
    if not n_odd and len(words & index.keys()) <= n_english:
        return 0
    hits = Counter(code for word in words for code in index.get(word, ()))
    lead = max(hits.values(), default=0) + n_odd - n_english
    return 1 if lead > 1 else 0.1 if lead == 1 else 0


@cache
def _stop_word_index() -> dict[str, list[str]]:
    """Return the languages, other than English, whose lists have each word."""
    index = defaultdict(list)
    for code in language_names().keys() - {"en"}:
        for word in stop_words_of(code):
            if len(word) > 1:
                index[word].append(code)
    return dict(index)


def _identify(texts: list[str], n_english: int, least: float) -> tuple[str, ...]:
    """Return the languages with at least `least` clear texts, given `n_english` English ones."""
    identifier = _identifier(tuple(language_names()))
    by_language: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        usual = (code for code, own in by_language.items() if len(own) >= LEAST_SIGNS)
        plain = ((code, 1.0) for code in usual if _is_plainly_in(code, text))  # which is quicker
        code, probability = next(plain, None) or identifier.classify(text)
        if probability > 0.5:
            by_language[code].append(text)
    sizes = Counter({code: len(own) for code, own in by_language.items()}) + Counter(en=n_english)
    found: list[str] = []
    for code in sorted(sizes, key=lambda code: (-sizes[code], code)):
        # Short texts are often taken for a related language.
        ranked = (
            (text, dict(identifier.rank(text)) if found else {}) for text in by_language[code]
        )
        clear = [t for t, p in ranked if all(p[code] > CLEAR_ODDS * p[other] for other in found)]
        n_clear = len(clear) + n_english * (code == "en")
        if n_clear >= least and _count_signs(code, _words(" ".join(clear))) >= LEAST_SIGNS:
            found.append(code)
    return tuple(found)


def _count_signs(code: str, words: set[str]) -> int:
    """Count the evidence for a language other than character n-grams, which names can mimic."""
    if code == "en" or any(map(_BEYOND_LATIN.search, words)):
        return LEAST_SIGNS
    own = stop_words_of(code) - stop_words_of("en")
    return sum(len(word) > 1 and (word in own or not word.isascii()) for word in words)


@lru_cache(maxsize=8)
def _identifier(codes: tuple[str, ...]) -> Any:
    identifier = copy(_whole_identifier())
    identifier.set_languages(codes)
    identifier.nb_ptc = np.ascontiguousarray(identifier.nb_ptc, np.float32)  # for speed
    return identifier


@cache
def _whole_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def find_cues(languages: Sequence[str]) -> dict[str, str]:
    """Map each stop word that belongs to only one of these languages to that language."""
    lists = {code: stop_words_of(code) for code in languages}
    if len(lists) < 2 or not all(lists.values()):
        return {}
    counts = Counter(word for words in lists.values() for word in words)
    if "en" in lists:  # "Man in hat dies in war" is made of German stop words
        counts.update(" ".join(read_lines("english_homographs.txt")).split())
    cues = ((word, code) for code in lists for word in sorted(lists[code]))
    return {word: code for word, code in cues if counts[word] == 1 and len(word) > 1}


def languages_of(text: str, languages: tuple[str, ...], cues: Mapping[str, str]) -> tuple[str, ...]:
    """Return a text's language, or several if it has passages in more than one."""
    uses, kinds = Counter[str](), Counter[str]()
    for word, n in Counter(filter(cues.__contains__, text.lower().split())).items():
        uses[cues[word]] += n
        kinds[cues[word]] += 1
    most = max(uses.values(), default=0)
    if sure := [c for c in languages if kinds[c] >= CUES_OF_A_PASSAGE and 4 * uses[c] >= most]:
        return tuple(sure)
    if len(kinds) == 1 and kinds.total() > 2:
        return tuple(kinds)
    if not (known := tuple(code for code in languages if code in language_names())):
        return languages[:1]
    ranking = _identifier(known).rank(_prose(_middle(text)))
    odds = {languages[0]: ODDS_OF_MAIN, "en": ODDS_OF_ENGLISH}
    scores = {
        code: p * odds.get(code, 1) * ODDS_OF_A_CUE ** min(kinds[code], 9) for code, p in ranking
    }
    return (max(scores, key=scores.__getitem__),)
