"""The rows of totals at the foot of a table, or at its head."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from sktopic._files.cells import kind_of
from sktopic._files.delimited import Rows
from sktopic._files.sheet import ROWS_TO_LOOK_AT, Row, is_blank

Body = Callable[[], Iterator[list[Any]]]  # starts a pass over the rows that may be summed up
MOST_TOTALS_ROWS = 4
_LABEL = re.compile(
    r"(?:(?P<total>(?:grand |sub-?|overall )?total(?:s|e|t|es|en)?|totaal|totaux|sum|summe|somme"
    r"|suma|summa|gesamt(?:summe|ergebnis)?|insgesamt|ergebnis|razem|celkem|toplam|összesen"
    r"|yhteensä|итого|всего|(?:общий )?итог|合计|总计|合計|總計|総計|합계)"
    r"|average|avg|mean|count|durchschnitt|mittelwert|anzahl|moyenne|promedio|среднее|平均"
    r"|(?:overall|weighted) (?:average|mean)|durchschnitt\w+|gesamt\w+|средн(?:ий|яя))"
    r"(?: (?:général|general|geral|responses|respondents|answers|comments|rows|records|count)"
    r"|(?P<of>(?: [^\W\d]+){1,2}))?"  # "Average score", but also "Total rubbish"
    r"(?: \([^\W\d][\w ]{0,30}\))?"
    r"(?P<count>:? \(?(?:n ?= ?)?\d[\d,.]*(?: \w+)?\)?)? ?:?",
    re.I,
)
_MEASURE = re.compile(r"\b(?:scores?|ratings?|nps|age|bewertung|punktzahl|балл|оценка)\b", re.I)
_AMOUNT = re.compile(r"\d[\d.,]* \w+")  # with its unit
_NOTE = re.compile(
    r"\*|(?:source|notes?|quelle|exported|generated|applied filters)\b.{0,12}[:\d]", re.I
)


def without_totals(rows: Rows) -> Iterator[Row]:
    """Yield the rows, holding back the last few until it is known whether they sum up the rest."""
    held: list[Row] = []
    n_above, start = 0, int(_starts_with_totals(rows))
    for row in islice(rows(), start, None):
        held.append(row)
        if len(held) > MOST_TOTALS_ROWS:
            n_above += 1
            yield held.pop(0)
    for place in range(len(held)):
        foot = [held[place][1], *(cells for _, cells in held[place + 1 :] if not _is_note(cells))]
        if not (n_rows := n_above + place) or not all(map(_may_sum, foot)):
            continue
        above = partial(_cells, rows, start, start + n_rows)
        if all(_sums_up(cells, above) for cells in foot):
            del held[place:]
            break
    yield from held


def _cells(rows: Rows, start: int, stop: int | None) -> Iterator[list[Any]]:
    return (cells for _, cells in islice(rows(), start, stop))


def _starts_with_totals(rows: Rows) -> bool:
    _, first = next(rows(), (0, []))
    label = next(filter(None, map(_label, first)), None)
    is_total = label and label["total"] and _may_sum(first)
    return bool(is_total) and _has_statistic(first, partial(_cells, rows, 1, None), label)


def _label(cell: Any) -> re.Match[str] | None:
    return _LABEL.fullmatch(cell.strip(" *")) if isinstance(cell, str) else None


def _is_note(cells: list[Any]) -> bool:
    return all(map(is_blank, cells[1:])) and bool(_NOTE.match(str(cells[0])))


def _may_sum(cells: list[Any]) -> bool:
    """Tell a row of nothing but numbers, empty cells and labels such as "Total"."""
    others = [cell for cell in cells if kind_of(cell) not in ("blank", "missing", "number")]
    if not others or not _label(others[0]):
        return not others
    return all(_label(cell) or _AMOUNT.fullmatch(str(cell)) for cell in others)


def _sums_up(row: list[Any], above: Body) -> bool:
    """Tell totals from a last answer that happens to be "Total" or "Average", or is empty."""
    labels = [(place, label) for place, label in enumerate(map(_label, row)) if label]
    if not labels:
        return any(map(is_blank, row)) and _has_statistic(row, above, None)
    (place, label), head = labels[0], list(islice(above(), ROWS_TO_LOOK_AT))
    lengths, n_filled = Counter[int](), Counter[int]()
    for cells in head:
        lengths.update({i: len(c) for i, c in enumerate(cells) if kind_of(c) == "words"})
        n_filled.update(i for i, cell in enumerate(cells) if not is_blank(cell))
    if n_filled[place] and not lengths[place]:  # among ids or dates, it is no answer
        return True
    is_total = label["total"] and not label["of"]
    if is_total and ":" in (label["count"] or ""):
        return True
    if is_total and all(map(is_blank, row[:place])):
        is_outside_text = lengths[place] < max(lengths.values(), default=0)
        always_filled = [i for i, n in n_filled.items() if n == len(head)]
        if is_outside_text or any(i >= len(row) or is_blank(row[i]) for i in always_filled):
            return True
    return _has_statistic(row, above, label)


def _has_statistic(row: list[Any], above: Body, label: re.Match[str] | None) -> bool:
    """Try both ways to write a thousand, since "2.010" alone does not tell which a file has."""
    return any(_has_sum_or_mean(row, above, label, thousands) for thousands in ",.")


def _has_sum_or_mean(
    row: list[Any], above: Body, label: re.Match[str] | None, thousands: str
) -> bool:
    """Tell whether some number is the sum or the mean of its column, and no ordinary value."""
    numbers = (_number(cell, thousands) for cell in row)
    wanted = {i: number for i, number in enumerate(numbers) if number is not None}
    sums, highest, counts = dict.fromkeys(wanted, 0.0), dict.fromkeys(wanted, 0.0), Counter[int]()
    for cells in above() if wanted else ():
        for i in wanted:
            if i < len(cells) and (number := _number(cells[i], thousands)) is not None:
                sums[i], highest[i] = sums[i] + number, max(highest[i], number)
                counts[i] += 1
    for i, n in counts.items():
        is_next_id = wanted[i] == highest[i] + 1 and not any(map(_label, row[: i + 1]))
        is_sum = math.isclose(wanted[i], sums[i], abs_tol=0.01) and wanted[i] > highest[i]
        if is_sum and not is_next_id and (n > 3 or (label and not label["of"])):
            return True
        # Whoever answers "Average" may well give the mean score, but not one with a fraction.
        is_mean = math.isclose(wanted[i], sums[i] / n, abs_tol=0.05)
        if is_mean and label and (not wanted[i].is_integer() or _MEASURE.search(label[0])):
            return True
    return False


def _number(cell: Any, thousands: str) -> float | None:
    text = str(cell)[:40]
    if isinstance(cell, str):
        text = re.sub(rf"[\s$€£¥%'’]|[{thousands}](?=\d{{3}}\b)", "", text).replace(",", ".")
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    return None
