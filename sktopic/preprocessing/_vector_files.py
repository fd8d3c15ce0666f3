"""Reading chosen words from word2vec, fastText and GloVe files, without loading the rest."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from sktopic._utils.types import Floats

LONGEST_LINE = 2**21
MOST_DIMENSIONS = 2**16
BLOCK = 2**20


class _Damaged(Exception):
    """The message says what is wrong with the file."""


def read_vectors(path: Path, wanted: Collection[str]) -> dict[str, Floats]:
    """Return the vectors of the wanted words. If a word occurs twice, its first vector wins."""
    words = {word.encode("utf-8", "surrogatepass"): word for word in wanted}
    vectors: dict[str, Floats] = {}
    with path.open("rb") as probe:
        compressed = probe.read(2) == b"\x1f\x8b"
    try:
        with gzip.open(path) if compressed else path.open("rb") as file:
            for word, parse in _records(file):
                if word in words and words[word] not in vectors:
                    vectors[words[word]] = parse()
    except (_Damaged, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(
            f"{path} is not a sound word2vec or GloVe file: {error}. For gensim's own format, "
            "load it with gensim and pass the KeyedVectors."
        ) from None
    return vectors


Record = tuple[bytes, Callable[[], Floats]]


def _records(file: Any) -> Iterator[Record]:
    if file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise _Damaged("it is in UTF-16, and must be saved as UTF-8")
    lines = _lines(file)
    number, first = next(lines, (0, b""))
    fields = first.removeprefix(codecs.BOM_UTF8).split()
    if len(fields) < 2:
        raise _Damaged("it starts with neither a header nor a word and its numbers")
    if len(fields) > 2 or not all(field.isdigit() and len(field) < 19 for field in fields):
        # Without a header, the width is the count of numbers that end the first line.
        width = len(list(takewhile(_is_number, reversed(fields[1:]))))
        if width == 0:
            raise _Damaged(f"line {number} does not end in numbers")
        yield from _text_records(chain([(number, b" ".join(fields))], lines), width)
        return

    n_words, width = map(int, fields)
    if not 1 <= width <= MOST_DIMENSIONS:
        raise _Damaged(f"its header gives {width:,} dimensions, not 1 to {MOST_DIMENSIONS:,}")
    position = file.tell()
    is_text = _is_text_record(next(lines, (0, b""))[1], width)
    file.seek(position)
    records = (
        _text_records(_lines(file, number), width) if is_text else _binary_records(file, width)
    )
    n_read = 0
    for record in records:
        n_read += 1
        yield record
    if n_read != n_words:
        raise _Damaged(f"its header promises {n_words:,} words, but it has {n_read:,}")


def _lines(file: Any, number: int = 0) -> Iterator[tuple[int, bytes]]:
    for line in iter(partial(file.readline, LONGEST_LINE), b""):
        number += 1
        if not line.isspace():
            yield number, line


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_text_record(line: bytes, width: int) -> bool:
    """Tell a text record, even of the wrong width, from binary data, which hardly ever parses."""
    fields = line.split()[1:][-width:]
    return len(fields) >= min(width, 2) and all(map(_is_number, fields))


def _text_records(lines: Iterator[tuple[int, bytes]], width: int) -> Iterator[Record]:
    for number, line in lines:
        if len(line) == LONGEST_LINE:
            raise _Damaged(f"line {number} is longer than {LONGEST_LINE:,} bytes")
        # A word may hold spaces, so it is whatever comes before the numbers.
        word, *fields = line.strip().rsplit(None, width)
        if len(fields) != width:
            raise _Damaged(f"line {number} has {len(fields)} numbers, not {width}")
        if len(parts := word.split()) > 1 and b"." in parts[-1] and _is_number(parts[-1]):
            raise _Damaged(f"line {number} has more than {width} numbers")
        yield word, partial(_parse, number, fields, width)


def _parse(number: int, fields: list[bytes], width: int) -> Floats:
    try:
        return np.array([float(field) for field in fields])
    except ValueError:
        raise _Damaged(f"line {number} is not a word and {width} numbers") from None


def _binary_records(file: Any, width: int) -> Iterator[Record]:
    buffer, start = b"", 0
    while True:
        space = buffer.find(b" ", start)
        end = space + 1 + 4 * width
        if space >= 0 and end <= len(buffer):
            numbers = buffer[space + 1 : end]
            yield buffer[start:space].lstrip(b"\n"), partial(_unpack, numbers)
            start = end
        elif len(buffer) - start < LONGEST_LINE and (more := file.read(BLOCK)):
            buffer, start = buffer[start:] + more, 0
        elif buffer[start:].strip():
            raise _Damaged("it ends in the middle of a vector")
        else:
            return


def _unpack(numbers: bytes) -> Floats:
    return np.frombuffer(numbers, dtype="<f4").astype(np.float64)
