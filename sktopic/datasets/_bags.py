"""Bag-of-words files, LDA-C and UCI, written out as texts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sktopic._files.content import PASS_ENCODING, check_expansion, decode, iter_lines, read_bytes
from sktopic._utils.messages import warn

LDAC_START = re.compile(r"\s*(?:0\s+)*\d+[ \t]+\d+:\d+\s")
UCI_START = re.compile(r"\s*\d+ *\n\d+ *\n\d+ *\n\d+[ \t]+\d+[ \t]+\d+\s")
_LDAC_LINE = re.compile(r"\d{1,18}(?:\s+\d{1,18}:\d{1,18})*+", re.ASCII)
_NUMBERS = re.compile(r"\d{1,18}(?:\s+\d{1,18})*+", re.ASCII)
_MEND = "Mend that line; or, if this is no bag of words, pass format=."

Entry = tuple[int, int, int, int]  # line, document, word, count


def read_vocabulary(
    vocabulary: Path | Sequence[str] | None, path: Path, encoding: str | None, limit: int
) -> list[str]:
    """Return the words that were given, or those in the file that goes with `path`."""
    if vocabulary is None:
        name = path.name.removesuffix(".gz")
        stem = Path(name).stem
        guesses = [name.replace("docword", "vocab"), f"{stem}.vocab", f"{name}.vocab"]
        guesses += [f"{stem}.tokens", "vocab.txt", "vocabulary.txt"]
        beside = [path.with_name(g + end) for g in guesses if g != name for end in ("", ".gz")]
        if (vocabulary := next(filter(Path.is_file, beside), None)) is None:
            raise ValueError(
                f"{path} holds word numbers. Pass the file of its words as vocabulary=."
            )
    if isinstance(vocabulary, Path):
        text = decode(read_bytes(vocabulary, limit), vocabulary, encoding, PASS_ENCODING)
        vocabulary = text.rstrip().split("\n")
    if spaced := [word for word in vocabulary if len(word.split()) > 1]:
        warn(f"Spaces in words such as {spaced[0]!r} became underscores.")
    return ["_".join(word.split()) for word in vocabulary]


def read_ldac(text: str, words: list[str], path: Path, limit: int) -> list[str]:
    """Read lines of ``length word:count word:count ...``, with words numbered from 0."""
    lines = list(_lines(text))

    def entries() -> Iterator[Entry]:
        for document, (number, line) in enumerate(lines):
            if not _LDAC_LINE.fullmatch(line):
                raise ValueError(
                    f"{path}, line {number}: expected `length word:count ...`. {_MEND}"
                )
            length, *numbers = map(int, line.replace(":", " ").split())
            # Files differ on whether the length is of the entries or of the tokens.
            if length not in (len(numbers) // 2, sum(numbers[1::2])):
                raise ValueError(
                    f"{path}, line {number}: the length {length} does not fit the rest. {_MEND}"
                )
            for word, count in zip(numbers[::2], numbers[1::2], strict=True):
                yield number, document, word, count

    return _spell_out(entries(), len(lines), words, path, limit)


def read_uci(text: str, words: list[str], path: Path, limit: int) -> list[str]:
    """Read three sizes, then lines of ``document word count``, both numbered from 1."""
    lines = _lines(text)

    def numbers(number: int, line: str, n: int) -> list[int]:
        if not _NUMBERS.fullmatch(line) or len(fields := line.split()) != n:
            raise ValueError(f"{path}, line {number}: expected {n} whole number(s). {_MEND}")
        return list(map(int, fields))

    (n_documents,), (n_words,), (n_entries,) = (
        numbers(*next(lines, (i, "")), 1) for i in (1, 2, 3)
    )
    if n_words > len(words):
        raise ValueError(f"{path} has {n_words:,} words, but its vocabulary only {len(words):,}.")

    def entries() -> Iterator[Entry]:
        n_read = 0
        for number, line in lines:
            document, word, count = numbers(number, line, 3)
            n_read += 1
            yield number, document - 1, word - 1, count
        if n_read != n_entries:
            raise ValueError(
                f"{path} promises {n_entries:,} entries, but has {n_read:,}. Is it whole?"
            )

    return _spell_out(entries(), n_documents, words, path, limit)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, iter_lines(text)), start=1)
    return ((number, line) for number, line in lines if line)


def _spell_out(
    entries: Iterable[Entry], n_documents: int, words: list[str], path: Path, limit: int
) -> list[str]:
    size = 64 * n_documents
    check_expansion(path, size, limit)
    documents = [bytearray() for _ in range(n_documents)]
    spelt = [f"{word} ".encode() for word in words]
    for line, document, word, count in entries:
        if not (0 <= document < n_documents and 0 <= word < len(words) and words[word]):
            raise ValueError(
                f"{path}, line {line}: a number is out of range for {n_documents:,} documents "
                f"and {len(words):,} words. Check that the vocabulary belongs to this file."
            )
        size += count * len(spelt[word])
        check_expansion(path, size, limit)
        documents[document] += spelt[word] * count
    return [document[:-1].decode() for document in documents]
