"""Retrying a request when the server is busy or does not answer."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

Answer = TypeVar("Answer")
BUSY = (429, 500, 502, 503, 504)
FIRST_PAUSE = 0.5  # seconds; each is twice the last
LONGEST_PAUSE = 120


def with_retries(ask: Callable[[], Answer], retries: int) -> Answer:
    """Call a function that raises the errors of `requests`, retrying up to `retries` times."""
    from requests import exceptions

    pause = FIRST_PAUSE
    for _ in range(retries):
        try:
            return ask()
        except (exceptions.ConnectionError, exceptions.Timeout, exceptions.ChunkedEncodingError):
            time.sleep(pause)
        except exceptions.HTTPError as error:
            if error.response is None or error.response.status_code not in BUSY:
                raise
            if (wanted := _retry_after(error.response)) > LONGEST_PAUSE:
                raise OSError(
                    f"{error}; the server asks you to come back in {wanted / 60:,.0f} minutes"
                ) from None
            time.sleep(max(pause, wanted))
        pause = min(2 * pause, LONGEST_PAUSE)
    return ask()


def _retry_after(response: Any) -> float:
    """Return the seconds to wait according to Retry-After, which is a number or a date."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    try:
        return Retry().get_retry_after(response) or 0
    except (InvalidHeader, OverflowError, ValueError):
        return 0
