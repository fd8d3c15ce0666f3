"""How a file was read: `read_corpus` notes it in its table, and a model remembers it."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

KEY, ATTRIBUTE = "reading", "_reading_options"  # in a table's `attrs`, and on a model

# A model may come from anyone, so these options include no file path and no size limit.
TYPES: dict[str, type] = {
    "text_column": str,  # this and the next eight as the user gave them
    "id_column": str,
    "label_column": str,
    "format": str,
    "encoding": str,
    "delimiter": str,
    "header_row": int,
    "column_names": list,
    "sheet": str,
    "tokenized": bool,
    "split": int,  # the most words in a passage
    "heading": str,  # of the column that became the text, whether it was named or chosen
    "passed_over": list,  # the other columns' `digests`
    "suffix": str,
}


def remember_reading(model: Any, X: Any) -> None:
    """Store on a model how its training table was read, replacing any earlier record."""
    attrs = getattr(X, "attrs", None)
    vars(model).pop(ATTRIBUTE, None)
    if isinstance(attrs, dict) and is_reading(attrs.get(KEY)):
        setattr(model, ATTRIBUTE, dict(attrs[KEY]))


def is_reading(value: Any) -> bool:
    """Tell whether a value is a valid record of reading options."""
    return (
        isinstance(value, dict)
        and value.keys() >= {"heading", "passed_over", "suffix"}
        and all(type(entry) is TYPES.get(name) for name, entry in value.items())
        and all(isinstance(name, str) for name in value.get("column_names", ()))
    )


def digests(headings: Iterable[str]) -> list[int]:
    """Return hashes by which to recognise headings, since a heading may contain private text."""
    letters = ("".join(filter(str.isalnum, heading)).casefold() for heading in headings)
    return [zlib.crc32(text.encode()) for text in letters]


def suffix_of(path: Path) -> str:
    """Return the suffix that tells a file's kind, gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
