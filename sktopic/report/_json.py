"""Encode values as short, strict JSON that is safe inside an HTML script element."""

import json
from typing import Any

import numpy as np


def to_json(value: Any) -> bytes:
    """Return compact JSON with every "<" escaped, so that no text can close the script element."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.replace("<", r"\u003c").encode()


def rounded(value: float, digits: int = 3) -> float | None:
    """Round a number to `digits` significant digits. NaN and infinity become None."""
    return float(f"{value:.{digits}g}") if np.isfinite(value) else None


def encodable(text: str) -> str:
    """Replace each lone surrogate, which UTF-8 cannot encode, with one question mark."""
    return text.encode(errors="replace").decode()


def clipped(value: object, longest: int = 200) -> str:
    """Return a value as text of a bounded length."""
    text = str(value)
    return encodable(text if len(text) <= longest else text[: longest - 1] + "…")
