"""BibTeX, as databases and reference managers write it."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sktopic._files.content import check_expansion
from sktopic.datasets._literature._latex import to_text
from sktopic.datasets._literature._records import Record, to_record

SOURCES = {
    "title": ("title",),
    "abstract": ("abstract", "abstractnote"),
    "year": ("year", "date"),
    "source": ("journal", "journaltitle", "booktitle"),
    "authors": ("author",),
    "keywords": ("keywords", "author_keywords", "keyword", "keywords-plus"),
    "doi": ("doi",),
}
_READ = {name for names in SOURCES.values() for name in names}
_FIELD = rf"(?:{'|'.join(sorted(_READ))})\s*=\s*[{{\"]"
_START = re.compile(r"^[ \t\ufeff]*@[A-Za-z]+[ \t]*[{(]", re.M)
_KEY = re.compile(r"^([ \t]*@(?!string|preamble|comment\b)\w+[ \t]*\{)([^\n=]*)\n", re.M | re.I)
_COMMENTED_OUT = re.compile(r"^[ \t]*%(?=.*?@\w*[ \t]*[{(]|[% \t]*[\w-]+[ \t]*=).*", re.M)
_STRAY_FIELD = re.compile(rf"^[ \t]*{_FIELD}", re.M | re.I)
_RUN_ON_FIELD = re.compile(rf"[}}\"\d]\s+{_FIELD}", re.I)
_MEND = "Mend that entry, or export the file again."

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # we raise what it logs


def is_bibtex(head: str) -> bool:
    """Tell an export from other text, even from one that quotes an entry."""
    if not _START.search(head) or not re.search(rf"\b{_FIELD}|(?i:@string)", head, re.I):
        return False
    n_inside = n_prose = depth = 0
    for line in filter(str.strip, head.split("\n")):
        if depth > 0 or _START.match(line):
            n_inside += 1
            depth += sum(map(line.count, "{(")) - sum(map(line.count, "})"))
            depth = 0 if line.strip() in ("}", "},") else depth
        elif not re.match(r"\s*[%#]|Scopus\s*$|EXPORT DATE:|Encoding:", line):
            n_prose += 1
    return n_inside > 5 * n_prose


def read_bibtex(text: str, path: Path, limit: int) -> Iterator[Record]:
    """Yield a record for each entry, whether or not its key is a repeat."""
    from bibtexparser import model, parse_string

    # The brace closes a last entry that lacks its own, and is otherwise a comment.
    text = _KEY.sub(_plain_key, _COMMENTED_OUT.sub("", text)) + "\n}"
    strings, size = dict[str, str](), 0

    def value(source: str, line: int) -> str:
        nonlocal size
        if (parts := _parts(source, strings)) is None:
            raise ValueError(f"{path}, line {line}: a field's braces do not match. {_MEND}")
        size += sum(map(len, parts))
        check_expansion(path, size - len(text), limit)  # abbreviations may be made of others
        return "".join(parts)

    block: Any
    for block in parse_string(text, parse_stack=[]).blocks:
        line = block.start_line + 1
        while getattr(block, "ignore_error_block", None):  # a repeated key or field
            block = block.ignore_error_block
        if isinstance(block, model.String):
            strings[block.key.lower()] = value(block.value, line)
        elif isinstance(block, model.Entry):
            values: dict[str, list[str]] = {}
            for field in block.fields:
                line = field.start_line + 1
                if _RUN_ON_FIELD.search(field.value):
                    raise ValueError(f"{path}, line {line}: this field lacks its comma. {_MEND}")
                name = "".join(field.key.lower().split()[-1:])  # after any comment
                if name in _READ:
                    values.setdefault(name, []).append(value(field.value, line))
            yield _record(block.key, values)
        elif isinstance(block, model.ParsingFailedBlock):
            if not (block.raw or "").lower().startswith("@comment"):
                cause = getattr(block.error, "abort_reason", "")[:200].rstrip(". ")
                raise ValueError(f"{path}, line {line}: this entry is broken ({cause}). {_MEND}")
        elif isinstance(block, model.ImplicitComment) and _STRAY_FIELD.search(block.comment):
            raise ValueError(
                f"{path}, line {line}: the fields that follow are outside any entry, for want of "
                f"an @ or through a brace too many. {_MEND}"
            )


def _plain_key(found: re.Match[str]) -> str:
    """Scopus makes keys of names, with their commas and quotes; other programs write no key."""
    opening, key = found[1], found[2].strip()
    if key and (not key.endswith(",") or "%" in key):
        return found[0]
    opening = re.sub("(?i)@comment", "@x", opening)  # or @commentary would pass for a comment
    return opening + re.sub(r'[,"{}]', "", key) + ",\n"


def _parts(source: str, strings: dict[str, str]) -> list[str] | None:
    """Return the texts that a value joins with "#", or None if one of them is not closed."""
    cuts, depth, is_quoted = [-1], 0, False
    for mark in re.finditer(r'(?<!\\)[{}"#]', source) if "#" in source else ():
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not (depth or is_quoted):
            cuts.append(mark.start())
    parts = []
    for start, end in zip(cuts, [*cuts[1:], len(source)], strict=True):
        part = source[start + 1 : end].strip()
        if not part.startswith(("{", '"')):
            parts.append(strings.get(part.lower(), part))
        elif closed := re.match(r'(.*)[}"](?:\s*%.*)?$', part[1:], re.S):
            parts.append(closed[1])
        else:
            return None
    return parts


def _record(key: str, values: dict[str, list[str]]) -> Record:
    texts = {}
    for name, repeats in values.items():
        latex = " ".join(("; " if "keyword" in name else " ").join(dict.fromkeys(repeats)).split())
        if name == "author":
            latex = re.sub(r" and (?![^{}]{0,200}\})", "; ", latex)
        texts[name] = re.sub(r"[\\{}]", "", latex) if name == "doi" else to_text(latex)
    return {"id": key} | to_record(texts, SOURCES)
