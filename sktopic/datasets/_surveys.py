"""The headers of several rows that survey tools export."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Self

from sktopic._files.cells import kind_of
from sktopic._files.headings import SURE_STYLES, style_of, words_of
from sktopic._files.sheet import is_blank, n_filled
from sktopic.datasets._first_row import HEADER, VALUE, evidence_by_cell

_IMPORT_ID = re.compile(r"""\s*"?\{\W{0,3}ImportId""")
_CODE = re.compile(r"[^\W\d][\w.#\[\]-]{0,40}")


class Heading(str):
    """A column's name, with the other `wordings` that the header has for it."""

    wordings: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, *wordings: str) -> Self:
        """Join the two."""
        heading = cls(name)
        heading.wordings = tuple(w for w in dict.fromkeys(wordings) if w and w != name)
        return heading


def wordings_of(name: str) -> tuple[str, ...]:
    """Return what else a column is called. LimeSurvey has code and wording in one: "Q2. Why?"."""
    both = re.fullmatch(r"([^\W\d][\w\[\]]{0,30}|\d{1,3})[.:)] +(.+)", name, re.S)
    return (*getattr(name, "wordings", ()), *(both.groups() if both else ()))


def is_import_row(cells: Sequence[Any]) -> bool:
    """Tell the last of Qualtrics' header rows, which has its internal ids."""
    return 2 * sum(bool(_IMPORT_ID.match(str(cell))) for cell in cells) > n_filled(cells)


def is_units_row(cells: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """Tell a row such as ",years,$", which has no id, and only words, all above numbers."""

    def kinds(place: int) -> set[str]:
        return {kind_of(row[place]) if place < len(row) else "blank" for row in below}

    units = [place for place, cell in enumerate(cells) if not is_blank(cell)]
    return (
        units[0] > 0
        and "blank" not in kinds(0)
        and "words" in map(kind_of, cells)
        and all(kind_of(cells[place]) in ("words", "missing") for place in units)
        and all(kinds(place) - {"blank", "missing"} in ({"number"}, {"date"}) for place in units)
    )


def stacked_header(rows: Sequence[list[Any]], surely: bool) -> list[Heading] | None:
    """Return the headings if the first two rows are one header; `surely` asks for a tool's mark."""
    if len(rows) < 2 or len(rows[1]) > len(rows[0]) or is_import_row(rows[1]):
        return None
    pairs = [
        ("" if is_blank(a) else str(a).strip(), "" if is_blank(b) else str(b).strip())
        for a, b in zip_longest(*rows[:2])
    ]
    if _has_parts(pairs, rows, surely):
        headings, question = [], ""
        for upper, part in pairs:
            question = upper[:1000] or question  # merged cells
            if not part or (upper and _says_response(part)):
                headings.append(Heading.of(upper, part))
            else:
                headings.append(Heading.of(f"{question} - {part}".removeprefix(" - "), part, upper))
        return headings
    if (rows[2:] and is_import_row(rows[2])) or _has_wordings(pairs, rows, surely):
        return [Heading.of(code or wording, wording) for code, wording in pairs]
    return None


def _says_response(cell: str) -> bool:
    starts = ("response", "open-ended", "réponse", "respuesta", "resposta", "rispost", "antwoord")
    is_named = cell.lower().startswith(starts) or "antwort" in cell.lower() or "твет" in cell
    return is_named and style_of(cell) == "heading"


def _has_parts(pairs: list[tuple[str, str]], rows: Sequence[list[Any]], surely: bool) -> bool:
    """Tell SurveyMonkey's layout: questions, and below them "Response" or each one's parts."""
    if any(upper and part.lower() == "open-ended response" for upper, part in pairs):
        return True
    # Every respondent has an id or a date, but the second row has none.
    upper, part = pairs[0]
    if part or not upper or any(is_blank(cells[0]) for cells in rows[2:]):
        return False
    if sum(bool(upper) for upper, _ in pairs) < 2:  # a title
        return False
    # A part may well come again below, as a ticked option does, so only whole questions count.
    ends = [upper for upper, _ in pairs[1:]] + ["end"]
    whole = [part for (upper, part), end in zip(pairs, ends, strict=True) if upper and end and part]
    if not all(map(_says_response, whole)):
        return False
    parts = [part for upper, part in pairs if part and not upper]
    is_label = (kind_of(part) == "words" and style_of(part) != "statement" for part in parts)
    return bool(whole) or (not surely and any(is_label))


def _has_wordings(pairs: list[tuple[str, str]], rows: Sequence[list[Any]], surely: bool) -> bool:
    """Tell Qualtrics' layout: codes, and below them the wording of each question."""
    pairs = [pair for pair in pairs if any(pair)]
    if rows[0] == rows[1] or not all(code for code, _ in pairs[1:]):
        return False
    if any(kind_of(wording) in ("number", "date", "address") for _, wording in pairs):
        return False
    n_same = sum("".join(words_of(code)) == "".join(words_of(other)) != "" for code, other in pairs)
    if n_same >= 2 or ("V1", "ResponseID") in pairs:
        return True
    is_code = [bool(_CODE.fullmatch(code)) for code, _ in pairs]
    styles = [style_of(wording) for _, wording in pairs]
    is_numbered = any(kind_of(code) == "code" for code, _ in pairs)
    if surely or 2 * sum(is_code) <= len(pairs) or not all(wording for _, wording in pairs):
        return False
    if len(pairs) == 1:
        return is_numbered and styles[0] in ("request", "prompt")
    # One question is not enough, or a first answer that asks back would be lost.
    if not n_same and sum(style in (*SURE_STYLES, "question") for style in styles) < 2:
        return False
    if not (n_same or is_numbered or {"request", "prompt", "question"} & set(styles)):
        return False  # a title such as "Exported,today", and the header
    cells = evidence_by_cell(rows[1], rows[2:])
    return min(cells) > VALUE and sum(cells) >= (HEADER if is_numbered or n_same else 2 * HEADER)
