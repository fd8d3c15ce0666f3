"""The steps by which a file of an earlier release comes to fit today's classes."""

from collections.abc import Callable

from sktopic.persistence._estimators import Parts

Upgrade = Callable[[str, Parts], None]
"""Takes a class's tag, and changes its parameters and attributes in place.

It is called for each estimator and record in a file, inner ones first, with real values such as
arrays. A record's fields are its attributes.
"""

# UPGRADES[0] leads from version 1 to version 2, and so on. Add one whenever a stored class gains,
# loses or renames an attribute, or loses, renames or narrows a parameter.
UPGRADES: list[Upgrade] = []


def newest_version() -> int:
    """Return the version that `save` writes."""
    return 1 + len(UPGRADES)
