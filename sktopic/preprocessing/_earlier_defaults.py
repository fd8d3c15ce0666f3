"""How texts were read when saved models and journals were of version 1."""

from typing import Any

# The values that switch off the steps which `TextVectorizer` has gained since.
STEPS_ADDED_IN_2: dict[str, Any] = {"fix_text": False, "placeholders": None, "strip_social": False}
