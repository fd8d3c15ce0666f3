"""Values of NumPy and pandas in the few types that JSON and CSV files hold."""

import json
import math
from collections.abc import Mapping
from typing import Any


def as_plain(value: Any) -> Any:
    """Return a value in JSON's types, with None for what is missing or not finite."""
    match value.tolist() if hasattr(value, "tolist") else value:
        case float(number):
            return number if math.isfinite(number) else None
        case None | int() | str() as plain:
            return plain
        case Mapping() as mapping:
            return {str(key): as_plain(inner) for key, inner in mapping.items()}
        case list(items) | tuple(items):
            return [as_plain(item) for item in items]
    return None if str(value) in ("<NA>", "NaT") else str(value)


def as_cell(value: Any) -> str | float:
    """Return a value for one cell of a sheet: a list as JSON, and a missing value as ""."""
    if isinstance(value := as_plain(value), list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else value
