"""Files that carry their own types: JSON, JSON Lines and Parquet."""

import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sktopic._extras import import_extra
from sktopic._files.content import check_expansion
from sktopic._files.sheet import plain_name
from sktopic.datasets._columns import Columns

PARQUET_BATCH = 256  # rows, between checks of the size


def read_json(text: str, path: Path, names: Collection[str], limit: int) -> Columns:
    """Read a list of records or strings, an object that holds one, or pandas' layouts."""
    try:
        content = _parse(text, path, 0)
    except ValueError as error:
        if "Extra data" not in str(error):
            raise
        return read_json_lines(text, path, limit)
    if not isinstance(content, dict):
        return _from_records(content if isinstance(content, list) else [content], path, limit)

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
        return _from_holder(content, lists, path, names, limit)
    if _all(values, dict) and values:
        if has_text or all(key.isdigit() for inner in values for key in inner):  # by column
            keys = dict.fromkeys(key for inner in values for key in inner)
            check_expansion(path, 8 * len(keys) * len(values), limit)
            return [(name, [inner.get(key) for key in keys]) for name, inner in content.items()]
        return _from_records([{"id": key} | inner for key, inner in content.items()], path, limit)
    if _all(values, str) and not has_text:
        return [("id", list(content)), ("text", values)]
    return _from_records([content], path, limit)


def read_json_lines(text: str, path: Path, limit: int) -> Columns:
    """Read one record, or one string, from each line."""
    if re.match(r"\s*\[\s*\{", text):  # one array, in spite of the file's name
        return _from_records(_parse(text, path, 0), path, limit)
    lines = enumerate(text.split("\n"))
    records = {i + 1: _parse(line, path, i) for i, line in lines if line.strip()}
    for line, record in records.items():
        if not isinstance(record, dict | str):
            raise ValueError(f"{path}, line {line}: this is neither an object nor a string.")
    return _from_records(list(records.values()), path, limit)


def read_parquet(data: bytes, path: Path, limit: int) -> Columns:
    """Read a Parquet file, a few rows at a time so that the limit holds."""
    arrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        facts = file.metadata
        stated = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
        check_expansion(path, max(stated, 8 * facts.num_rows * facts.num_columns), limit)
        batches, size = [], 0
        for batch in file.iter_batches(PARQUET_BATCH):
            size += batch.nbytes
            check_expansion(path, size, limit)
            batches.append(batch)
        table = arrow.Table.from_batches(batches, file.schema_arrow)
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"{path} is not a sound Parquet file ({error}). Get it again.") from None
    return [
        (name, column.to_pandas() if arrow.types.is_temporal(column.type) else column.to_pylist())
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def _from_holder(
    content: dict[str, Any], lists: list[str], path: Path, names: Collection[str], limit: int
) -> Columns:
    """Read the one list of an object that can be the documents, and name what else it has."""
    named = [key for key in lists if plain_name(key) in names]
    of_records = [key for key in lists if _all(content[key], dict)]
    if len(chosen := named or of_records or lists) > 1:
        raise ValueError(f"{path} has several lists: {chosen}. Save each by itself.")
    key = chosen[0]
    if others := [k for k in content if k != key and (k in lists or plain_name(k) in names)]:
        warnings.warn(f"{path}: the list {key!r} was read, and not {others}.", stacklevel=4)
    return _from_records(content[key], path, limit) if key in of_records else [(key, content[key])]


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _parse(text: str, path: Path, lines_before: int) -> Any:
    try:
        return json.loads(text, strict=False, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        where, problem = f"{path}, line {lines_before + error.lineno}", error.msg
    except (RecursionError, ValueError) as error:
        where, problem = f"{path}, from line {lines_before + 1}", str(error)
    raise ValueError(f"{where}: this is not valid JSON ({problem}). Mend it, or remove it.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"an object has the key {key!r} twice, so one value would be lost")
    return record


def _from_records(records: list[Any], path: Path, limit: int) -> Columns:
    columns: dict[str, list[Any]] = {}
    spellings: dict[str, str] = {}
    for row, record in enumerate(records):
        is_tokens = _all(record, str) and all(token.count(" ") < 2 for token in record)
        if record is None or isinstance(record, str) or is_tokens:
            record = {"text": record}
        if not isinstance(record, dict):
            raise ValueError(f"{path}, record {row + 1}: this is neither an object nor a string.")
        for key, value in record.items():
            # "Text" in one record is "text" in another, unless a record has both.
            name = spellings.setdefault(key.strip().lower(), key)
            name = key if name in record else name
            if name not in columns:
                check_expansion(path, 8 * len(records) * (len(columns) + 1), limit)
                columns[name] = [None] * len(records)
            columns[name][row] = value
    return list(columns.items())
