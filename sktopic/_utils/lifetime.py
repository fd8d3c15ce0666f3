"""Ending a worker process when its parent process ends."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

import psutil


def watch(parent_id: int, then: Callable[..., object] | None = None, *arguments: Any) -> None:
    """End this process as soon as another has ended. `then` is a pool's own initializer."""

    def wait() -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    Thread(target=wait, daemon=True).start()
    if then is not None:
        then(*arguments)
