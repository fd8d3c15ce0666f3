"""A file's bytes, unzipped within a limit, and its text, in whichever encoding it has."""

import codecs
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

MAX_EXPANDED_BYTES = 2**30
BLOCK = 2**20
SAMPLE = 2**18
LONGEST_STREAMED_ROW = 2**26  # in characters
_GZIP = b"\x1f\x8b"

_MARKS = {  # UTF-32's begin like UTF-16's, so they come first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SURELY_UTF8 = re.compile(rb"[a-z]\xc3[\xa0-\xbf]|\xe2\x80[\x93-\x9d]")
# What other encodings look like when read as Windows-1252.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\W\d_][¡-¬¯-³µ¶¸¹¼-¿×÷ˆ˜‰†‡ƒ][^\W\d_]|[a-z][À-Þ][a-z]")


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
    def of(cls, content: Content, encoding: str | None) -> "Text":
        """Decode content that is held at once, and any other as it is read."""
        if content.data is not None:
            text = decode(content.data, content.path, encoding)
            return cls(content.path, lambda: [text])
        found = encoding or _detect(content)
        return cls(content.path, lambda: _decoded(content, found), LONGEST_STREAMED_ROW)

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
    # Measure first, so that a refusal takes little memory.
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


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Return the text, without a byte-order mark and with line ends made uniform."""
    content = Content(path, data)
    return "".join(_decoded(content, encoding or _detect(content)))


def iter_lines(text: str) -> Iterator[str]:
    """Yield the lines of decoded text, with their ends, without a copy of the whole."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _decoded(content: Content, encoding: str) -> Iterator[str]:
    "".encode(encoding)  # refuses a codec that is not for text
    codec = codecs.lookup(encoding).name
    if codec in ("utf-16", "utf-32") and not content.read(4).startswith(tuple(_MARKS)):
        codec += "-le"
    decoder = codecs.getincrementaldecoder(codec)()
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    line, has_begun = 1, False
    for block in chain(content.blocks(), [b""]):
        state = decoder.getstate()
        try:
            text = line_ends.decode(decoder.decode(block, not block), not block)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            sound = decoder.decode(block[: error.start - len(error.object)])
            line += line_ends.decode(sound, True).count("\n")
            raise ValueError(
                f"{content.path}, line {line}: the text is not valid {encoding}. Mend that line, "
                "save the file as UTF-8, or pass its true encoding=."
            ) from None
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise ValueError(
                f"{content.path}, line {line}: there is a NUL byte, so this is not a text file, "
                "or its encoding is unknown. Save it as UTF-8 text, or pass encoding=."
            )
        if text := text if has_begun else text.lstrip("\ufeff"):
            line, has_begun = line + text.count("\n"), True
            yield text


def _detect(content: Content) -> str:
    head = content.read(SAMPLE)
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if b"\0" in head:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > max(1, 4 * min(even, odd), len(head) // 20):
            return "utf-16-le" if odd > even else "utf-16-be"
        return "latin-1"  # not text; `decode` says so
    decoder, n_read = codecs.getincrementaldecoder("utf-8")(), 0
    for block in chain(content.blocks(), [b""]):
        n_read += len(block)
        try:
            decoder.decode(block, not block)
        except UnicodeDecodeError as error:
            return _detect_legacy(content, n_read - len(error.object) + error.start)
    return "utf-8"


def _detect_legacy(content: Content, first_odd_byte: int) -> str:
    path, start = content.path, max(0, first_odd_byte - SAMPLE // 2)
    start += content.read(first_odd_byte - start, start).rfind(b"\n") + 1
    sample = content.read(SAMPLE, start)
    as_utf8 = sample.decode("utf-8", "replace")
    n_sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - as_utf8.count("\ufffd")
    if n_sound >= as_utf8.count("\ufffd") or not _is_ascii_up_to(start, content):
        return "utf-8"  # with a damaged line, which `decode` reports

    as_western = sample.decode("cp1252", "replace")
    n_high = len(sample) - len(sample.decode("ascii", "ignore"))
    if "\ufffd" not in as_western and len(_NOT_WESTERN.findall(as_western)) * 30 <= n_high:
        # Detectors mistake it for its neighbours in all but long texts.
        blocks = pairwise(chain([b""], content.blocks()))
        is_utf8 = any(_SURELY_UTF8.search(before[-2:] + block) for before, block in blocks)
        return "utf-8" if is_utf8 else "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(sample[: sample.rfind(b"\n") + 1] or sample).best()
    if best is None:
        raise ValueError(f"The encoding of {path} is unclear. Pass encoding=, or save it as UTF-8.")
    warnings.warn(
        f"{path} is not UTF-8, and was read as {best.encoding}. If its text looks wrong, pass "
        "encoding=.",
        stacklevel=2,
    )
    return best.encoding


def _is_ascii_up_to(end: int, content: Content) -> bool:
    places = zip(range(0, end, BLOCK), content.blocks(), strict=False)
    return all(block[: end - start].isascii() for start, block in places)
