"""The metrics that score one model, by scorer name."""

from collections.abc import Callable
from typing import Any

from sktopic.metrics._coherence import npmi_coherence

METRICS: dict[str, Callable[..., Any]] = {"npmi": npmi_coherence}
