"""What differs between languages: stop words, lemmas, case, apostrophes and segmentation."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from sktopic._extras import import_extra

SEGMENTERS = ("jieba", "janome")
ELIDING = frozenset({"ca", "fr", "it"})  # l'homme, dell'arte
_ENGLISH_CLITICS = frozenset({"s", "d", "ll", "m", "re", "ve"})
_LEMMA_CODES = {"bs": "hbs", "hr": "hbs", "no": "nb", "sr": "hbs"}


def check_languages(language: str | Sequence[str] | None) -> tuple[str, ...]:
    """Return the codes, as a tuple."""
    codes = () if language is None else [language] if isinstance(language, str) else language
    for code in codes:
        if not (isinstance(code, str) and code.isalpha() and code.islower() and len(code) <= 3):
            raise ValueError(f"language takes ISO 639 codes such as 'en' or 'de', not {code!r}.")
    return tuple(map(str, codes))


def fold_case(word: str, turkic: bool = False) -> str:
    """Return one form for all the ways to capitalise a word."""
    if turkic:
        word = word.replace("I", "ı").replace("İ", "i")
    if word.isascii():
        return word.lower()
    folded = word.casefold()
    if len(folded) != len(word):  # some letters fold into a letter and a mark
        folded = unicodedata.normalize("NFC", folded.replace("i\u0307", "i"))
    return f"{folded[:-1]}ς" if folded.endswith("σ") and len(folded) > 1 else folded


def drop_ending(word: str, turkic: bool) -> str:
    """Take off what follows an apostrophe, if it is an ending: John's, İzmir'de."""
    stem, _, ending = word.rpartition("'")
    return stem if stem and (turkic or ending.lower() in _ENGLISH_CLITICS) else word


@cache
def stop_words_of(code: str) -> frozenset[str]:
    """Return a language's stop words."""
    if code == "en":  # the ISO list has subjects such as "computer" and "research"
        return frozenset(_read("english_stop_words.txt").split())
    import stopwordsiso

    if not stopwordsiso.has_lang(code):
        raise ValueError(
            f"There are no stop words for language={code!r}. Pass your own as stop_words, or "
            f"None; or choose from {', '.join(sorted(stopwordsiso.langs()))}."
        )
    # Some lists hold nouns that topics are about, such as "war" and "money" in Russian.
    lines = map(str.split, _read("subject_words.txt").splitlines())
    subjects = {word for language, *words in lines if language == code for word in words}
    return frozenset(stopwordsiso.stopwords(code) - subjects)


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def lemmatizer_of(codes: tuple[str, ...]) -> Callable[[str], str]:
    """Return a function from a word to its dictionary form."""
    import simplemma

    lemmatize = partial(simplemma.lemmatize, lang=tuple(_LEMMA_CODES.get(c, c) for c in codes))
    try:
        for code in codes or [""]:
            simplemma.lemmatize("qqq", lang=_LEMMA_CODES.get(code, code))
    except ValueError:
        raise ValueError(
            f"There are no lemmas for language={code or None!r}. Name one of simplemma's "
            "languages, or pass lemmatize=False."
        ) from None
    return lemmatize


@cache
def segmenter_of(name: str) -> Callable[[str], Iterable[str]]:
    """Return a function that cuts Chinese ("jieba") or Japanese ("janome") into words."""
    if name == "jieba":
        return import_extra("rjieba", "cjk").cut
    return import_extra("janome.tokenizer", "cjk").Tokenizer(wakati=True).tokenize


def unsegmented_script(words: Sequence[str], totals: Any) -> tuple[str, float] | None:
    """Find text in a script without spaces; return the cure, and its share of the letters."""
    if max("".join(words), default="") < "\u0e00":  # Thai is the first such script
        return None
    import regex

    foreign = [i for i, word in enumerate(words) if not word.isascii()]
    # With each script, the mean length that its real words stay under.
    for script, longest, cure in [
        (r"[\p{Han}\p{Hiragana}]", 3.5, 'tokenizer="jieba" for Chinese, or "janome" for Japanese'),
        (r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]", 12, "a word segmenter as tokenizer="),
    ]:
        find = regex.compile(script).findall
        found = [(len(find(words[i])), int(totals[i])) for i in foreign]
        n_letters = sum(length * n for length, n in found)
        if n_letters > longest * sum(n for length, n in found if length):
            return cure, n_letters / sum(
                len(w) * int(n) for w, n in zip(words, totals, strict=True)
            )
    return None
