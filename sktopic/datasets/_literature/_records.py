"""From bibliographic records to a corpus's columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sktopic._files.sheet import plain_name
from sktopic.datasets._pieces import Columns

Record = dict[str, str]
"""Some of `FIELDS`, and any other columns."""

FIELDS = "id", "title", "abstract", "year", "source", "authors", "keywords", "doi"
PLACE = "file", "label"  # of a record in a folder
TEXT = "title and abstract"
LONGEST_NOTICE = 350  # in characters

_PLACEHOLDER = re.compile(
    r"\W*(?:(?:an |the )?abstract (?:is )?(?:not |un)(?:available|provided)|not available|n/?a|"
    r"none|null|(?:no|without) abstract(?: (?:is )?(?:available|provided))?"
    r"(?: for this \w+)?|this \w+ (?:does not have an|has no) abstract)\W*",
    re.I,
)
_SIGN = r"(?:©|Ⓒ|\([cC]\))"
# A notice begins a sentence, and "(c)" counts only before a year and a name: it may number a list.
_NOTICE = re.compile(
    rf"""(?<=[.!?)\]"”。])\s?(?:
        [(\[]?(?:Crown\ )?(?:Copyright|COPYRIGHT):?\ ?(?:{_SIGN}|(?:19|20)\d\d,?\ [A-Z])
      | [(\[]?[©Ⓒ]
      | {_SIGN}\ ?(?:(?:19|20)\d\d[,.]?\ (?:[A-Z]|by\ )|The\ Author|Author\(s\)|Copyright|Springer)
      | \(Psyc(?:INFO|Info)\ Database\ Record
      | Published\ by\ (?:Elsevier|Oxford\ University\ Press)
      | This\ article\ is\ protected\ by\ copyright\.
      | All\ [Rr]ights\ [Rr]eserved\.?$
    ) | \s©\ ?(?:19|20)\d\d""",
    re.VERBOSE,
)


def to_record(values: Mapping[str, str], sources: Mapping[str, Sequence[str]]) -> Record:
    """Fill each field from the first of its `sources` that has a value."""
    found = {
        field: next((values[name] for name in names if values.get(name, "").strip()), "")
        for field, names in sources.items()
    }
    return {field: " ".join(value.split()) for field, value in found.items()}


def to_columns(records: Sequence[Record], text_column: str | None) -> Columns:
    """Return the columns. The text is `TEXT`, unless the user has named another."""

    def cells(name: str) -> list[Any]:
        return [record.get(name) or None for record in records]

    columns: dict[str, Any] = {}
    if all(ids := cells("id")):
        columns["id"] = _distinct(ids)
    abstracts = [substance(record.get("abstract", "")) for record in records]
    if text_column is None:
        columns[TEXT] = list(map(joined, cells("title"), abstracts))
    elif plain_name(text_column) == "abstract":
        columns["abstract"] = abstracts
    years = [_year(record.get("year", "")) for record in records]
    columns["year"] = years if any(years) else pd.array(years, dtype="Int64")
    columns |= {name: cells(name) for name in ("source", "title", "authors", "keywords")}
    columns["doi"] = [
        doi and re.sub(r"^https?://(dx\.)?doi\.org/", "", doi) for doi in cells("doi")
    ]
    columns |= {name: cells(name) for name in PLACE if any(cells(name))}
    names = (name for record in records for name in record)
    others = dict.fromkeys(name for name in names if name not in FIELDS + PLACE)
    return [*columns.items(), *((name, _with_numbers(cells(name))) for name in others)]


def _with_numbers(cells: list[Any]) -> list[Any]:
    """Make numbers of a column of counts, such as that of citations."""
    are_counts = all(re.fullmatch(r"0|[1-9][0-9]{0,8}", cell) for cell in filter(None, cells))
    return [cell and int(cell) for cell in cells] if are_counts else cells


def substance(abstract: str) -> str:
    """Return an abstract without the publisher's notice at its end; "" for a placeholder."""
    if notice := _NOTICE.search(abstract, max(1, len(abstract) - LONGEST_NOTICE)):
        abstract = abstract[: notice.start()].rstrip()
    return "" if len(abstract) < 100 and _PLACEHOLDER.fullmatch(abstract) else abstract


def joined(title: str | None, abstract: str) -> str:
    """Return both as one text, in which the title is a sentence."""
    if not (title and abstract):
        return title or abstract
    return f"{title}{'' if title[-1] in '.?!。' else '.'} {abstract}"


def _year(date: str) -> int | None:
    found = re.search(r"(?<!\d)(1[4-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)", date)
    return int(found[1]) if found else None


def _distinct(ids: list[str]) -> list[str]:
    """Give repeats a number, as two papers may well have the key Smith2020."""
    distinct, taken, repeats = [], set(ids), Counter[str]()
    for id_ in ids:
        repeats[id_] += 1
        while repeats[id_] > 1 and f"{id_}#{repeats[id_]}" in taken:
            repeats[id_] += 1
        distinct.append(f"{id_}#{repeats[id_]}" if repeats[id_] > 1 else id_)
    return distinct
