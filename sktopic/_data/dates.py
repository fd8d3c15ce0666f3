"""Dates that are written as text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

LONGEST_DATE = 80
CELLS_TO_JUDGE_BY = 200
# In English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
_MONTH_NAMES = """
    january januar jänner janvier enero gennaio janeiro januari январь января
    february februar février febrero febbraio fevereiro februari февраль февраля
    march märz mrz mars marzo março maart mrt март марта
    april avril abril aprile апрель апреля
    may mai mayo maggio maio mei май мая
    june juni juin junio giugno junho июнь июня
    july juli juillet julio luglio julho июль июля
    august août agosto augustus август августа
    september septembre septiembre settembre setembro сентябрь сентября
    october oktober octobre octubre ottobre outubro октябрь октября
    november novembre noviembre novembro ноябрь ноября
    december dezember décembre diciembre dicembre dezembro декабрь декабря"""
_MONTHS = {
    spelling: month
    for month, line in enumerate(_MONTH_NAMES.strip().splitlines(), start=1)
    for name in line.split()
    for spelling in {name, name[:3], name[:4]} - {"jui"}
}
_TIME = re.compile(
    r"(?:t|(?<=\d{4}):|,? (?:at |um |à )?)(?P<hour>\d\d?)(?::(?P<minute>\d\d)|(?= ?[ap]m\b))"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[ap]|vor|nach)\.? ?m\b\.?)?(?: ?[a-z]{1,5}\b)?"
    r"(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?(?: [a-z]{3,4}$| \(.*\)$)?"
)
_FILLERS = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|den|г)\b|"
    r"^(?:\w+(?:tag|dag|di|dì|-feira)|mittwoch|dimanche|lunes|martes|miércoles|jueves|viernes"
    r"|s[aá]ba[dt]o|domingo|domenica)\b"  # the other languages' days of the week
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/年](\d\d?)月?|[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")


class Readings(NamedTuple):
    """A date read day first and month first. They differ only for dates like 01/02/2024."""

    day_first: datetime | None
    month_first: datetime | None


def read_date(cell: str) -> Readings | None:
    """Return the readings of a date, in UTC if it states an offset, or None if it is no date.

    pandas and dateutil would take "May" and "10-12" for dates, swap the day and the month from
    row to row, and read "GMT+1" as an hour behind.
    """
    if len(cell) > LONGEST_DATE:
        return None
    text, since_midnight = " ".join(cell.lower().split()), timedelta()
    if time := _TIME.search(text):
        hour, minute, second, hours, minutes = (
            int(time[part] or 0) for part in ("hour", "minute", "second", "hours", "minutes")
        )
        if hour > 24 or minute > 59 or second > 60:
            return None
        hour = hour % 12 + 12 * (time["half"] in ("p", "nach")) if time["half"] else hour
        offset = (60 * hours + minutes) * (-1 if time["sign"] == "-" else 1)
        since_midnight = timedelta(hours=hour, minutes=minute - offset, seconds=second)
        text = text[: time.start()] + text[time.end() :]

    def moment(year: str, month: str | int, day: str) -> datetime | None:
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as strptime has it
        with suppress(ValueError, OverflowError):
            if 1000 <= century + int(year) < 2200:
                return datetime(century + int(year), int(month), int(day)) + since_midnight
        return None

    if parts := _YEAR_LAST.fullmatch(text):
        first, mark, middle, year = parts.groups()
        if mark == "." and len(year) == 2 and len(text) < 8:  # a version, such as 1.2.10
            return None
        readings = Readings(moment(year, middle, first), moment(year, first, middle))
        if mark == "." and readings.day_first:  # with dots, the day comes first by custom
            readings = Readings(readings.day_first, readings.day_first)
        return readings if any(readings) else None
    date = moment(*fields) if (fields := _year_month_day(text)) else None
    return Readings(date, date) if date else None


def _year_month_day(text: str) -> tuple[str, str | int, str] | None:
    """Split a date whose spelling leaves no doubt about the order."""
    if parts := _YEAR_FIRST.fullmatch(text):
        return parts[1], parts[2] or parts[3], parts[4] or "1"
    if parts := re.fullmatch(r"(\d\d?)[-/](\d{4})", text):
        return parts[2], parts[1], "1"
    if (parts := re.fullmatch(r"(\w{3,4})[-’'](\d\d)", text)) and parts[1] in _MONTHS:
        return parts[2], _MONTHS[parts[1]], "1"  # as Excel shows a month
    tokens = re.findall(r"\d+|[^\s\d,./-]+", _FILLERS.sub(" ", text))
    months = [_MONTHS[token] for token in tokens if token in _MONTHS]
    numbers = [token for token in tokens if token.isdecimal()]
    if len(months) != 1 or len(numbers) != len(tokens) - 1:
        return None
    match list(map(len, numbers)):
        case [4]:
            return numbers[0], months[0], "1"
        case [4, 1 | 2]:
            return numbers[0], months[0], numbers[1]
        case [1 | 2, 2 | 4]:
            return numbers[1], months[0], numbers[0]
    return None


def are_dates(cells: Sequence[str]) -> bool:
    """Tell whether most of a column's distinct cells are dates."""
    cells = cells[:: len(cells) // CELLS_TO_JUDGE_BY + 1]
    seasons = map(_SEASON.fullmatch, cells)
    if len(cells) > 1 and all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in seasons):
        return False  # 2010-11, 2011-12
    return 2 * sum(read_date(cell) is not None for cell in cells) > len(cells)


def read_dates(
    cells: Sequence[str], name: str, day_first: bool | None = None
) -> tuple[list[datetime | None], bool | None]:
    """Parse a column, and return whether the day comes first (None if that never matters)."""
    by_order: dict[bool, list[datetime | None]] = {True: [], False: []}
    for cell in cells:
        if (readings := read_date(cell)) is None:
            raise ValueError(
                f"{name!r} must hold numbers or dates, but has {cell!r:.80}. Mend that cell or "
                "make it missing. If the values are categories, give the column the type "
                "'category'."
            )
        by_order[True].append(readings.day_first)
        by_order[False].append(readings.month_first)
    if by_order[True] == by_order[False]:
        return by_order[True], day_first
    odd = {order: cells[dates.index(None)] for order, dates in by_order.items() if None in dates}
    if day_first is not None:
        if day_first in odd:
            raise ValueError(
                f"{name!r} had the {'day' if day_first else 'month'} first in the documents, but "
                f"now has {odd[day_first]!r}. Write it in that order, or as in 2024-01-31."
            )
        return by_order[day_first], day_first
    if len(odd) == 2:
        raise ValueError(
            f"{name!r} has the day first in {odd[False]!r}, but the month first in {odd[True]!r}. "
            "Write all its dates in one way, such as 2024-01-31."
        )
    if not odd:
        example = next(c for c, a, b in zip(cells, *by_order.values(), strict=True) if a != b)
        raise ValueError(
            f"The day and the month cannot be told apart in {name!r}, which has dates such as "
            f"{example!r}. Write them as in 2024-01-31, or convert the column: pd.to_datetime("
            f"table[{name!r}], dayfirst=True), with dayfirst=False if the month comes first."
        )
    day_first = False in odd
    return by_order[day_first], day_first
