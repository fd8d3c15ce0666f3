"""Assigning partitions to workers, calling the workers, and recovering from lost ones."""

from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from distributed import KilledWorker, wait

from sktopic._utils.messages import warn
from sktopic.gibbs._cluster._reservation import Reservation
from sktopic.gibbs._cluster._worker import (
    LostError,
    Order,
    Setting,
    ask,
    close,
    open_part,
    parts_held,
)

SECONDS_WITHOUT_WORKERS = 600
LOSSES = LostError, CancelledError, KilledWorker, OSError


@dataclass(eq=False)
class Placement:
    """`parts`, `sizes` and `sampled` give each partition's counts, tokens and sampled rows."""

    client: Any
    reservation: Reservation
    setting: Setting
    parts: list[Any]
    sizes: list[int]
    sampled: list[slice]
    held: dict[str, list[int]] = field(default_factory=dict)

    def place(self, last: Order | None) -> None:
        """Open the partitions that no worker has, each on the one with the fewest tokens."""
        self.reservation.keep(None)
        if not self.client.nthreads():
            self._await_worker()
        missing = self._take_roll()
        loads = {worker: sum(self.sizes[n] for n in held) for worker, held in self.held.items()}
        if not loads:
            raise LostError
        setting, last = self._share((self.setting, last))
        order, opening = sorted(missing, key=lambda n: -self.sizes[n]), []
        # In one call, since a graph may hold all the data. Counts are freed as they are opened.
        counted = self.client.compute([self.parts[number] for number in reversed(order)])
        for number in order:
            worker = min(loads, key=loads.__getitem__)
            loads[worker] += self.sizes[number]
            # Pinned: an idle worker would steal the task, and have more work in every round.
            submit = partial(self.client.submit, workers=[worker], pure=False, priority=1)
            opening.append(
                submit(open_part, setting, number, self.sampled[number], counted.pop(), last)
            )
        self._await_opening(opening, set(loads))
        if self._take_roll():
            raise LostError
        self.reservation.keep(self._holders)

    def ask(self, method: str, *arguments: Any) -> list[Any]:
        """Call a method of every worker's host, and return their answers."""
        shared, key = self._share(arguments), self.setting.key
        # If its worker has died, a task runs elsewhere and fails, rather than wait for ever.
        options = {"allow_other_workers": True, "pure": False, "priority": 1}
        futures = [
            self.client.submit(ask, key, method, held, *shared, workers=[worker], **options)
            for worker, held in self.held.items()
            if held
        ]
        for future in futures:  # all must have ended before anything else is asked
            with suppress(CancelledError):
                wait(future)
        return self.client.gather(futures)

    def close(self) -> None:
        """Free the workers."""
        self.client.run(close, self.setting.key, on_error="ignore")

    @property
    def _holders(self) -> list[str]:
        return [worker for worker, held in self.held.items() if held]

    def _await_worker(self) -> None:
        """Wait by submitting a task, since only a task makes an adaptive cluster scale up."""
        warn("The cluster has no worker. The fit waits for one.")
        try:
            wait(self.client.submit(int, pure=False), timeout=SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise RuntimeError(
                f"The cluster has had no worker for {SECONDS_WITHOUT_WORKERS} seconds. Start some, "
                "as by cluster.scale(2), and fit again."
            ) from None

    def _take_roll(self) -> set[int]:
        """Ask which worker holds which partition, and return the non-empty ones that are lost."""
        missing = {number for number, size in enumerate(self.sizes) if size}
        self.held = self.client.run(parts_held, self.setting.key, on_error="ignore")
        for worker, numbers in self.held.items():
            self.held[worker] = sorted(missing.intersection(numbers))
            missing.difference_update(numbers)
        return missing

    def _share(self, values: tuple[Any, ...]) -> list[Any]:
        """Send values to one reserved worker, from which the others fetch them."""
        workers = self._holders or None
        try:
            return self.client.scatter(list(values), workers, hash=False) if values else []
        except KeyError as error:  # the scheduler no longer knows one of them
            raise LostError from error

    def _await_opening(self, futures: list[Any], workers: set[str]) -> None:
        """Wait for tasks that are tied to these workers, or until one of those is gone."""
        for future in futures:
            while not future.done():
                with suppress(TimeoutError):
                    wait(future, timeout=1)
                if not workers <= self.client.nthreads().keys():
                    self.client.cancel(futures)
                    raise LostError
            if future.status == "error":
                raise future.exception()
