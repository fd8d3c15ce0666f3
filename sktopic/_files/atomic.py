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
    if is_stream(path):
        with naming(path), Path(path).open("wb") as stream:
            yield stream
        return
    target, draft = _start_draft(path)
    try:
        with naming(path, draft):
            with _open_draft(draft) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            try:
                draft.replace(target)
            except PermissionError as error:  # Windows will not replace a file that is open
                reason = "It cannot be replaced; if another program has it open, close it there"
                raise OSError(error.errno, reason) from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming(path: str | os.PathLike[str], draft: Path | None = None) -> Iterator[None]:
    """Put `path` into an OSError that names no file, or only the temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename not in (None, draft and os.fspath(draft)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what `atomic_write` would raise on opening `path`, and leave nothing behind."""
    if not is_stream(path):
        _start_draft(path)[1].unlink()


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Tell whether this is a device or a pipe, which must be written to and never replaced."""
    return Path(path).is_char_device() or Path(path).is_fifo()


@contextmanager
def _open_draft(draft: Path) -> Iterator[BinaryIO]:
    """Write to an unnamed file where possible, so that even a killed process leaves nothing."""
    try:
        flags = os.O_TMPFILE | os.O_RDWR  # type: ignore[attr-defined, unused-ignore]
        descriptor = os.open(draft.parent, flags, 0o600)
    except (AttributeError, OSError):
        descriptor = None
    if descriptor is None:
        with draft.open("wb") as file:
            yield file
        return
    with os.fdopen(descriptor, "w+b") as nameless:
        mode = draft.stat().st_mode & 0o7777
        with suppress(OSError):  # the file system has no permissions
            os.fchmod(descriptor, mode)
        draft.unlink()
        yield nameless
        try:  # os.link follows the symbolic link only if it is given a directory descriptor
            os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        except OSError:  # there is no /proc
            draft.touch(mode, exist_ok=False)
            nameless.seek(0)
            with draft.open("wb") as file:
                shutil.copyfileobj(nameless, file)
                file.flush()
                os.fsync(file.fileno())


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
