"""Find installed fonts for the characters that the user's font lacks.

Matplotlib falls back along a list of font families, but does not search for families to list.
"""

import unicodedata
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from sktopic._utils.messages import name_some, warn

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

# Matplotlib 3.11 draws boxes with this font, and warns of each one unless the font is named.
LAST_RESORT = "Last Resort High-Efficiency"
EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC"}


class FontFallback:
    """Choose the fallback fonts of one figure, and remember the characters that have none."""

    def __init__(self) -> None:
        self._missing: set[str] = set()

    def extend(self, font: "FontProperties", text: str) -> "FontProperties":
        """Return a copy of the font that falls back on the families that the text needs."""
        from matplotlib.font_manager import findfont, fontManager, get_font

        face = get_font(findfont(font))
        visible = (c for c in text if not c.isspace() and unicodedata.category(c) != "Cf")
        lacking = [c for c in visible if not face.get_char_index(ord(c))]
        families = [self._families[ord(c)] for c in lacking if ord(c) in self._families]
        if missing := {c for c in lacking if ord(c) not in self._families}:
            self._missing |= missing
            families += [entry.name for entry in fontManager.ttflist if entry.name == LAST_RESORT]
        font = font.copy()
        font.set_family([*font.get_family(), *dict.fromkeys(families)])
        return font

    def warn_of_missing(self) -> None:
        """Warn once about the characters that could not be drawn, and say what to install."""
        if missing := sorted(self._missing):
            warn(
                f"No installed font has {name_some(missing, 5)}, so boxes are drawn instead. "
                f"Install {'; '.join(dict.fromkeys(map(_font_to_install, missing)))}.",
            )

    @cached_property
    def _families(self) -> dict[int, str]:
        """Map each code point to a family that has it, preferably a regular sans-serif one."""
        from matplotlib.font_manager import findSystemFonts, fontManager

        # Matplotlib caches its list on disk, so the list lacks any font installed since.
        for path in sorted(set(findSystemFonts()) - {e.fname for e in fontManager.ttflist}):
            with suppress(Exception):  # Matplotlib, too, skips any file that it cannot read
                fontManager.addfont(path)
        worst_first = sorted(
            (entry for entry in fontManager.ttflist if "lastresort" not in entry.fname.lower()),
            key=lambda e: (e.style == "normal", e.weight == 400, "Sans" in e.name, -len(e.name)),
        )
        return _index(tuple((entry.fname, entry.name) for entry in worst_first))


@lru_cache(maxsize=1)
def _index(fonts: tuple[tuple[str, str], ...]) -> dict[int, str]:
    """Map each code point to the last of these fonts (path, family) that has it."""
    from matplotlib.font_manager import get_font

    families: dict[int, str] = {}
    for path, family in fonts:
        with suppress(OSError, RuntimeError):  # the font has been uninstalled, or is damaged
            families |= dict.fromkeys(get_font(path).get_charmap(), family)
    return families


def _font_to_install(character: str) -> str:
    script = unicodedata.name(character, "?").split()[0]
    if script in EAST_ASIAN:
        return "Noto Sans CJK (Debian and Ubuntu: fonts-noto-cjk)"
    if unicodedata.category(character)[0] in "LM":
        return f"Noto Sans {script.title()} (Debian and Ubuntu: fonts-noto-core)"
    return "Symbola (Debian and Ubuntu: fonts-symbola)"
