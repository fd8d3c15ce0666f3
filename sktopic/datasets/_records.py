"""Files that carry their own types: JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from sktopic._files.content import Content, Text
from sktopic._files.sheet import plain_name
from sktopic._files.structured import without_repeats
from sktopic._utils.extras import import_extra
from sktopic._utils.messages import warn
from sktopic.datasets._pieces import Columns, Cutter, Pieces

PARQUET_BATCH = 256  # rows, between checks of the size
MOST_DEPTH = 100  # of lists and objects; whatever prints or compares a cell recurses through them
_NO_RECORD = 'this is neither an object nor a string. Write each document as {"text": "..."}.'
_TOO_DEEP = f"a cell is nested more than {MOST_DEPTH} levels deep. Flatten it, or remove it."
ASSIGNMENT = re.compile(r'\s*(?:(?:var|let|const) )?[\w$.]+ ?= ?(?=\[\s*(?:\{\s*"|\]\s*$)|\{\s*")')
"""What makes a script of JSON, as in Twitter's archive."""
# An escaped backslash, an escaped pair of surrogates, or else half of such a pair.
_ESCAPES = re.compile(
    r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"
)


def read_json(text: Text, cutter: Cutter, names: Collection[str], by_line: bool) -> Pieces:
    """Read JSON Lines, or one JSON value: `by_line` is what the file's name says."""
    head = text.head(2**20).lstrip()
    if ASSIGNMENT.match(head):
        variable, _, value = cutter.whole(text).rstrip().removesuffix(";").partition("=")
        content = _parse(value, text.path, variable.count("\n"))
    elif (by_line and not re.match(r"\[\s*\{", head)) or _has_several_values(head):
        return lambda: _read_lines(text, cutter)
    else:
        try:
            content = _parse(cutter.whole(text), text.path, 0)
        except ValueError as error:
            if "Extra data" not in str(error):
                raise
            return lambda: _read_lines(text, cutter)
    return cutter.held(_from_value(content, cutter, names))


def _has_several_values(head: str) -> bool:
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(head)
    except (RecursionError, ValueError):
        return False
    return bool(head[end:].strip())


def _from_value(content: Any, cutter: Cutter, names: Collection[str]) -> Columns:
    """Read a list of records or strings, an object that holds one, or pandas' layouts."""
    if not isinstance(content, dict):
        return _from_records(content if isinstance(content, list) else [content], cutter)

    if "kind" in content:  # a listing of Reddit's
        content = _unwrapped(content)
    values = list(content.values())
    if {"columns", "data"} <= content.keys() <= {"columns", "data", "index"}:
        names, rows = content["columns"], content["data"]
        if isinstance(names, list) and _all(rows, list) and all(len(r) == len(names) for r in rows):
            return [(str(name), [row[i] for row in rows]) for i, name in enumerate(names)]
    are_columns = _all(values, list) and len(set(map(len, values))) == 1
    if are_columns and not any(_all(value, dict) for value in values):
        return list(content.items())
    has_text = any(key.strip().lower() == "text" for key in content)
    lists = [key for key, v in content.items() if v and (_all(v, dict) or _all(v, str))]
    if lists and not (has_text and not any(plain_name(key) == "text" for key in lists)):
        return _from_holder(content, lists, cutter, names)
    if _all(values, dict) and values:
        if has_text or all(key.isdigit() for inner in values for key in inner):  # by column
            keys = dict.fromkeys(key for inner in values for key in inner)
            cutter.check(8 * len(keys) * len(values))
            return [(name, [inner.get(key) for key in keys]) for name, inner in content.items()]
        return _from_records([{"id": key} | inner for key, inner in content.items()], cutter)
    if _all(values, str) and not has_text:
        return [("id", list(content)), ("text", values)]
    return _from_records([content], cutter)


def _read_lines(text: Text, cutter: Cutter) -> Iterator[Columns]:
    """Read one record, or one string, from each line."""

    def record(number: int, line: str) -> Any:
        found = _parse(line.removesuffix("\n"), text.path, number - 1)
        if not isinstance(found, dict | str):
            raise ValueError(f"{text.path}, line {number}: {_NO_RECORD}")
        return found

    lines = (item for item in enumerate(text.lines(), start=1) if not item[1].isspace())
    known: list[str] = []
    for piece in cutter.cut(lines, lambda item: len(item[1])):
        piece.reverse()  # so that each line is dropped once it is parsed
        records = [record(*piece.pop()) for _ in range(len(piece))]
        columns = _from_records(records, cutter, known)
        known = [name for name, _ in columns]
        yield columns


def read_parquet(content: Content, cutter: Cutter) -> Iterator[Columns]:
    """Read a Parquet file, a few rows at a time so that the limit holds."""
    arrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))

    def columns(table: Any) -> Columns:
        return [
            (name, cells.to_pandas() if arrow.types.is_temporal(cells.type) else cells.to_pylist())
            for name, cells in zip(table.column_names, table.columns, strict=True)
        ]

    try:
        with content.open() as stream:
            file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            facts = file.metadata
            size = cutter.size or facts.num_rows
            stated = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
            n_cells = min(size, facts.num_rows) * facts.num_columns
            cutter.check(max(0 if cutter.size else stated, 8 * n_cells))
            batches, n_rows, n_bytes = [], 0, 0
            for batch in file.iter_batches(max(1, min(size, PARQUET_BATCH))):
                cutter.check(n_bytes := n_bytes + batch.nbytes)
                batches.append(batch)
                if (n_rows := n_rows + len(batch)) >= size:
                    table = arrow.Table.from_batches(batches)
                    yield columns(table[:size])
                    batches, n_rows, n_bytes = table[size:].to_batches(), n_rows - size, 0
            if n_rows:
                yield columns(arrow.Table.from_batches(batches))
    except (arrow.ArrowException, OSError) as error:
        problem = f"{content.path} is not a sound Parquet file ({error}). Get it again."
        raise ValueError(problem) from None


def _from_holder(
    content: dict[str, Any], lists: list[str], cutter: Cutter, names: Collection[str]
) -> Columns:
    """Read the one list of an object that can be the documents, and name what else it has."""
    named = [key for key in lists if plain_name(key) in names]
    of_records = [key for key in lists if _all(content[key], dict)]
    if len(chosen := named or of_records or lists) > 1:
        raise ValueError(f"{cutter.path} has several lists: {chosen}. Save each by itself.")
    key = chosen[0]
    if others := [k for k in content if k != key and (k in lists or plain_name(k) in names)]:
        warn(f"{cutter.path}: the list {key!r} was read, and not {others}.")
    return _from_records(content[key], cutter) if key in of_records else [(key, content[key])]


def _unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record in {"tweet": {...}}, or in {"kind": "t1", "data": {...}}."""
    if len(record) == 1 or record.keys() == {"kind", "data"}:
        key = "data" if "data" in record else next(iter(record))
        if isinstance(record[key], dict) and plain_name(key) != "text":
            return record[key]
    return record


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _parse(text: str, path: Path, lines_before: int) -> Any:
    # A post that was cut off inside an emoji ends in half a character, which no table can hold.
    if "\\ud" in text or "\\uD" in text:
        text = _ESCAPES.sub(lambda escape: escape[1] or "\ufffd", text)
    try:
        value = json.loads(text, strict=False, object_pairs_hook=without_repeats)
        if text.count("[") + text.count("{") > MOST_DEPTH and _is_too_deep(value):
            raise RecursionError
        return value
    except json.JSONDecodeError as error:
        where, problem = f"{path}, line {lines_before + error.lineno}", error.msg
    except RecursionError:
        raise ValueError(f"{path}, from line {lines_before + 1}: {_TOO_DEEP}") from None
    except ValueError as error:
        where, problem = f"{path}, from line {lines_before + 1}", str(error)
    raise ValueError(f"{where}: this is not valid JSON ({problem}). Mend it, or remove it.")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_DEPTH + 1):
        holders = (item for item in level if isinstance(item, dict | list))
        level = [item for h in holders for item in (h.values() if isinstance(h, dict) else h)]
    return bool(level)


def _from_records(records: list[Any], cutter: Cutter, known: Sequence[str] = ()) -> Columns:
    """Return the columns that earlier pieces had, and then any new ones."""
    cutter.check(8 * len(records) * len(known))
    columns: dict[str, list[Any]] = {name: [None] * len(records) for name in known}
    spellings = {name.strip().lower(): name for name in reversed(known)}
    for row, record in enumerate(records):
        is_tokens = _all(record, str) and all(token.count(" ") < 2 for token in record)
        if record is None or isinstance(record, str) or is_tokens:
            record = {"text": record}
        if not isinstance(record, dict):
            raise ValueError(f"{cutter.path}, record {row + 1}: {_NO_RECORD}")
        for key, value in _unwrapped(record).items():
            # "Text" in one record is "text" in another, unless a record has both.
            name = spellings.setdefault(key.strip().lower(), key)
            name = key if name in record else name
            if name not in columns:
                cutter.check(8 * len(records) * (len(columns) + 1))
                columns[name] = [None] * len(records)
            columns[name][row] = value
    return list(columns.items())
