"""Choosing, for each piece of text, among the installed fonts that have its characters."""

import unicodedata
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sktopic._messages import name_some

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties
    from matplotlib.text import Text

# Draws a box for any character. Matplotlib warns of each one, unless the font is asked for.
LAST_RESORT = "Last Resort High-Efficiency"
EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC"}
REGULAR_WEIGHT = 400


class _Font(NamedTuple):
    path: str
    family: str | None  # None if it was installed after Matplotlib made its list


class Fonts:
    """The fonts of one picture. Matplotlib's own list and settings are only read."""

    def __init__(self) -> None:
        self._missing: set[str] = set()
        self._holders: dict[str, list[_Font]] = {}

    def make_literal(self, text: "Text") -> None:
        """Have a text drawn just as it is written, and never as mathematics."""
        text.set(parse_math=False, usetex=False)
        text.set_fontproperties(self.choose(text.get_text(), text.get_fontproperties()))

    def choose(self, text: str, usual: "FontProperties") -> "FontProperties":
        """Return the usual font, with others to fall back on for what it lacks."""
        from matplotlib.font_manager import findfont, fontManager

        needed = _visible(text)
        lacking = needed - _held(findfont(usual), needed)
        if not lacking:
            return usual
        self._look_for(needed)
        chosen = usual.copy()
        holders = [self._holders[character] for character in sorted(lacking)]
        found = [fonts[0] for fonts in holders if fonts]
        if all(font.family for font in found):
            self._missing |= {character for character in lacking if not self._holders[character]}
            families = [*usual.get_family(), *(str(font.family) for font in found)]
            families += [font.name for font in fontManager.ttflist if font.name == LAST_RESORT]
            chosen.set_family(list(dict.fromkeys(families)))
        else:  # an unlisted font can only be used alone
            best = self.best_file(text, usual)
            self._missing |= needed - _held(best, needed)
            chosen.set_file(best)
        return chosen

    def best_file(self, text: str, usual: "FontProperties") -> str:
        """Return the one font file that has most of what the usual lacks, and then of the rest."""
        from matplotlib.font_manager import findfont

        needed, usual_file = _visible(text), findfont(usual)
        lacking = needed - _held(usual_file, needed)
        self._look_for(lacking)
        paths = dict.fromkeys(font.path for c in sorted(lacking) for font in self._holders[c])
        held = {path: _held(path, needed) for path in paths}
        return max(held, key=lambda p: (len(held[p] & lacking), len(held[p])), default=usual_file)

    def warn_of_missing(self) -> None:
        """Say once which characters could not be drawn, and what to install."""
        from matplotlib import get_cachedir

        if not self._missing:
            return
        missing = sorted(self._missing)
        message = f"No font in use has {name_some(missing, 5)}, so boxes are drawn instead."
        if wanted := dict.fromkeys(_font_to_install(c) for c in missing if not self._holders[c]):
            message += f" Install {'; '.join(wanted)}."
        if any(self._holders[character] for character in missing):
            message += (
                " To mix newly installed fonts, delete Matplotlib's fontlist files in "
                f"{get_cachedir()} and restart Python."
            )
        warnings.warn(message, stacklevel=4)

    def _look_for(self, characters: set[str]) -> None:
        new = characters - self._holders.keys()
        self._holders |= {character: [] for character in new}
        for font in self._installed if new else ():
            for character in _held(font.path, new):
                self._holders[character].append(font)

    @cached_property
    def _installed(self) -> list[_Font]:
        """List the fonts: Matplotlib's first, and plain sans-serif ones before others."""
        from matplotlib.font_manager import findSystemFonts, fontManager

        def oddness(entry: Any) -> tuple[Any, ...]:
            is_plain = entry.style == "normal" and entry.weight == REGULAR_WEIGHT
            return not is_plain, "Sans" not in entry.name, len(entry.name), entry.name

        listed = [_Font(e.fname, e.name) for e in sorted(fontManager.ttflist, key=oddness)]
        unlisted = set(findSystemFonts()) - {font.path for font in listed}
        in_order = sorted(unlisted, key=lambda path: ("Regular" not in path, len(path), path))
        fonts = listed + [_Font(path, None) for path in in_order]
        return [font for font in fonts if "lastresort" not in font.path.lower()]


def _visible(text: str) -> set[str]:
    return {c for c in text if not c.isspace() and unicodedata.category(c) != "Cf"}


def _held(path: str, characters: Iterable[str]) -> set[str]:
    """Return those of the characters that a font file can draw."""
    from matplotlib.font_manager import get_font

    try:
        font = get_font(path)
    except (OSError, RuntimeError):  # removed since, or a bitmap font
        return set()
    return {c for c in characters if font.scalable and font.get_char_index(ord(c))}


def _font_to_install(character: str) -> str:
    script = unicodedata.name(character, "?").split()[0]
    if script in EAST_ASIAN:
        return "Noto Sans CJK (Debian and Ubuntu: fonts-noto-cjk)"
    if unicodedata.category(character)[0] in "LM":
        return f"Noto Sans {script.title()} (Debian and Ubuntu: fonts-noto-core)"
    return "Symbola (Debian and Ubuntu: fonts-symbola)"
