"""JSON and TOML, as people write them by hand."""

import json
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any


def parse_settings(text: str, path: Path) -> Any:
    """Return JSON's content, or under any other name TOML's. An error leaves the path unsaid."""
    is_json = path.suffix.lower() == ".json"
    try:
        if is_json:
            return json.loads(text, object_pairs_hook=without_repeats)
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        kind = "JSON" if is_json else "TOML"
        raise ValueError(f"It is not valid {kind}: {error}. Mend it there.") from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object of JSON, where Python would silently keep a repeated key's last value."""
    if len(record := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"an object has the key {key!r} twice, so one value would be lost")
    return record
