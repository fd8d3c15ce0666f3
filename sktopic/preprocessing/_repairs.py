"""Repairing the damage that copying, scraping and saving do to a text."""

import re
from collections.abc import Collection

from sktopic.preprocessing._languages import is_known
from sktopic.preprocessing._scanning import REPAIRS, UNGARBLING, needs_of

LONGEST_PART = 40  # of a word that is broken over two lines
APOSTROPHES = dict.fromkeys(map(ord, "´ʼ‘′"), "'")

_ESCAPE = re.compile(r"\\(?:n|[rt](?![a-z])|u([\da-fA-F]{4})|x([\da-fA-F]{2}))")
_REAL_BACKSLASH = re.compile(r"""\\(?:(?<=\b[A-Za-z]:\\)|[^nrtux\W]|(?:nu|ne|neq|nabla)\b)""")
_ENDING = re.compile(r"[`\ufffd](?<=[A-Za-z].)(?=(?:[stdm]|ll|re|ve)\b)")
_ZERO_WIDTH_SPACE = re.compile(r"\u200b(?<![\u0e00-\u17ff].)")  # Thai separates words with it
_LEFTOVER = re.compile(r"_x000[9AD]_|\(cid:\d{1,5}\)")  # of workbooks, and of PDF files
# The hyphen comes first, as `re` finds a literal fastest.
_BREAK = rf"(?<=[^\W\d_].)( *+\r?\n\s{{0,20}}+| )([^\W\d_]{{2,{LONGEST_PART}}}+)\b"
_BREAKS = {hyphen: re.compile(hyphen + _BREAK) for hyphen in "-\xad\u2010¬"}
_FIRST_PART = re.compile(r"[^\W\d_]*+")


def repair(text: str) -> str:
    """Repair escape sequences, garbled characters and unusual apostrophes."""
    if not (needs := needs_of(text := str(text))) & (REPAIRS | UNGARBLING):
        return text
    if "\\" in text and not _REAL_BACKSLASH.search(text):
        needs = needs_of(text := _ESCAPE.sub(_unescaped, text))
    if needs & UNGARBLING:
        import ftfy

        text = ftfy.fix_encoding(text)
    if "\u200b" in text:
        text = _ZERO_WIDTH_SPACE.sub("", text)
    if "`" in text or "\ufffd" in text:
        text = _ENDING.sub("'", text)
    return _LEFTOVER.sub(" ", text) if "_x000" in text or "(cid:" in text else text


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(code, 16)) if (code := escape[1] or escape[2]) else "\n"


def join_broken_words(text: str, languages: tuple[str, ...], stop_words: Collection[str]) -> str:
    """Join the halves of words that were hyphenated at the end of a line."""

    def joined(match: re.Match[str]) -> str:
        start, (gap, second) = match.start(), match.groups()
        if match[0][0] in "\xad¬":  # these characters are used only to break words
            return second
        if gap == " " and second.lower() in stop_words:
            return match[0]  # pre- and post-war
        before = match.string[max(0, start - LONGEST_PART) : start]
        first = _FIRST_PART.findall(before[::-1])[0][::-1]
        if not (second.islower() or (first + second).isupper()):
            return match[0]  # Anglo-Saxon
        if is_known(f"{first}-{second}", languages):
            return match[0]
        if is_known(first + second, languages):
            return second
        # The word may just be missing from the dictionary. Within a line, the hyphen may be a dash.
        are_words = gap == " " or (is_known(first, languages) and is_known(second, languages))
        return match[0] if are_words else second

    for hyphen in "-" if text.isascii() else _BREAKS:
        if hyphen in text:
            text = _BREAKS[hyphen].sub(joined, text)
    return text
