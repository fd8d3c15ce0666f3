"""A file's bytes, unzipped within a limit, and its text, in whichever encoding it has."""

import codecs
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

MAX_EXPANDED_BYTES = 2**30
BLOCK = 2**22
SAMPLE = 2**18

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


def read_bytes(path: Path, max_expanded_bytes: int = MAX_EXPANDED_BYTES) -> bytes:
    """Return a file's content, unzipped if it is gzip, whatever its name."""
    data = path.read_bytes()  # only once, since it may be a pipe
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        # Measure first, so that a refusal takes little memory.
        with gzip.open(io.BytesIO(data)) as stream:
            size = 0
            while block := stream.read(BLOCK):
                size += len(block)
                check_expansion(path, size, max_expanded_bytes)
            stream.seek(0)
            return stream.read(size)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged or cut off ({error}). Get it again.") from None


def check_expansion(path: Path, size: int, limit: int) -> None:
    """Refuse a compressed file that grows past the limit."""
    if size > limit:
        raise ValueError(
            f"{path} expands to more than the limit of {limit:,} bytes. If you trust it and "
            "have the memory, raise max_expanded_bytes."
        )


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Return the text, without a byte-order mark and with line ends made uniform."""
    encoding = encoding or _detect(data, path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise ValueError(
            f"{path}, line {line}: the text is not valid {encoding}. Mend that line, or pass "
            "the file's true encoding=."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(
            f"{path}, line {line}: there is a NUL byte, so this is not a text file, or its "
            "encoding= must be named."
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def iter_lines(text: str) -> Iterator[str]:
    """Yield the lines of decoded text, with their ends, without a copy of the whole."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _detect(data: bytes, path: Path) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    if b"\0" in (head := data[:SAMPLE]):
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > max(1, 4 * min(even, odd), len(head) // 20):
            return "utf-16-le" if odd > even else "utf-16-be"
        return "latin-1"  # not text; `decode` says so
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as error:
        return _detect_legacy(data, error.start, path)
    return "utf-8"


def _detect_legacy(data: bytes, first_odd_byte: int, path: Path) -> str:
    start = max(data.rfind(b"\n", 0, first_odd_byte) + 1, first_odd_byte - SAMPLE // 2)
    sample = data[start : start + SAMPLE]
    as_utf8 = sample.decode("utf-8", "replace")
    n_sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - as_utf8.count("\ufffd")
    if n_sound >= as_utf8.count("\ufffd") or not data[:start].isascii():
        return "utf-8"  # with a damaged line, which `decode` reports

    as_western = sample.decode("cp1252", "replace")
    n_high = len(sample) - len(sample.decode("ascii", "ignore"))
    if "\ufffd" not in as_western and len(_NOT_WESTERN.findall(as_western)) * 30 <= n_high:
        # Detectors mistake it for its neighbours in all but long texts.
        return "utf-8" if _SURELY_UTF8.search(data) else "cp1252"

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
