"""Splitting a string into words."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

# Every pattern here takes time in proportion to the text: none can restart inside a run
# that it has already failed on.
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]+", re.I)
_ASCII_WORD = re.compile(
    r"(?<![A-Za-z\d])[A-Za-z][^\W_]*+(?:(?:_++|'(?=[A-Za-z]))[^\W_]++)*+", re.ASCII
)
_CLITICS = ("'s", "'d", "'ll", "'m", "'re", "'ve")


def split_words(text: str, lowercase: bool) -> list[str]:
    """Return the words of a text, without addresses, numbers and punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\xad", "")
    if lowercase:
        text = text.lower()
    if "@" in text or "://" in text or "www." in text:
        text = _ADDRESS.sub(" ", text)
    words = (_ASCII_WORD if text.isascii() else _unicode_word()).findall(text)
    if "'" in text:
        return [word.rpartition("'")[0] if word.endswith(_CLITICS) else word for word in words]
    return words


@cache
def _unicode_word() -> Any:
    import regex  # unlike `re`, it keeps a letter's combining marks within the word

    return regex.compile(r"(?<![\p{L}\p{N}])\p{L}[^\W_]*+(?:(?:_++|'(?=\p{L}))[^\W_]++)*+")


@cache
def english_stop_words() -> frozenset[str]:
    """Return English function words, and others that say nothing of a subject."""
    text = files(__package__).joinpath("english_stop_words.txt").read_text(encoding="utf-8")
    return frozenset(text.split())
