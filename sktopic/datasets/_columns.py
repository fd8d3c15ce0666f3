"""From named columns of raw cells to a corpus: names, types, and which one is the text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sktopic._data.columns import EDGE_COLUMNS
from sktopic._data.reading_options import KEY, digests
from sktopic._files.sheet import is_blank, plain_name
from sktopic.datasets._pieces import Columns
from sktopic.datasets._profile import Profile, without_errors
from sktopic.datasets._surveys import wordings_of
from sktopic.datasets._text_column import choose_text
from sktopic.datasets._titled import find_titled


class TableSchema:
    """The table's columns, settled by a look at all pieces, so that every piece gets the same.

    Unless the file is `typed`, numbers are recognised among the strings. `reading` holds the
    options that a model may remember.
    """

    def __init__(
        self,
        path: Path,
        text_column: str | None,
        id_column: str | None,
        typed: bool,
        reading: dict[str, Any],
        pieces: Iterable[Columns],
    ) -> None:
        profiles: list[Profile] = []
        self.path, self.n_rows = path, 0
        for columns in filter(None, pieces):
            profiles += [Profile(name, typed) for name, _ in columns[len(profiles) :]]
            for place, profile in enumerate(profiles):
                profile.add(_cells(columns, place), self.n_rows)
            self.n_rows += len(columns[0][1])
        self._profiles = {
            place: profile
            for place, profile in enumerate(profiles)
            if typed or profile.is_filled or not is_blank(profile.name)
        }
        if not self.n_rows or not self._profiles:
            raise ValueError(f"{path} holds no documents.")
        samples = [
            (f"column {place}" if is_blank(profile.name) else profile.name, profile.sample)
            for place, profile in enumerate(self._profiles.values(), start=1)
        ]
        chosen = {} if id_column is None else {_find_id_column(samples, path, id_column): "id"}
        # Ids such as titles are no candidates for the text.
        samples = [(name, [] if i in chosen else cells) for i, (name, cells) in enumerate(samples)]
        if titled := find_titled(samples, text_column):
            types = [profile.examples.keys() for profile in self._profiles.values()]
            if any(types[i] & {list, dict, bytes} for i in (titled.title, *titled.bodies)):
                titled = None
        self._titled = titled
        place = titled.bodies[0] if titled else find_text_column(samples, path, text_column)
        if place in chosen:
            raise ValueError(f"{path}: {id_column!r} is the text. Name another id_column.")
        self._names = _tidy_names([name for name, _ in samples], chosen | {place: "text"})
        in_file = dict(zip(self._names, (heading.strip() for heading, _ in samples), strict=True))
        if titled:
            in_file["text"] = titled.heading
        changed = {name: heading for name, heading in in_file.items() if heading != name}
        columns_read = {"heading": in_file.pop("text"), "passed_over": digests(in_file.values())}
        self.attrs: dict[str, Any] = {"headings": changed, KEY: reading | columns_read}

    def table(self, columns: Columns, first_row: int) -> pd.DataFrame:
        """Build a piece's table, whose index counts the rows of the whole."""

        def texts_of(place: int) -> list[Any]:
            profile, cells = self._profiles[place], _cells(columns, place)
            rows = enumerate(cells if profile.typed else without_errors(cells), start=first_row)
            return [_as_text(cell, self.path, profile.name, row) for row, cell in rows]

        table = {}
        for name, (place, profile) in zip(self._names, self._profiles.items(), strict=True):
            if name != "text":
                table[name] = profile.series(_cells(columns, place), name in EDGE_COLUMNS)
                continue
            if titled := self._titled:
                places = list(self._profiles)
                parts = (texts_of(places[i]) for i in (titled.title, *titled.bodies))
                texts = list(map(titled.text, *parts))
            else:
                texts = texts_of(place)
            table[name] = pd.Series(texts, dtype=object if list in profile.examples else None)
        frame = pd.DataFrame(table)
        frame.index = pd.RangeIndex(first_row, first_row + len(frame))
        frame.attrs = self.attrs
        return frame


def _cells(columns: Columns, place: int) -> Any:
    return columns[place][1] if place < len(columns) else [None] * len(columns[0][1])


class TextColumnError(ValueError):
    """The user must choose the text among a file's columns."""

    problem: str
    columns: list[str]


def find_text_column(columns: Columns, path: Path, wanted: str | None) -> int:
    """Return the place of the column that was named, or that is plainly the text."""
    if len(named := _places_of(wanted or "text", columns, wanted is not None)) == 1:
        return named[0]
    problem = _not_just_one(named, wanted or "text")
    place, likeliest = choose_text(columns)
    if wanted is None and not named:
        if place is not None:
            return place
        problem = "has no column that is plainly the text"
    likeliest = named or likeliest
    rivals = [columns[i] for i in sorted(likeliest)]
    could_be = f" It could be {_shown(rivals)}." if 1 < len(rivals) < len(columns) else ""
    example = columns[likeliest[0] if likeliest else 0][0]
    error = TextColumnError(
        f"{path} {problem}.{could_be} Its columns are {_shown(columns)}. Name one, as in "
        f"read_corpus(path, text_column={example[:300]!r})."
    )
    error.problem, error.columns = f"{path} {problem}.", [str(name) for name, _ in columns]
    raise error


def _find_id_column(columns: Columns, path: Path, wanted: str) -> int:
    if len(named := _places_of(wanted, columns, prefer_exact=True)) != 1:
        raise ValueError(
            f"{path} {_not_just_one(named, wanted)}. Its columns are {_shown(columns)}. Name one "
            "as id_column."
        )
    return named[0]


def _places_of(wanted: str, columns: Columns, prefer_exact: bool) -> list[int]:
    exact = [i for i, (name, _) in enumerate(columns) if prefer_exact and name == wanted]
    plain = plain_name(wanted)
    alike = [i for i, (name, _) in enumerate(columns) if plain_name(name) == plain]
    if exact or alike or not prefer_exact:
        return exact or alike
    return [i for i, (name, _) in enumerate(columns) if plain in map(plain_name, wordings_of(name))]


def _not_just_one(places: list[int], name: str) -> str:
    return f"has {len(places) or 'no'} column{'s' * bool(places)} named {name!r}"


def _shown(columns: Columns) -> str:
    shown = [
        repr(name[:80]) + "".join(f" ({text[:80]})" for text in getattr(name, "wordings", ())[:1])
        for name, _ in columns[:40]
    ]
    return ", ".join(shown) + ", ..." * (len(columns) > 40)


def _tidy_names(originals: Sequence[str], chosen: dict[int, str]) -> list[str]:
    """Put names in lower case, without stray spaces; number those that would then clash."""
    names, taken, repeats = [], set(chosen.values()), Counter[str]()
    for place, original in enumerate(originals):
        base = name = " ".join(original.split()).lower()
        if plain_name(base) in EDGE_COLUMNS:
            base = name = plain_name(base)
        while place not in chosen and name in taken:
            repeats[base] += 1
            name = f"{base}.{repeats[base]}"
        names.append(chosen.get(place, name))
        taken.add(names[-1])
    return names


def _as_text(cell: Any, path: Path, column: str, row: int) -> str | list[str]:
    if isinstance(cell, str):
        return cell
    if cell is None or str(cell) in ("nan", "<NA>", "NaT"):
        return ""
    tokens = cell.tolist() if getattr(cell, "ndim", 0) else cell
    if isinstance(tokens, list) and all(isinstance(token, str) for token in tokens):
        return tokens
    if isinstance(tokens, list | dict | bytes):
        raise ValueError(
            f"{path}, record {row + 1}: {column!r} holds a {type(tokens).__name__}, not text. "
            "Name another text_column."
        )
    return str(cell)
