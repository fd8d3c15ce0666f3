"""A topic's most typical short texts."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from sktopic.inspection._names.sample import Sample
from sktopic.preprocessing._cleaning import strip_markup
from sktopic.preprocessing._repairs import repair

SHORT_CHARACTERS, SHORT_TOKENS = 200, 30
USUAL_BYTES = 60  # a text gains little from being shorter than this
SENTENCE_END = re.compile(r"(?<=[\w)%]{3}[.!?])\s|(?<=[.!?][\"”»)])\s|(?<=[。！？।])|\n\s*\n")


def typical_texts(sample: Sample, topic: int, n: int) -> list[str]:
    """Return the short documents, or sentences of long ones, that best hold a topic's keywords."""
    scored = sorted(_scored(sample, topic), key=lambda entry: -entry[0])
    texts: dict[str, str] = {}
    for _, row, start, end in scored:
        if text := excerpt(sample.texts[row][start:end]):
            texts.setdefault(text.casefold(), text)
        if len(texts) == n:
            break
    return list(texts.values())


def excerpt(document: str | Sequence[str], longest: int = SHORT_CHARACTERS) -> str:
    """Return the beginning of a document as one line of plain text."""
    part = document[: 10 * longest]
    text = strip_markup(repair(part)) if isinstance(part, str) else " ".join(part)
    text = " ".join(
        "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text).split()
    )
    if len(text) <= longest:
        return text
    cut = text.rfind(" ", longest // 2, longest)
    return f"{text[: cut if cut > 0 else longest - 1]}…"


def _scored(sample: Sample, topic: int) -> Iterator[tuple[float, int, int, int]]:
    keywords, rows = sample.keywords[topic], sample.rows[topic]
    shares = sample.reading.theta[:, topic]
    for row in rows:
        document, places = sample.texts[row], sample.places[row]
        starts = [place.start for place in places]
        for start, end in _sentences(document, starts[-1] if starts else 0):
            inside = places[bisect_left(starts, start) : bisect_left(starts, end)]
            held = {keywords[p.column].column for p in inside if p.column in keywords}
            part = document[start:end]
            size = len((part if isinstance(part, str) else " ".join(part)).encode(errors="replace"))
            # A small part of the share remains, to rank texts that have no keyword.
            worth = sum(keywords[column].weight for column in sorted(held)) + 1e-3
            worth /= 2 if isinstance(part, str) and not _is_short(part) else 1
            yield worth * shares[row] ** 0.5 / (size + USUAL_BYTES) ** 0.5, row, start, end


def _is_short(text: str) -> bool:
    # A character of three bytes, as in Chinese, says more than a letter.
    return (
        len(text) <= SHORT_CHARACTERS and len(text.encode(errors="replace")) <= 2 * SHORT_CHARACTERS
    )


def _sentences(document: str | Sequence[str], last: int) -> Iterator[tuple[int, int]]:
    """Yield a short document whole, or the sentences that begin no later than `last`."""
    if not isinstance(document, str):
        yield from ((start, start + SHORT_TOKENS) for start in range(0, last + 1, SHORT_TOKENS))
        return
    start = 0
    if not _is_short(document):
        for found in SENTENCE_END.finditer(document):
            yield start, found.start()
            if (start := found.end()) > last:
                return
    yield start, len(document)
