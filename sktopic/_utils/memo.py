"""A cache that lasts in a worker process, although its owner is pickled anew for each task."""

import pickle
from collections import OrderedDict
from threading import RLock
from typing import Any
from uuid import UUID, uuid4

import joblib

MOST_REMEMBERED = 8

# Keyed by an id that no two owners share, so an entry can be lost but never stale.
_in_this_process: OrderedDict[UUID, "Memo"] = OrderedDict()
_lock = RLock()


class Memo:
    """A dictionary that is pickled empty. All copies unpickled in a process are one object."""

    def __init__(self, identity: UUID | None = None) -> None:
        self._identity = identity or uuid4()
        self.items: dict[Any, Any] = {}
        self.lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self._identity,)

    def __deepcopy__(self, memo: object) -> "Memo":
        return self


def identify(value: Any) -> object:
    """Return a key that is equal only for equal values, and valid in this process."""
    try:
        return joblib.hash(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return value  # a lambda, say, which is equal only to itself


def _find(identity: UUID) -> Memo:
    with _lock:
        memo = _in_this_process.pop(identity, None) or Memo(identity)
        _in_this_process[identity] = memo
        if len(_in_this_process) > MOST_REMEMBERED:
            _in_this_process.popitem(last=False)
        return memo
