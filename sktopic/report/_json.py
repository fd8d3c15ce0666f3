"""Encode values as short, strict JSON that is safe inside an HTML script element."""

import json
import math
from typing import Any

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")
)


def to_json(value: Any) -> bytes:
    """Return compact JSON with every "<" escaped, so that no text can close the script element."""
    return _ENCODER.encode(value).replace("<", r"\u003c").encode()


def rounded(value: float, digits: int = 3) -> float | None:
    """Round a number to `digits` significant digits. NaN and infinity become None."""
    return float(f"{value:.{digits}g}") if math.isfinite(value) else None


def encodable(text: str) -> str:
    """Replace each lone surrogate, which UTF-8 cannot encode, with one question mark."""
    return text.encode(errors="replace").decode()


def clipped(value: object, longest: int = 200) -> str:
    """Return a value as text of a bounded length."""
    text = str(value)
    return encodable(text if len(text) <= longest else text[: longest - 1] + "…")
