"""Progress bars, with time left, on standard error."""

from contextlib import AbstractContextManager
from typing import Any


class _NoBar(AbstractContextManager[Any]):
    """Stands in for a bar, so that quiet runs neither import tqdm nor start its thread."""

    def __exit__(self, *exception: object) -> None:
        pass

    def update(self, n: int) -> None:
        pass

    def set_postfix_str(self, text: str, refresh: bool) -> None:
        pass


def progress_bar(total: int | None, job: str, unit: str, show: bool, initial: int = 0) -> Any:
    """Return a tqdm bar to use as a context manager, or one that shows nothing."""
    if not show:
        return _NoBar()
    from tqdm import tqdm

    return tqdm(total=total, desc=job, unit=unit, initial=initial)
