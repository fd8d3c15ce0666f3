"""Reading a file's bytes, decompressed within a limit, and decoding them as text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

MAX_EXPANDED_BYTES = 2**30
BLOCK = 2**20
LONGEST_STREAMED_ROW = 2**26  # in characters
_GZIP = b"\x1f\x8b"

PASS_ENCODING = (
    ", or pass encoding= with the one it has, such as cp1252 (Western European), cp1250 (Central "
    "European), cp1251 (Cyrillic) or utf-16-le"
)
_NUL = "there is a NUL byte, so this is not a text file, or is UTF-16 without a byte-order mark"
# Invalid bytes decode to a character that valid text never has, so that their line can be found.
_INVALID, _MARK_INVALID = "\udcff", "sktopic.mark_invalid"
codecs.register_error(_MARK_INVALID, lambda error: (_INVALID, error.end))


class EncodingError(ValueError):
    """A file is not text in the assumed encoding. The arguments are the problem and the advice."""

    def __str__(self) -> str:
        return " ".join(self.args)


class ExpansionError(ValueError):
    """A file would take more memory than the user allows."""


@dataclass(frozen=True)
class Content:
    """A file's bytes, unzipped: held in `data`, or else read from the disk each time."""

    path: Path
    data: bytes | None = None

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Yield a binary stream."""
        if self.data is not None:
            yield io.BytesIO(self.data)
            return
        with self.path.open("rb") as file:
            if file.peek(2)[:2] != _GZIP:
                yield file
                return
            with _unzipped(file, self.path) as stream:
                yield stream

    def read(self, size: int, start: int = 0) -> bytes:
        """Return some bytes; a negative `start` counts from the end."""
        with self.open() as stream:
            stream.seek(start, io.SEEK_END if start < 0 else io.SEEK_SET)
            return stream.read(size)

    def blocks(self) -> Iterator[bytes]:
        """Yield all bytes, a block at a time."""
        with self.open() as stream:
            while block := stream.read(BLOCK):
                yield block

    def whole(self, limit: int) -> bytes:
        """Return all bytes."""
        return read_bytes(self.path, limit) if self.data is None else self.data


@dataclass(frozen=True)
class Text:
    """Decoded text, whose lines can be read again and again."""

    path: Path
    blocks: Callable[[], Iterable[str]]
    longest_row: int = 2**31 - 1

    @classmethod
    def of(cls, content: Content, encoding: str | None, other_cure: str = PASS_ENCODING) -> "Text":
        """Decode content in memory at once, and content on disk lazily."""
        if content.data is not None:
            text = decode(content.data, content.path, encoding, other_cure)
            return cls(content.path, lambda: [text])
        return cls(
            content.path, lambda: _decoded(content, encoding, other_cure), LONGEST_STREAMED_ROW
        )

    def head(self, size: int) -> str:
        """Return the first characters."""
        head = ""
        for block in self.blocks():
            if len(head := head + block[:size]) >= size:
                break
        return head[:size]

    def has(self, character: str) -> bool:
        """Tell whether a character occurs."""
        return any(character in block for block in self.blocks())

    def lines(self) -> Iterator[str]:
        """Yield the lines, with their ends."""
        unfinished: list[str] = []
        number = 1
        for block in self.blocks():
            for line in iter_lines(block):
                if line[-1] != "\n":
                    unfinished.append(line)
                    break
                yield "".join([*unfinished, line]) if unfinished else line
                unfinished, number = [], number + 1
            if sum(map(len, unfinished)) > self.longest_row:
                raise ValueError(
                    f"{self.path}, line {number}: it has more than {self.longest_row:,} "
                    "characters. Put each document on a line of its own."
                )
        if unfinished:
            yield "".join(unfinished)


def read_bytes(path: Path, max_expanded_bytes: int = MAX_EXPANDED_BYTES) -> bytes:
    """Return a file's content, unzipped if it is gzip, whatever its name."""
    data = path.read_bytes()  # only once, since it may be a pipe
    if not data.startswith(_GZIP):
        return data
    # Measure the size first, so that refusing a huge file takes little memory.
    with _unzipped(io.BytesIO(data), path) as stream:
        size = 0
        while block := stream.read(BLOCK):
            size += len(block)
            check_expansion(path, size, max_expanded_bytes)
        stream.seek(0)
        return stream.read(size)


@contextmanager
def _unzipped(file: Any, path: Path) -> Iterator[Any]:
    try:
        with gzip.open(file) as stream:
            yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged or cut off ({error}). Get it again.") from None


def check_expansion(path: Path, size: int, limit: int) -> None:
    """Refuse a compressed file that grows past the limit."""
    if size > limit:
        raise ExpansionError(
            f"{path} expands to more than the limit of {limit:,} bytes. If you trust it and "
            "have the memory, raise max_expanded_bytes."
        )


def decode(
    data: bytes,
    path: Path,
    encoding: str | None = None,
    other_cure: str = "",
    errors: str = _MARK_INVALID,
) -> str:
    """Return the text, without a byte-order mark and with line ends made uniform.

    An error tells the user to save the file as UTF-8, followed by the advice in `other_cure`.
    """
    return "".join(_decoded(Content(path, data), encoding, other_cure, errors))


def iter_lines(text: str) -> Iterator[str]:
    """Yield the lines of decoded text, with their ends, without a copy of the whole."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _decoded(
    content: Content, encoding: str | None, other_cure: str, errors: str = _MARK_INVALID
) -> Iterator[str]:
    decoder = _decoder(content, encoding or "utf-8", errors)
    line_ends = io.IncrementalNewlineDecoder(decoder, translate=True)
    line, has_begun = 1, False
    for block in chain(content.blocks(), [b""]):
        text = line_ends.decode(block, final=not block)
        if mark := next((mark for mark in ("\0", _INVALID) if mark in text), None):
            line += text.count("\n", 0, text.index(mark))
            name = decoder.encoding.name.upper() if hasattr(decoder, "encoding") else "UTF-32"
            cause = _NUL if mark == "\0" else f"the text is not valid {name}"
            kind = "CSV UTF-8" if ".csv" in content.path.name.lower() else "UTF-8"
            raise EncodingError(
                f"{content.path}, line {line}: {cause}.", f"Save it as {kind}{other_cure}."
            )
        if text := text if has_begun else text.lstrip("\ufeff"):
            line, has_begun = line + text.count("\n"), True
            yield text


def _decoder(content: Content, encoding: str, errors: str) -> Any:
    """Return a decoder that obeys a byte-order mark, and `encoding` where there is none."""
    import webencodings

    try:
        "".encode(encoding)  # refuses a codec that is not for text
    except (LookupError, ValueError):
        problem = f"There is no encoding named {encoding!r}."
        raise EncodingError(problem, "Use one of Python's names, such as 'cp1252'.") from None
    if content.read(4) in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):  # webencodings lacks UTF-32
        return codecs.getincrementaldecoder("utf-32")(errors)
    # Use Python's names: webencodings lacks "latin-1" and "cp850", and redefines "ascii".
    name = codecs.lookup(encoding).name
    codec = codecs.lookup(f"{name}-le" if name in ("utf-16", "utf-32") else name)
    return webencodings.IncrementalDecoder(webencodings.Encoding(name, codec), errors)
