"""The file itself: a zip archive of a manifest, one JSON document and some arrays."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from sktopic._utils.memory import require_memory
from sktopic._version import __version__

FORMAT, MANIFEST, MODEL = "sktopic-model", "manifest.json", "model.json"
NOT_A_MODEL = "is not a saved model, as sktopic.save and `sktopic fit` write them."
ARRAY_KINDS = "biufUMm"  # none of them holds a pointer

MOST_ARRAYS = 10_000
MOST_DEPTH = 40
MOST_JSON_BYTES = 2**29
MOST_INDEX_BYTES = 2**22  # of the manifest, and of the zip's own list of members
MOST_EXPANSION = 20  # `save` does not compress, but a tool that repacks the file may
MEMORY_PER_JSON_BYTE = 20
CHUNK = 2**20

Arrays = Mapping[str, NDArray[Any]]


class RefusedFileError(Exception):
    """Why a file is not read, as the rest of a sentence that starts with its name."""


class UnknownNameError(RefusedFileError):
    """A new class or parameter does not raise the format's version, so it is met only here."""

    def __init__(self, finding: str) -> None:
        super().__init__(
            f"{finding}, which this release does not know. If it comes from a newer sktopic, "
            "upgrade to that."
        )


def write_archive(file: BinaryIO, version: int, tree: Any, arrays: Arrays) -> None:
    """Write the members. They carry no date, so one topic model always gives the same bytes."""
    document = json.dumps(tree, allow_nan=False, separators=(",", ":")).encode("ascii")
    if len(arrays) > MOST_ARRAYS or len(document) > MOST_JSON_BYTES:
        raise ValueError(
            f"This model has {len(arrays):,} arrays and {len(document):,} bytes of JSON; a file "
            f"holds at most {MOST_ARRAYS:,} and {MOST_JSON_BYTES:,}. Set large parameters that "
            "only `fit` needs to None."
        )
    with zipfile.ZipFile(file, "w") as archive:
        digests = {MODEL: _write_member(archive, MODEL, lambda member: member.write(document))}
        for name, array in arrays.items():
            write = partial(npy.write_array, array=array, version=(1, 0), allow_pickle=False)
            digests[name] = _write_member(archive, name, write)
        manifest = {"format": FORMAT, "version": version, "sktopic": __version__, "sha256": digests}
        archive.writestr(_entry(MANIFEST), json.dumps(manifest, indent=1))


def read_archive(file: BinaryIO, newest: int) -> tuple[int, Any, Arrays]:
    """Return a file's version, its JSON and its arrays. Sizes are checked before any reading."""
    _check_start(file.read(4))
    n_bytes = file.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(_SmallReads(file))
    except zipfile.BadZipFile:
        raise RefusedFileError("is cut off or damaged. Copy or save it again.") from None
    with archive:
        manifest = _read_manifest(archive, newest)
        if sorted(archive.namelist()) != sorted([MANIFEST, *manifest["sha256"]]):
            raise ValueError("Its members are not those that its manifest lists.")
        _check_sizes(archive, n_bytes)
        members = {name: _read_member(archive, name) for name in manifest["sha256"]}
    for name, content in members.items():
        if hashlib.sha256(content.data).hexdigest() != manifest["sha256"][name]:
            raise ValueError(f"The checksum of {name!r} is not the one that was saved.")
    tree = json.loads(members.pop(MODEL).tobytes())
    return manifest["version"], tree, {name: _as_array(raw) for name, raw in members.items()}


class _Digesting:
    """Passes writes on, and keeps their checksum."""

    def __init__(self, file: Any) -> None:
        self.file, self.digest = file, hashlib.sha256()

    def write(self, content: bytes) -> None:
        self.digest.update(content)
        self.file.write(content)


class _SmallReads:
    """Guards a file against zipfile, which reads a list of members of any length at once."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable

    def read(self, n: int = MOST_INDEX_BYTES) -> bytes:
        if n > MOST_INDEX_BYTES:
            raise RefusedFileError("has far more members than any saved model, and is not read.")
        return self.file.read(n)


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    return entry


def _write_member(archive: zipfile.ZipFile, name: str, write: Callable[[Any], object]) -> str:
    with archive.open(_entry(name), "w", force_zip64=True) as member:
        write(digesting := _Digesting(member))
    return digesting.digest.hexdigest()


def _check_start(start: bytes) -> None:
    if start.startswith(b"\x80"):
        raise RefusedFileError(
            "looks like a pickle, which could run code, and is not read. If you trust it, open "
            "it with pickle or joblib, and write it with sktopic.save."
        )
    if start != b"PK\x03\x04":
        raise RefusedFileError(NOT_A_MODEL)


def _read_manifest(archive: zipfile.ZipFile, newest: int) -> dict[str, Any]:
    if MANIFEST not in archive.namelist() or archive.getinfo(MANIFEST).file_size > MOST_INDEX_BYTES:
        raise RefusedFileError(NOT_A_MODEL)
    manifest = json.loads(_read_member(archive, MANIFEST).tobytes())
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise RefusedFileError(NOT_A_MODEL)
    if type(version := manifest["version"]) is not int or version < 1:
        raise ValueError(f"There is no version {version!r}.")
    if version > newest:
        raise RefusedFileError(
            f"comes from a newer sktopic: its format has version {version}, and this release "
            f"reads up to {newest}. To open it, upgrade sktopic."
        )
    return manifest


def _check_sizes(archive: zipfile.ZipFile, n_bytes: int) -> None:
    total = sum(entry.file_size for entry in archive.infolist())
    n_json_bytes = archive.getinfo(MODEL).file_size
    if total > CHUNK + MOST_EXPANSION * n_bytes or n_json_bytes > MOST_JSON_BYTES:
        raise RefusedFileError(
            f"is too large to be a saved model: its {n_bytes:,} bytes would unpack to {total:,}, "
            f"of which {n_json_bytes:,} are JSON. Use the file as sktopic.save wrote it."
        )
    require_room(total, n_json_bytes)


def require_room(n_bytes: int, n_json_bytes: int) -> None:
    """Raise MemoryError unless an archive can be read, and its JSON parsed."""
    require_memory(
        n_bytes + MEMORY_PER_JSON_BYTE * n_json_bytes, "Loading this model", "Free some memory."
    )


def _read_member(archive: zipfile.ZipFile, name: str) -> NDArray[np.uint8]:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name!r} is compressed by a method that could unpack to any size.")
    content = np.empty(entry.file_size, dtype=np.uint8)
    with archive.open(entry) as member:
        for start in range(0, len(content), CHUNK):
            part = content[start : start + CHUNK]
            part.data[:] = member.read(len(part))
    return content


def _as_array(content: NDArray[np.uint8]) -> NDArray[Any]:
    """View the bytes of a .npy file. NumPy's own reader would trust the shape in its header."""
    header = io.BytesIO(content[: 2**12].tobytes())
    npy.read_magic(header)
    shape, is_fortran, dtype = npy.read_array_header_1_0(header)
    data = content[header.tell() :]
    if dtype.kind not in ARRAY_KINDS or math.prod(shape) * dtype.itemsize != len(data):
        raise ValueError(f"An array of {len(data):,} bytes claims to be {shape} of {dtype}.")
    array = data.view(dtype).reshape(shape, order="F" if is_fortran else "C")
    return np.require(array, dtype.newbyteorder("="), "A")
