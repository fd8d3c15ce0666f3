"""RIS, EndNote, PubMed and Web of Science's plain text: a tag at the start of each field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sktopic._files.content import iter_lines
from sktopic.datasets._literature._records import Record, to_record

END = "ER"
# What databases write between records: "12.", "Record #1 of 20", "Provider: Wiley".
_LABEL = re.compile(r"\W*\d*\W*$|[#%]|Record #?\d|[\w -]{1,50}:(?: .{0,60}| \S+)?$")


@dataclass(frozen=True)
class Dialect:
    """One format's lines, and the tags of each field, the best first."""

    usual_start: str
    start: re.Pattern[str]  # a record's first line
    tag: re.Pattern[str]
    sources: dict[str, tuple[str, ...]]
    lists: frozenset[str]  # tags with an item on each line; others continue their text
    once: frozenset[str]  # tags whose repeat means that two records have run together


DIALECTS = {
    "ris": Dialect(
        "TY",
        re.compile(r"^\ufeff?(TY) {1,3}-(?: +[\w -]{0,40})?$", re.M),
        re.compile(r"([A-Z][A-Z0-9])(?:  -|\s{1,3}[-–](?!\S))|(ER)$"),
        {
            "id": ("ID", "AN"),
            "title": ("TI", "T1", "CT", "BT"),
            "abstract": ("AB", "N2"),
            "year": ("PY", "Y1", "DA"),
            "source": ("JF", "T2", "JO", "JA", "J2", "J1", "BT"),
            "authors": ("AU", "A1"),
            "keywords": ("KW",),
            "doi": ("DO", "DI"),
        },
        lists=frozenset({"AU", "A1", "KW"}),
        once=frozenset(),
    ),
    "endnote": Dialect(
        "%0",
        re.compile(r"^\ufeff?(%0) [^\W\d].{0,40}$", re.M),
        re.compile(r"(%[!-~])(?!\S)"),
        {
            "id": ("%M",),
            "title": ("%T",),
            "abstract": ("%X",),
            "year": ("%D", "%8"),
            "source": ("%J", "%B"),
            "authors": ("%A",),
            "keywords": ("%K",),
            "doi": ("%R",),
        },
        lists=frozenset({"%A", "%K"}),
        once=frozenset({"%T"}),
    ),
    "pubmed": Dialect(
        "PMID",
        re.compile(r"^\ufeff?(?:(PMID)- *\d+|(PMC) - PMC\d+|(OWN) - [A-Z]+) *$", re.M),
        re.compile(r"(?=.{4}[-–])([A-Z][A-Z0-9]{1,3})\s*[-–](?!\S)|(PMID)-"),
        {
            "id": ("PMID", "PMC", "OID"),
            "title": ("TI", "BTI", "TT"),
            "abstract": ("AB", "OAB"),
            "year": ("DP", "DEP"),
            "source": ("JT", "TA", "BTI"),
            "authors": ("FAU", "AU", "CN"),
            "keywords": ("OT", "MH"),
            "doi": ("AID", "LID"),
        },
        lists=frozenset({"FAU", "AU", "OT", "MH"}),
        once=frozenset({"TI", "PMID"}),
    ),
    "wos": Dialect(
        "PT",
        re.compile(r"^\ufeff?(PT) [A-Z] *$", re.M),
        re.compile(r"(?!ER )([A-Z][A-Z0-9])(?!\S)"),
        {
            "id": ("UT",),
            "title": ("TI",),
            "abstract": ("AB",),
            "year": ("PY", "EY", "EA"),  # the last two for early access
            "source": ("SO",),
            "authors": ("AF", "AU"),
            "keywords": ("DE", "ID"),
            "doi": ("DI",),
        },
        lists=frozenset({"AF", "AU"}),
        once=frozenset({"TI", "UT"}),
    ),
}


def is_tagged(head: str, dialect: Dialect) -> bool:
    """Tell an export from other text, even from one that quotes a record."""
    if not dialect.start.search(head):
        return False
    tags, n_prose, n_pending = list[str](), 0, 0
    for line in _lines(head):
        if found := dialect.tag.match(line):
            # Lines without a tag continue a field, unless they come before a record.
            n_prose += n_pending if not tags or tags[-1] == END else 0
            tags.append(found[1] or found[2])
            n_pending = 0
        elif not line.startswith("  ") and not _LABEL.match(line[:300]):
            n_pending += 1
    has_content = any(
        tag in tags for field in ("title", "abstract") for tag in dialect.sources[field]
    )
    return has_content and len(tags) > 5 * (n_prose + n_pending)


def read_tagged(text: str, path: Path, dialect: Dialect) -> Iterator[Record]:
    """Yield the records, even those that lack their end."""
    first = dialect.start.search(text)
    start = next(filter(None, first.groups())) if first else dialect.usual_start
    fields: dict[str, list[str]] = {}  # the lines of each tag in the open record
    last_tag = start
    for number, line in enumerate(_lines(text), start=1):
        tag, value = _split(line, dialect)
        last_tag = tag or last_tag
        if tag in (start, END):
            if fields:
                yield _record(fields, dialect)
            fields = {start: [value]} if tag == start else {}
        elif fields and not (tag in dialect.once and tag in fields):
            fields.setdefault(last_tag, []).append(value)
        elif any(tag in tags for tags in dialect.sources.values()):
            raise ValueError(
                f"{path}, line {number}: this {tag} field belongs to a record that lacks its first "
                f"line, {start}. Mend that record, or export the file again."
            )
    if fields:
        yield _record(fields, dialect)


def _split(line: str, dialect: Dialect) -> tuple[str | None, str]:
    """Return a line's tag, if it has one, and the rest."""
    if found := dialect.tag.match(line):
        return found[1] or found[2], line[found.end() :].strip()
    return (END, "") if line == END else (None, line.strip())


def _record(fields: dict[str, list[str]], dialect: Dialect) -> Record:
    values = {
        tag: ("; " if tag in dialect.lists else " ").join(filter(None, lines))
        for tag, lines in fields.items()
    }
    for tag in "AID", "LID":  # PubMed's identifiers, each followed by its kind
        dois = (line for line in fields.get(tag, ()) if line.endswith(" [doi]"))
        values[tag] = next(dois, "").removesuffix(" [doi]")
    return to_record(values, dialect.sources)


def _lines(text: str) -> Iterator[str]:
    """Yield bare lines. Files that were joined may each have brought a byte-order mark."""
    return (line.lstrip("\ufeff").rstrip() for line in iter_lines(text))
