"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` if the block ends without an error.

    A file that is replaced keeps its permissions, and a link keeps pointing to it.
    """
    if _is_stream(path):
        with Path(path).open("wb") as stream:
            yield stream
        return
    target, draft = _start_draft(path)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            draft.replace(target)
        except PermissionError as error:  # Windows will not replace a file that is open
            reason = "It cannot be replaced; if another program has it open, close it there"
            raise OSError(error.errno, reason, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what `atomic_write` would raise on opening `path`, and leave nothing behind."""
    if not _is_stream(path):
        _start_draft(path)[1].unlink()


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Tell whether this is a device or a pipe, which must be written to and never replaced."""
    return Path(path).is_char_device() or Path(path).is_fifo()


def _start_draft(path: str | os.PathLike[str]) -> tuple[Path, Path]:
    """Return the real target, and a new empty file beside it."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    try:
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise OSError(errno.EISDIR, "That is a folder; name a file in it")
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, "Its folder does not exist; make that first")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "The file is read-only; choose another name")
        draft = target.with_name(f".sktopic-{secrets.token_hex(8)}.tmp")
        draft.touch(exist_ok=False)  # unlike tempfile's files, it follows the user's umask
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    with suppress(OSError):  # there is no old file, or the file system has no permissions
        shutil.copymode(target, draft)
    return target, draft
