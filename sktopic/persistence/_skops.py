"""scikit-learn's own estimators, which skops stores as a small archive inside ours.

skops gets only scikit-learn's objects, plain values and arrays. Anything else in them, such as a
topic model, is held by our own format, and leaves a numbered gap. So nothing gets past our checks
by standing inside a meta-estimator.
"""

import inspect
import io
import json
import re
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.utils import Bunch

from sktopic._utils.compat import BaseSearchCV
from sktopic._utils.messages import warn
from sktopic._utils.threads import catch_warnings
from sktopic.persistence._archive import MOST_DEPTH, RefusedFileError, require_room
from sktopic.persistence._foreign_checks import BINS, TREE, TREE_PREDICTOR, check_foreign, path_of
from sktopic.persistence._tags import tag_of_class

Place = tuple[str, ...]  # the steps from the model to a value, such as ("LDA", ".vectorizer")

# Besides what skops trusts by itself: the trees, which we check, and helpers in plain Python.
TRUSTED = [
    *(TREE, TREE_PREDICTOR, "sklearn.utils._bunch.Bunch"),
    *("builtins.object", "numpy.dtype", "numpy.number"),  # by which columns are selected
    *(f"sklearn.calibration.{name}" for name in ("_CalibratedClassifier", "_SigmoidCalibration")),
    *(
        f"sklearn.compose._column_transformer.{name}"
        for name in ("make_column_selector", "_RemainderColsList")
    ),
    *(
        f"sklearn.feature_selection._univariate_selection.{name}"
        for name in ("chi2", "f_classif", "f_regression")
    ),
    *(f"sklearn.model_selection._split.{name}" for name in ("KFold", "StratifiedKFold")),
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
]
# The kinds of skops's nodes that are read. The others call constructors, or unpack further files.
LOADERS = re.compile(
    "(Dict|DType|Function|Json|List|Loss|NdArray|Object|Set|Slice|Tree|Tuple|Type)Node"
)
GAP = "sktopic"  # a gap is slice(number, None, GAP), which no real slice can equal


def is_foreign(value: Any) -> bool:
    """Tell whether this is one of scikit-learn's objects or functions that is left to skops."""
    is_theirs = path_of(value).startswith(("sklearn.", "_loss."))
    return is_theirs and not (isinstance(value, type | BaseSearchCV) or tag_of_class(type(value)))


def pack(estimator: Any, place: Place) -> tuple[bytes, list[tuple[Any, Place]]]:
    """Return skops's archive, and what belongs in its gaps."""
    from skops import io as skops

    held: list[tuple[Any, Place]] = []

    def leave_gap(value: Any, place: Place) -> slice:
        held.append((value, place))
        return slice(len(held) - 1, None, GAP)

    content = skops.dumps(_Copier(leave_gap).copy(estimator, place))
    if untrusted := set(skops.get_untrusted_types(data=content)) - set(TRUSTED):
        raise ValueError(f"It holds {', '.join(sorted(untrusted))}, which `load` does not trust.")
    return content, held


def unpack(content: bytes, held: list[Any], release: str) -> Any:
    """Undo `pack`, which ran under a given release of scikit-learn."""
    from skops import io as skops

    def fill_gap(value: Any, place: Place) -> Any:
        if not isinstance(value, slice):
            raise ValueError(f"skops's part holds a {type(value).__name__}, as no saved one does.")
        return held[value.start]

    _check_archive(content)
    releases = f"scikit-learn {release:.20}, and {sklearn.__version__} is installed"
    try:
        with catch_warnings(action="ignore", category=InconsistentVersionWarning):
            estimator = skops.loads(content, trusted=TRUSTED)
        estimator = _Copier(fill_gap, check_foreign).copy(estimator, ())
    except Exception as error:
        if release == sklearn.__version__:
            raise
        raise RefusedFileError(
            f"holds an estimator of {releases}, which cannot read it ({error!r:.300}). Install the "
            "release that wrote it."
        ) from error
    if release != sklearn.__version__:
        warn(
            f"The saved {type(estimator).__name__} comes from {releases}. It may fail or predict "
            "differently: check its results, fit it again, or install the release that wrote it."
        )
    return estimator


class _Copier:
    """Copies an estimator, with `swap` applied to gaps and to all that is not for skops."""

    def __init__(
        self, swap: Callable[[Any, Place], Any], check: Callable[[Any], None] = lambda _: None
    ) -> None:
        self.swap, self.check = swap, check
        self.copies: dict[int, Any] = {}  # so that what was shared stays shared

    def copy(self, value: Any, place: Place) -> Any:
        if isinstance(value, str | int | float | None | np.generic | np.dtype | np.ufunc):
            return value
        if len(place) > MOST_DEPTH:
            raise ValueError("It holds itself, or is nested too deeply.")
        if path_of(value) == TREE and place[-1:] != (".tree_",):
            raise ValueError("It holds a tree outside any estimator.")
        if path_of(value) == BINS and place[-1:] != ("._bin_mapper",):  # which never transforms
            raise ValueError("It holds a booster's bins outside any booster.")
        if id(value) not in self.copies:
            self.copies[id(value)] = self._copy(value, place)
        return self.copies[id(value)]

    def _copy(self, value: Any, place: Place) -> Any:
        kind = type(value)
        if kind in (list, tuple, set):
            return kind(self.copy(item, (*place, f"[{i}]")) for i, item in enumerate(value))
        if kind in (dict, Bunch) and all(type(key) is str for key in value):  # skops garbles others
            return kind(**{k: self.copy(v, (*place, f"[{k!r}]")) for k, v in value.items()})
        if kind is np.ndarray and value.dtype == object:
            items = (self.copy(item, (*place, f"[{i}]")) for i, item in enumerate(value.flat))
            return np.fromiter(items, object, value.size).reshape(value.shape)
        if kind is np.ndarray or (kind is slice and value.step != GAP):
            return value
        if kind is type and (
            issubclass(value, np.generic) or value in (str, int, float, bool, object)
        ):
            return value
        if is_foreign(value) and (inspect.isfunction(value) or not hasattr(value, "__dict__")):
            return value  # a function, a tree or a loss
        if not is_foreign(value) or kind.__new__ is not object.__new__:
            return self.swap(value, place)
        copy = object.__new__(kind)
        for name, part in vars(value).items():
            if name != "_metadata_request":  # and no file may choose where a cache is written
                vars(copy)[name] = (
                    None if name == "memory" else self.copy(part, (*place, f".{name}"))
                )
        self.check(copy)
        return copy


def _check_archive(content: bytes) -> None:
    """Refuse an archive that would take far more memory than its size, before skops opens it."""

    def check_node(node: dict[str, Any]) -> None:
        if not isinstance(loader := node.get("__loader__"), str):
            return
        # skops reads a member once for each id under which it is named.
        is_read_once = node.get("__id__") and node.get("file") == f"{node['__id__']}.npy"
        if not LOADERS.fullmatch(loader) or ("file" in node and not is_read_once):
            raise ValueError(f"skops's part has a {loader:.100} such as no saved one has.")

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        n_bytes = sum(entry.file_size for entry in entries)
        if n_bytes > len(content) or any(entry.compress_type for entry in entries):
            raise ValueError("skops's part is compressed, and could unpack to any size.")
        require_room(2 * len(content), archive.getinfo("schema.json").file_size)
        json.loads(archive.read("schema.json"), object_hook=check_node)
