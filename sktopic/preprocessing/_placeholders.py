"""Texts that only stand for a missing one: "[deleted]", "N/A", "No abstract available".

People word these freely, so they are recognised by their parts. `placeholders.txt` gives words a
role in each language. A placeholder consists only of such words, and has either a word with the
role `alone`, or both a `negation` and a `noun` (a word for the text itself). A `filler` may stand
anywhere. A placeholder that does not follow this pattern is listed whole, as a `phrase`.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from sktopic._utils.saved import saved
from sktopic.preprocessing._cleaning import strip_markup
from sktopic.preprocessing._languages import read_lines
from sktopic.preprocessing._vocabulary import check_words

LONGEST_WORDED = 80  # characters
# Reddit's AutoModerator ends its notices with this and a link.
_BOT_FOOTER, _FOOTER_LENGTH = "I am a bot, and this action was performed automatically", 300
_WORD = re.compile(r"n't|[^\W_](?:(?!n't)[^\W_]|(?<=n)/(?=a\b))*", re.I)
# What programs put in place of a text. Quotes and commas would make it a list.
_IN_BRACKETS = re.compile(r"""\[[^][<>'",]++\]|<\w++ [\w .]++>""")


@saved("Placeholders")
@dataclass(frozen=True)
class Placeholders:
    """Whole `phrases`, and each language's `roles` of the words that placeholders are made of."""

    phrases: frozenset[str]
    roles: dict[str, dict[str, str]]

    @classmethod
    def of(cls, settings: Any) -> "Placeholders":
        """Return the placeholders that a `TextVectorizer`'s settings ask for."""
        is_auto = isinstance(settings.placeholders, str)
        lists = settings.extra_placeholders, None if is_auto else settings.placeholders
        own = [text for texts in lists if texts is not None for text in texts]
        check_words(own, "placeholder")
        base = built_in_placeholders() if is_auto else cls(frozenset(), {})
        return cls(base.phrases.union(map(_plain, own)), base.roles) if own else base

    def match(self, text: str) -> bool:
        """Tell whether a text is a placeholder."""
        if len(text) > self._longest:
            return bool(self.roles) and _BOT_FOOTER in text[-_FOOTER_LENGTH:]
        if "<" not in text and "[" not in text:
            for word in text.casefold().split():
                if word not in self._words and word.isalpha():
                    return False  # the quick exit that nearly every text takes
        text = strip_markup(text)
        plain = _plain(text)
        if plain and plain in self.phrases:
            return True
        if not self.roles or len(text) > LONGEST_WORDED:
            return False
        is_bracketed = bool(plain and _IN_BRACKETS.fullmatch(text.strip()))
        if is_bracketed or not self._words.issuperset(words := plain.split()):
            return is_bracketed
        return any(_says_nothing(words, roles) for roles in self.roles.values())

    @cached_property
    def _longest(self) -> int:
        longest_phrase = max((2 * len(phrase) + 10 for phrase in self.phrases), default=-1)
        return max(longest_phrase, LONGEST_WORDED if self.roles else -1)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(" ".join(self.phrases).split()).union(*self.roles.values())


@cache
def built_in_placeholders() -> Placeholders:
    """Return the placeholders of all languages, since software writes English ones anywhere."""
    phrases: set[str] = set()
    roles: dict[str, dict[str, str]] = defaultdict(dict)
    for language, role, entries in (line.split(" ", 2) for line in read_lines("placeholders.txt")):
        if role == "phrase":
            phrases.update(map(_plain, entries.split("|")))
        else:
            roles[language] |= dict.fromkeys(entries.casefold().split(), role)
    return Placeholders(frozenset(phrases), dict(roles))


def _plain(text: str) -> str:
    """Return a text's words, without case and punctuation."""
    return " ".join(_WORD.findall(text.casefold().replace("’", "'")))


def _says_nothing(words: Collection[str], roles: dict[str, str]) -> bool:
    found = set(map(roles.get, words))
    return None not in found and ("alone" in found or found >= {"negation", "noun"})
