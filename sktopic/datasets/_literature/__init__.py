"""Exports of literature databases: RIS, BibTeX, PubMed and Web of Science."""

from collections.abc import Iterable

from sktopic._files.content import Text
from sktopic.datasets._literature._bibtex import is_bibtex, read_bibtex
from sktopic.datasets._literature._records import Record
from sktopic.datasets._literature._tagged import DIALECTS, is_tagged, read_tagged
from sktopic.datasets._literature._wos_table import is_wos_table, read_wos_table
from sktopic.datasets._pieces import Cutter

FORMATS = "ris", "bibtex", "pubmed", "wos"
BY_SUFFIX = {".ris": "ris", ".bib": "bibtex", ".bibtex": "bibtex", ".nbib": "pubmed", ".ciw": "wos"}
HEAD = 20_000  # characters, by which a format is recognised


def recognise(text: Text) -> str | None:
    """Return the format of an export, or None for any other text."""
    head = text.head(HEAD)
    if is_wos_table(head):
        return "wos"
    tagged = (name for name, dialect in DIALECTS.items() if is_tagged(head, dialect))
    return next(tagged, "bibtex" if is_bibtex(head) else None)


def read_records(text: Text, format: str, cutter: Cutter) -> list[Record]:
    """Return all records of an export, which must have some."""
    whole, path = cutter.whole(text), text.path
    records: Iterable[Record]
    if format == "bibtex":
        records = read_bibtex(whole, path, cutter.limit)
    elif format == "wos" and is_wos_table(whole[:HEAD]):
        records = read_wos_table(whole, path)
    else:
        records = read_tagged(whole, path, DIALECTS[format])
    if not (records := list(records)):
        raise ValueError(
            f"{path} holds no records in the format {format!r}. Export it again, or pass its "
            "true format=."
        )
    return records
