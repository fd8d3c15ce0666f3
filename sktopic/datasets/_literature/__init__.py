"""Exports of literature databases: RIS, BibTeX, EndNote, PubMed and Web of Science."""

import re
from collections.abc import Iterable

from sktopic._files.content import Text
from sktopic.datasets._literature._bibtex import is_bibtex, read_bibtex
from sktopic.datasets._literature._records import Record
from sktopic.datasets._literature._tagged import DIALECTS, is_tagged, read_tagged
from sktopic.datasets._literature._wos_table import is_wos_table, read_wos_table
from sktopic.datasets._pieces import Cutter

FORMATS = "ris", "bibtex", "endnote", "pubmed", "wos"
BY_SUFFIX = {".ris": "ris", ".bib": "bibtex", ".bibtex": "bibtex", ".nbib": "pubmed", ".ciw": "wos"}
BY_SUFFIX[".enw"] = "endnote"
# Exports that would pass for a document a line: how each begins, and what to choose instead.
REFUSED = {
    "PubMed's abstracts or summaries as text": (
        r"\d+[.:] (?>.*?\bPMID: \d).*?\n\n\d+[.:] ",
        'the format "PubMed"',
    ),
    "PubMed's XML": (r"(?:<[?!][^>]*>\s*)*<PubmedArticleSet", 'the format "PubMed"'),
    "Scopus's plain text": (r"Scopus\s+EXPORT DATE:(?!.*\n@\w+\{)", "CSV or RIS"),
    "EndNote's XML": (r"(?:<\?[^>]*>\s*)?<xml>\s*<records>", "RIS"),
    "RefWorks' tagged text": (r"RT [A-Z][\w ,/]+\n(?:[A-Z][A-Z\d] [^\n]*\n)*(?:T1|A1) ", "RIS"),
}
HEAD = 20_000  # characters, by which a format is recognised


def recognise(text: Text) -> str | None:
    """Return the format of an export, which may be one of `REFUSED`, or None for any other text."""
    head = text.head(HEAD)
    if is_wos_table(head):
        return "wos"
    tagged = (name for name, dialect in DIALECTS.items() if is_tagged(head, dialect))
    refused = (name for name, (start, _) in REFUSED.items() if re.match(rf"(?s)\s*{start}", head))
    return next(tagged, None) or ("bibtex" if is_bibtex(head) else next(refused, None))


def read_records(text: Text, format: str, cutter: Cutter) -> list[Record]:
    """Return all records of an export, which must have some."""
    if format in REFUSED:
        raise ValueError(
            f"{text.path} holds {format}, which cannot be read as records. Export them again, "
            f"and choose {REFUSED[format][1]}. If it is no such export, pass its true format=."
        )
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
