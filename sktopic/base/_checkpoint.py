"""The file in which a long fit keeps its state, so that it can go on after a crash."""

import json
import os
import time
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sktopic._data.columns import EDGE_COLUMNS, EMBEDDING_COLUMN
from sktopic._files.atomic import atomic_write, check_writable
from sktopic._utils.compat import Interval
from sktopic._utils.description import agree, describe, digest_files, fingerprint
from sktopic._utils.messages import name_some, warn
from sktopic._utils.threads import catch_warnings
from sktopic.base._documents import Documents

FORMAT, VERSION = "sktopic-checkpoint", 2
VECTORS, ENCODER = "the word vectors", "the encoder"
CHECKPOINT_CONSTRAINTS = {
    "checkpoint": [str, os.PathLike, None],
    "checkpoint_interval": [Interval(Real, 0, None, closed="left")],
}


class Checkpoint:
    """An uncompressed ``.npz`` of arrays, and a header that tells which fit they belong to.

    The model has the parameters `checkpoint` and `checkpoint_interval`. `start` is whatever
    else the result depends on, such as the fit that a warm start continues. `stored` holds what
    this same fit wrote before, if anything.
    """

    def __init__(self, model: Any, documents: Documents, start: Any = None) -> None:
        self.path, self._interval = Path(model.checkpoint).expanduser(), model.checkpoint_interval
        parameters = model.get_params(deep=False)
        settings = describe(model)["arguments"] | {
            "the model": type(model).__name__,
            "X": _digest(documents, documents.declared),
            "y": fingerprint(documents.y),
            "the start": describe(start),
        }
        if digest := digest_files("embeddings", parameters.get("embeddings")):
            settings["embeddings"] = digest
        settings |= _inputs(documents, parameters)
        self._header: dict[str, Any] = {"format": FORMAT, "version": VERSION, "settings": settings}
        self._documents = documents
        if self.path.is_dir():
            own = self.path / f"{fingerprint(json.dumps(settings, sort_keys=True))}.npz"
            # A release with other parameters gave the same fit another name.
            others = filter(self._is_own, sorted(self.path.glob("*.npz")))
            self.path = own if own.exists() else next(others, own)
        check_writable(self.path)
        self.stored = self._read() if self.path.exists() else {}
        self._last_write = time.monotonic()

    def is_due(self) -> bool:
        """Tell whether it is time to write."""
        return time.monotonic() - self._last_write >= self._interval

    def write(self, arrays: Mapping[str, Any]) -> None:
        """Replace the file, whole or not at all."""
        with atomic_write(self.path) as file:
            np.savez(file, header=np.bytes_(json.dumps(self._header)), **arrays)
        self._last_write = time.monotonic()

    def _read(self) -> dict[str, NDArray[Any]]:
        with self.path.open("rb") as file:
            try:
                archive = np.lib.npyio.NpzFile(file)
                members = zipfile.ZipFile(file).infolist()
                if sum(member.file_size for member in members) > self.path.stat().st_size:
                    raise ValueError("it is compressed")
                problem = self._difference(header := json.loads(archive["header"].item()))
                arrays = {} if problem else {k: archive[k] for k in archive if k != "header"}
                if not all(isinstance(array, np.ndarray) for array in arrays.values()):
                    raise ValueError("a member is no array")
            except Exception as error:  # zipfile, zlib and NumPy each fail in their own ways
                raise self.damaged() from error
        if problem:
            raise self._refusal(problem)
        if not arrays:
            raise self.damaged()
        if unchecked := self._unchecked(header):
            warn(
                f"{self.path} is from a release that kept no digest of {unchecked[0]}. If that has "
                "changed since, this is the earlier fit; delete the file to start afresh."
            )
        return arrays

    def take(self, name: str, like: Any) -> Any:
        """Return a stored array, if it is finite, and has the shape and kind of `like`."""
        found, like = self.stored.get(name), np.asarray(like)
        if found is None or (found.shape, found.dtype.kind) != (like.shape, like.dtype.kind):
            raise self.damaged()
        if not np.isfinite(found).all():
            raise self.damaged()
        return found.astype(like.dtype, copy=False) if found.ndim else found.item()

    def damaged(self) -> ValueError:
        """Return the error for a file that makes no sense."""
        return self._refusal("is not a checkpoint, or is damaged")

    def _is_own(self, path: Path) -> bool:
        with suppress(Exception), path.open("rb") as file:  # any file may lie in the folder
            archive = np.lib.npyio.NpzFile(file)
            if zipfile.ZipFile(file).getinfo("header.npy").file_size <= path.stat().st_size:
                header = json.loads(archive["header"].item())
                return not self._difference(header) and not self._unchecked(header)
        return False

    def _unchecked(self, header: Any) -> list[str]:
        lacking = self._header["settings"].keys() - header["settings"].keys()
        return [name for name in (VECTORS, ENCODER) if name in lacking]

    def _difference(self, header: Any) -> str | None:
        if header["format"] != FORMAT:
            raise ValueError("it is of another format")
        if header["version"] > VERSION:
            return "comes from a newer sktopic; upgrade to go on with it"
        old, new = header["settings"], self._header["settings"]
        if header["version"] == 1:  # which took in these columns, whether a model read them or not
            columns = "id", EMBEDDING_COLUMN, *EDGE_COLUMNS, *self._documents.declared
            new = new | {"X": _digest(self._documents, columns)}
        changed = [name for name in new if name in old and not agree(old[name], new[name])]
        return f"is of another fit, which differs in {name_some(changed)}" if changed else None

    def _refusal(self, problem: str) -> ValueError:
        return ValueError(
            f"{self.path} {problem}. To start afresh, delete it. Where there are several "
            "fits, as in a search, let checkpoint be a folder."
        )


def _digest(documents: Documents, names: Sequence[str]) -> str:
    """Digest the counts, and those of these columns that X has."""
    columns = [column.to_native() for column in replace(documents, declared=names).columns.values()]
    return fingerprint([documents.counts.matrix, None if documents.table is None else columns])


def _inputs(documents: Documents, parameters: dict[str, Any]) -> dict[str, Any]:
    """Describe by its content whatever a fit reads that is neither counts nor a plain value."""
    found: dict[str, Any] = {"the words": fingerprint(documents.words)}
    vectors = parameters.get("embeddings")
    if hasattr(vectors, "__getitem__") and not isinstance(vectors, str):
        with catch_warnings(action="ignore"):  # the fit gives them
            found[VECTORS] = fingerprint(documents.word_vectors(vectors, ""))
    for name in parameters.keys() & {"embeddings", "encoder"}:
        if hasattr(encoder := parameters[name], "transform") and not hasattr(encoder, "shape"):
            found[ENCODER] = describe(encoder, is_fitted=True)
    if documents.embed is not None:  # which reads more of a text than its counts tell
        found["the texts"] = fingerprint(documents.texts)
        if digest := digest_files("encoder", parameters["encoder"]):
            found[ENCODER] = digest
    return found
