"""Cleaning a text before it is split: markup, addresses, user names and protected terms."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

LONGEST_TERM = 200

# Every pattern here runs in linear time: none can backtrack into, or restart inside, a run of
# characters on which it has already failed.
_ADDRESS = re.compile(r"(?:https?://|ftp://|\bwww\.)[!-~]+", re.I)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]+", re.ASCII)
_MARKUP = re.compile(
    r"""
    <(script|style)\b[^<]*+(?:<(?!/?\1)[^<]*+)*+</\1>
    | <!--[^<]*?--> | <[!?][A-Za-z][^<>]*+>
    | <(?:input|video|audio|iframe|option|button|img|td|hr)\s[^<>\n]*+>   # may have bare words
    | </?[A-Za-z][\w:-]*+                                     # others not: "a<b and c>d"
      (?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++))*+\s*+/?>
    """,
    re.I | re.X,
)
_ENTITY = re.compile(r"&(?:\w{1,32}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_ESCAPED_TWICE = re.compile(r"&(?:amp;#?\w{1,32};|lt;(?:/|br\b))")
# Each of these starts with a literal, which `re` finds fastest.
_MENTION = re.compile(r"@(?<![\w@]@)[^\W\d]\w*+(?:[.-]\w++)*+")
_RETWEET = re.compile(r"RT(?<!\wRT)(?= @)")
_REDDIT_USER = re.compile(r"u/(?<!\wu/)[\w-]{3,}+")
_SHORT_LINK = re.compile(
    r"(?<![\w.-])(?:[a-z\d-]{1,63}+\.){1,4}(?:com|org|edu|gov|be|co|de|gl|io|ly|me|ru|uk)/[!-~]*+"
)
_LINK_ENDING = re.compile(r"/(?:(?<=\.[a-z]{2}/)|(?<=\.(?:com|org|edu|gov)/))")
_FORUM_MARKUP = re.compile(
    r"""
    \[(?: (?<=!\[)[^][]{0,200}+\]\([^()\s]{0,500}+\)          # an image, in Markdown
        | /?(?:[bius*]|center|code|color|font|img|list|quote|size|spoiler|url)
          (?:=[^][]{0,200}+)?\](?!\() )                       # BBCode
    """,
    re.I | re.X,
)
_EMOJI_NAME = re.compile(r":(?<![\w/:]:)(?:[a-z][a-z\d_+-]{1,40}+::?+){1,20}+(?![\w/])")


def strip_markup(text: str) -> str:
    """Remove HTML and XML tags, and decode character entities."""
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    return _spell_out(text) if "&" in text else text


def _spell_out(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def unescape_once(text: str) -> str:
    """Decode one layer of entities in markup that was escaped twice."""
    return _spell_out(text) if "&" in text and _ESCAPED_TWICE.search(text) else text


def strip_social(text: str, links: bool) -> str:
    """Remove user names, forum markup, emoji codes and, if `links`, links like bit.ly/a."""
    if "@" in text:
        text = _MENTION.sub(" . ", _RETWEET.sub(" ", text) if "RT @" in text else text)
    if "[" in text:
        text = strip_forum_markup(text)
    if "/" in text:
        if links and _LINK_ENDING.search(text):
            text = _SHORT_LINK.sub(" . ", text)
        text = _REDDIT_USER.sub(" . ", text) if "u/" in text else text
    return _EMOJI_NAME.sub(" . ", text) if ":" in text else text


def strip_forum_markup(text: str) -> str:
    """Remove BBCode's tags and Markdown's images."""
    return _FORUM_MARKUP.sub(" ", text)


def strip_addresses(text: str) -> str:
    """Remove web and e-mail addresses."""
    if "://" in text or "www." in text or "WWW." in text:
        text = _ADDRESS.sub(" . ", text)
    return _EMAIL.sub(" . ", text) if "@" in text else text


def blank_out(text: str, markup: bool, addresses: bool, social: bool) -> str:
    """Overwrite what cleaning would change with spaces, so that positions stay the same."""
    patterns = [_MARKUP, _ENTITY] * markup + [_FORUM_MARKUP] * social
    # The patterns that start with no literal are slow, so they run only where they can match.
    patterns += [_ADDRESS] * (addresses and ("://" in text or "www." in text.lower()))
    patterns += [_EMAIL] * (addresses and "@" in text)
    patterns += [_RETWEET, _MENTION, _REDDIT_USER, _EMOJI_NAME] * social
    for pattern in patterns + [_SHORT_LINK] * (social and addresses and "/" in text):
        text = pattern.sub(lambda match: " " * len(match[0]), text)
    return text


@lru_cache(maxsize=8)
def terms_pattern(terms: tuple[str, ...], ignore_case: bool) -> re.Pattern[str]:
    """Return a pattern for the longest matching term, as a trie so that many terms stay fast."""
    tree: dict[str, Any] = {}
    for term in terms:
        if not 0 < len(term) <= LONGEST_TERM:
            raise ValueError(
                f"A term to keep whole must have 1 to {LONGEST_TERM} characters, not {len(term)}."
            )
        node = tree
        for letter in term:
            lower = letter.lower()
            node = node.setdefault(lower if ignore_case and len(lower) == 1 else letter, {})
        node[""] = {}
    # Chinese and Japanese have no spaces, so a term may be adjacent to their characters.
    letter = r"[^\W\u3040-\u30ff\u3400-\u9fff]"
    return re.compile(rf"(?<!{letter}){_branches(tree)}(?!{letter})", re.I if ignore_case else 0)


def _branches(node: dict[str, Any]) -> str:
    options: Iterable[str] = [
        (r"\s+" if letter == " " else re.escape(letter)) + _branches(node[letter])
        for letter in sorted(node, reverse=True)  # the end of a term, "", is tried last
    ]
    return f"(?:{'|'.join(options)})" if len(node) > 1 else "".join(options)
