"""From named columns of raw cells to a corpus: names, types, and which one is the text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sktopic._files.sheet import is_blank, plain_name
from sktopic._tables import EDGE_COLUMNS
from sktopic.datasets._pieces import Columns
from sktopic.datasets._profile import Profile

if TYPE_CHECKING:
    import pandas as pd

TEXT_NAMES = frozenset(
    """abstract answer article body comment content description doc document feedback full_text
    message post response review sentence text tweet""".split()  # noqa: SIM905
)
TEXT_NAMES |= {f"{name}s" for name in TEXT_NAMES}
FEWEST_WORDS_IN_PROSE = 2.5  # on average: more than names and categories have
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1780-\u17ff]{1,5}|[^\W\d]\S*"
)


class Layout:
    """The table's columns, settled by a look at all pieces, so that every piece gets the same.

    Unless the file is `typed`, numbers are recognised among the strings.
    """

    def __init__(
        self,
        pieces: Iterable[Columns],
        path: Path,
        text_column: str | None,
        id_column: str | None,
        typed: bool,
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
        samples = [(profile.name, profile.sample) for profile in self._profiles.values()]
        chosen = {} if id_column is None else {_find_id_column(samples, path, id_column): "id"}
        # Ids such as titles are no candidates for the text.
        samples = [(name, [] if i in chosen else cells) for i, (name, cells) in enumerate(samples)]
        if (place := find_text_column(samples, path, text_column)) in chosen:
            raise ValueError(f"{path}: {id_column!r} is the text. Name another id_column.")
        self._names = _tidy_names([name for name, _ in samples], chosen | {place: "text"})
        self._headings = {
            name: heading.strip()
            for name, (heading, _) in zip(self._names, samples, strict=True)
            if heading.strip() not in ("", name)
        }

    def table(self, columns: Columns, first_row: int) -> "pd.DataFrame":
        """Build a piece's table, whose index counts the rows of the whole."""
        import pandas as pd

        table = {}
        for name, (place, profile) in zip(self._names, self._profiles.items(), strict=True):
            cells = _cells(columns, place)
            if name == "text":
                rows = enumerate(cells, start=first_row)
                texts = [_as_text(cell, self.path, profile.name, row) for row, cell in rows]
                table[name] = pd.Series(texts, dtype=object if list in profile.examples else None)
            else:
                table[name] = profile.series(cells, name in EDGE_COLUMNS)
        frame = pd.DataFrame(table)
        frame.index = pd.RangeIndex(first_row, first_row + len(frame))
        frame.attrs["headings"] = dict(self._headings)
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
    if wanted is None and not named:
        lengths = {i: n for i, (_, cells) in enumerate(columns) if (n := _mean_words(cells))}
        prose = [i for i, n in lengths.items() if n >= FEWEST_WORDS_IN_PROSE]
        likely = [i for i in lengths if plain_name(columns[i][0]) in TEXT_NAMES]
        if len(columns) == 1 and lengths:
            return 0
        if len(prose) == 1 and (not likely or prose[0] in likely):
            return prose[0]
        likely = [i for i in likely if i in prose or not prose]
        if len(likely) == 1 and lengths[likely[0]] == max(lengths.values()):
            return likely[0]
        problem = "has no column that is plainly the text"
    wordiest, _ = max(columns, key=lambda column: _mean_words(column[1]))
    error = TextColumnError(
        f"{path} {problem}. Its columns are {_shown(columns)}. Name one, as in "
        f"read_corpus(path, text_column={wordiest[:80]!r})."
    )
    error.problem, error.columns = f"{path} {problem}.", [name for name, _ in columns]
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
    return exact or [
        i for i, (name, _) in enumerate(columns) if plain_name(name) == plain_name(wanted)
    ]


def _not_just_one(places: list[int], name: str) -> str:
    return f"has {len(places) or 'no'} column{'s' * bool(places)} named {name!r}"


def _shown(columns: Columns) -> str:
    return ", ".join(repr(name[:80]) for name, _ in columns[:40]) + ", ..." * (len(columns) > 40)


def _mean_words(sample: list[str]) -> float:
    lengths = [len(_WORD.findall(cell)) for cell in sample if cell.strip()]
    return sum(lengths) / max(1, len(lengths))


def _tidy_names(originals: Sequence[str], chosen: dict[int, str]) -> list[str]:
    """Put names in lower case, without stray spaces; number those that would then clash."""
    names, taken, repeats = [], set(chosen.values()), Counter[str]()
    for place, original in enumerate(originals):
        base = name = " ".join(original.split()).lower() or f"column {place + 1}"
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
