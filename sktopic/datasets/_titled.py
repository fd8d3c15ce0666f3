"""Documents that come in two columns: a paper's title and abstract, a post's title and body."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sktopic._files.cells import kind_of
from sktopic._files.sheet import plain_name
from sktopic.datasets._literature._records import TEXT, joined, substance
from sktopic.datasets._text_column import choose_text

_TITLES = "title", "article_title", "document_title", "paper_title", "ti", "titel", "titre"
_ABSTRACTS = "abstract", "abstract_note", "abstractnote", "abstract_text", "ab"
_FORM_OF_ADDRESS = re.compile(r"\s*(?:(?:dr|prof(?:essor)?|m[rsx]|mrs|miss|herr|frau)\b\W*)+", re.I)
_REMOVED = re.compile(r"\s*\[ ?(?:removed|deleted)\b.{0,150}\]\s*", re.I)


class Titled(NamedTuple):
    """The places of the columns that make up the text."""

    heading: str  # the same for all files of a kind, so that a model finds its text in each
    title: int
    bodies: list[int]  # of which a row fills one; the first becomes the text
    clean: Callable[[str], str]

    def text(self, title: str, *bodies: str) -> str:
        """Return a row's text."""
        return joined(title.strip(), self.clean(next(filter(None, bodies), "")))


def find_titled(columns: Sequence[tuple[str, list[str]]], wanted: str | None) -> Titled | None:
    """Return the columns to join, unless the file or the user names a single one as the text."""
    names = [plain_name(name) for name, _ in columns]

    def places(*likely: str) -> list[int]:
        return [names.index(name) for name in likely if name in names]

    if not (titles := places(*_TITLES)) or plain_name(wanted or "text") in names:
        return None
    if abstracts := places(*_ABSTRACTS):
        found = Titled(TEXT, titles[0], abstracts[:1], substance)
    elif "selftext" in names:  # a dump may have comments among its posts, and these have a body
        found = Titled("title and selftext", titles[0], places("selftext", "body"), _unless_removed)
    else:
        return None
    if wanted is not None:
        return found if plain_name(wanted) == plain_name(found.heading) else None
    filled = list(filter(None, columns[found.title][1]))
    if 2 * sum(bool(_FORM_OF_ADDRESS.fullmatch(cell)) for cell in filled) > len(filled):
        return None
    has_bodies = any(kind_of(cell) == "words" for i in found.bodies for cell in columns[i][1])
    is_text = has_bodies or choose_text(columns)[0] in (None, found.title, *found.bodies)
    return found if is_text else None


def _unless_removed(body: str) -> str:
    return "" if _REMOVED.fullmatch(body) else body
