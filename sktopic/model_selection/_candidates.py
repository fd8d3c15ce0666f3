"""From a candidate's parameters to an estimator that is ready for its run."""

from contextlib import suppress
from typing import Any
from zlib import crc32

from sklearn.base import clone

from sktopic.model_selection._folds import Fold
from sktopic.model_selection._runs import Run, Task, run
from sktopic.model_selection._scoring import explain
from sktopic.model_selection._version_1 import restore_defaults


def configure(
    estimator: Any, params: dict[str, Any], seed: int, version: int, reseed: bool = False
) -> Any:
    """Return a clone with these parameters and with seeds.

    Each ``random_state`` that is None gets a seed, and with `reseed` every one does. A part's
    seed also depends on its name, or the members of an ensemble would all be alike.
    """
    estimator = clone(estimator).set_params(**clone(params, safe=False))
    if version == 1:
        restore_defaults(estimator)
    seeds = {
        key: seed ^ crc32(key.removesuffix("random_state").encode()) >> 1
        for key, given in nested(estimator, "random_state").items()
        if key not in params and (reseed or given is None)
    }
    return estimator.set_params(**seeds)


def configure_and_run(
    task: Task,
    estimator: Any,
    params: dict[str, Any],
    seed: int,
    reseed: bool,
    n_threads: int | None,
    fold: Fold,
) -> Run:
    """Run a candidate, on no more than `n_threads`."""
    try:
        estimator = configure(estimator, params, seed, task.version, reseed)
    except Exception as error:
        if task.raises:
            raise
        return Run(fit_error=explain(error))
    # Otherwise all runs would write to the model's one checkpoint file.
    estimator.set_params(**dict.fromkeys(nested(estimator, "checkpoint")))
    if n_threads is not None:  # joblib and Dask limit BLAS and OpenMP, but not our own threads
        wanted = nested(estimator, "n_jobs")
        greedy = [k for k, n in wanted.items() if n is not None and not 0 <= n <= n_threads]
        estimator.set_params(**dict.fromkeys(greedy, n_threads))
    return run(task, estimator, fold)


def nested(estimator: Any, name: str) -> dict[str, Any]:
    """Return the parameters of this name, at any depth."""
    parameters = estimator.get_params(deep=True).items()
    return {key: value for key, value in parameters if key.rpartition("__")[2] == name}


def embed_ahead(task: Task, estimator: Any, params: dict[str, Any]) -> None:
    """Fill the cache of embeddings for a candidate."""
    with suppress(Exception):  # the same error comes up in the runs, which record it
        task.cache.embed_ahead(configure(estimator, params, 0, task.version), task.X)
