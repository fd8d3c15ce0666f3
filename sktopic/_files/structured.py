"""Parsing settings that users write in JSON or TOML."""

import json
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any


def parse_settings(text: str, path: Path) -> Any:
    """Parse a .json file as JSON, and any other as TOML. The caller adds the path to an error."""
    is_json = path.suffix.lower() == ".json"
    try:
        if is_json:
            return json.loads(text, object_pairs_hook=without_repeats)
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        kind = "JSON" if is_json else "TOML"
        raise ValueError(f"It is not valid {kind}: {error}. Mend it there.") from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, refusing a repeated key where Python would keep only its last value."""
    if len(record := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"an object has the key {key!r} twice, so one value would be lost")
    return record
