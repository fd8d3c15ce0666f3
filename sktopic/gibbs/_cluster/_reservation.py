"""Keeping an adaptive cluster from retiring workers that hold a chain, and look idle to it."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any
from uuid import uuid4

from distributed import SchedulerPlugin
from distributed.protocol.pickle import dumps

from sktopic.gibbs._cluster._worker import close


class Reservation:
    """One fit's claim on a cluster's workers. It ends with `close`, or with its client."""

    def __init__(self, client: Any) -> None:
        self._client, self.key = client, f"sktopic-fit-{uuid4().hex}"
        client.register_plugin(_Claim(self.key, client.id))

    def keep(self, workers: Collection[str] | None) -> None:
        """Claim these workers from now on. None, as at first, means all that are or will be."""
        self._client.run_on_scheduler(_set_workers, self.key, workers)

    def close(self) -> None:
        """Let the workers go."""
        with suppress(Exception):  # a lost cluster must not hide the fit's own result or error
            self._client.unregister_scheduler_plugin(self.key)


class _Claim(SchedulerPlugin):
    """The scheduler's side."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client
        self.workers: Collection[str] | None = None

    def valid_workers_downscaling(self, scheduler: Any, workers: list[Any]) -> list[Any]:
        return [] if self.workers is None else [w for w in workers if w.address not in self.workers]

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            # It was killed, so free the workers in its place, as `Client.run` would.
            message = {"op": "run", "function": dumps(close), "args": dumps((self.name,))}
            scheduler.loop.add_callback(scheduler.broadcast, msg=message, on_error="ignore")
            scheduler.remove_plugin(self.name)


def _set_workers(name: str, workers: Collection[str] | None, dask_scheduler: Any) -> None:
    dask_scheduler.plugins[name].workers = workers
