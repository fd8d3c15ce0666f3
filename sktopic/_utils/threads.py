"""A team of threads for kernels that release the GIL, and guards for shared state."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from itertools import chain, islice
from threading import Event, Lock, RLock, get_ident
from typing import Any, Self, TypeVar

from joblib import cpu_count
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from sktopic._utils.compat import openmp_threads

Item = TypeVar("Item")
Result = TypeVar("Result")
Undo = Callable[[], object]

_lock = Lock()
_undoings: dict[Callable[[], Undo], list[Undo]] = {}  # the first restores the user's own setting
_warnings_lock = RLock()
# The user's limit on threads, once for each `one_blas_thread` that hides it.
_hidden_limits: ContextVar[tuple[int, ...]] = ContextVar("hidden_limits", default=())
# The calls under way. A lock in the model itself could be neither copied nor saved.
_calls: dict[object, tuple[object, int, bool]] = {}


@contextmanager
def using(model: object, *, to_change: bool = False) -> Iterator[None]:
    """Refuse a call that overlaps another thread's on this model, unless both only read it."""
    call, thread = object(), get_ident()
    try:
        with _lock:
            for other_model, other_thread, changes in _calls.copy().values():
                if other_model is model and other_thread != thread and (changes or to_change):
                    raise RuntimeError(
                        f"Another thread is {'fitting' if changes else 'using'} this "
                        f"{type(model).__name__}, and a fit must have the model to itself. Make "
                        "the calls in turn, as under a threading.Lock, or give each thread a copy."
                    )
            _calls[call] = model, thread, to_change
        yield
    finally:
        _calls.pop(call, None)


@contextmanager
def process_setting(change: Callable[[], Undo]) -> Iterator[None]:
    """Change a setting of the whole process, until the last thread that needs it is done."""
    with _lock:
        undoings = _undoings.setdefault(change, [])
        undoings.append(change())
    try:
        yield
    finally:
        with _lock:
            undo = undoings.pop()
            if not undoings:
                undo()


@contextmanager
def catch_warnings(**options: Any) -> Iterator[Any]:
    """As `warnings.catch_warnings`, but under a lock, as two threads would leak their filters.

    The code inside must not wait for another thread that uses this.
    """
    with _warnings_lock, warnings.catch_warnings(**options) as caught:
        yield caught


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep linear algebra to one thread, so that rounding does not depend on the cores."""
    _hidden_limits.set((*_hidden_limits.get(), _thread_limit()))
    try:
        # OpenMP's limit is set per thread.
        with process_setting(_limit_blas), _libraries("openmp").limit(limits=1):
            yield
    finally:
        _hidden_limits.set(_hidden_limits.get()[:-1])


def _limit_blas() -> Undo:
    return _libraries("blas").limit(limits=1).restore_original_limits


@cache
def _libraries(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def _thread_limit() -> int:
    """Return what `KMeans` may use, given the container, OMP_NUM_THREADS and threadpoolctl."""
    if hidden := _hidden_limits.get():
        return hidden[0]
    # Counting the physical cores would start a process, which a short call cannot afford.
    return int(openmp_threads(only_physical_cores=False))


def _default_size() -> int:
    """Return the number of threads for ``n_jobs=None``: all that are ours to use."""
    if (limit := _thread_limit()) == 1:
        return 1
    depth = get_active_backend()[0].nesting_level or 0  # 1 in a task of joblib's, and so on
    # Processes of loky and Dask are told their share of the cores, but threads are not.
    if depth > 1 or _is_dask_task() or (depth and "OMP_NUM_THREADS" not in os.environ):
        return 1
    return min(limit, _cores())


def _is_dask_task() -> bool:
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            return distributed.get_worker() is not None
    return False


_cores = cache(cpu_count)


class Team:
    """The calling thread and up to ``size - 1`` helpers, as a context manager.

    When one thread fails or gets Ctrl-C, `cancelled` is set, and the kernels that were
    handed it stop (see ``interrupt.pxd``).
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.cancelled = Event()

    @cached_property
    def _helpers(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.size - 1, "sktopic")

    @classmethod
    def for_jobs(cls, n_jobs: int | None) -> Self:
        """Read `n_jobs` as scikit-learn does, up to the number of cores. None is as `KMeans`."""
        if n_jobs == 0:
            raise ValueError("n_jobs cannot be 0. Use 1 for one thread, or -1 for all cores.")
        if n_jobs is None:
            return cls(_default_size())
        if n_jobs == 1:
            return cls(1)
        cores = cpu_count()  # threads wait by spinning, so more would only do harm
        return cls(min(int(n_jobs), cores) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs)))

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Team, (1,)  # threads cannot be stored

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancelled.set()
        if "_helpers" in vars(self):
            self._helpers.shutdown()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Return ``[function(item) for item in items]``, taking items only as needed."""
        first = list(islice(rest := iter(items), self.size))  # a lone item needs no helper
        queue, lock, n_helpers = enumerate(chain(first, rest)), Lock(), len(first) - 1
        del first
        results: dict[int, Result] = {}
        errors: list[BaseException] = []

        def drain() -> None:
            try:
                while not self.cancelled.is_set():
                    with lock:
                        task = next(queue, None)
                    if task is None:
                        return
                    results[task[0]] = function(task[1])
            except BaseException as error:
                errors.append(error)  # the first is the cause of the others
                self.cancelled.set()

        helpers = [self._helpers.submit(drain) for _ in range(n_helpers)]
        drain()
        # An endless wait hides Ctrl-C on Windows.
        while helpers and wait(helpers, timeout=0.1).not_done:
            pass
        if errors:
            raise errors[0]
        return [results[index] for index in range(len(results))]
