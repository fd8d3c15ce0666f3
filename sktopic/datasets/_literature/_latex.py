"""Plain text from the LaTeX in a BibTeX field.

Databases write "%", "&" and "$" unescaped, which a LaTeX parser takes for a comment, a table
and a formula. So pylatexenc gets one macro at a time, which is also far quicker.
"""

import re
from functools import cache, lru_cache
from typing import Any

_FORMULA = re.compile(r"(?<!\\)\$([^$\s](?:[^$]{0,200}[^$\s\\])?)\$(?!\d)")
_MARKUP = re.compile(
    r"""(?P<reference> \\(?:cite[pt]?|ref|eqref|label|href|begin|end) \{[^{}]{0,300}\} )
      | (?P<accent> \\(?: [`'^"~=.]\ ? | [bcdHkruv](?:\ |(?=\{)) ) )
        \{? (?: \\(?P<dotless>[ij])\b\ ? | (?P<letter>[A-Za-z]) )
      | (?P<special> \\(?:ss|aa|AA|ae|AE|oe|OE|[oOlLi]) ) (?![A-Za-z])\ ?
      | \\[A-Za-z]{1,40} | \\. | [{}~] | ---? | `` | ''""",
    re.VERBOSE,
)
_SIGNS = {"{": "", "}": "", "~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "\\\\": " "}
_SIGNS |= {r"\copyright": "©", r"\frac": " "}  # which pylatexenc lacks, and cannot do alone


def to_text(latex: str) -> str:
    """Return the text, with accents and symbols in Unicode, and without braces and other macros."""
    latex = _FORMULA.sub(lambda formula: re.sub(r"(?<!\\)[_^]", "", formula[1]), latex)
    return _MARKUP.sub(_replacement, latex)


def _replacement(found: re.Match[str]) -> str:
    if found["reference"]:
        return ""
    if found["accent"]:
        return _expanded(f"{found['accent'].rstrip()}{{{found['dotless'] or found['letter']}}}")
    return _SIGNS[found[0]] if found[0] in _SIGNS else _expanded(found["special"] or found[0])


@lru_cache(maxsize=4096)
def _expanded(macro: str) -> str:
    try:
        # With empty arguments, as the real ones stay in the text.
        return _converter().latex_to_text(macro + "{}{}")
    except Exception:  # its rules for single macros fail in many ways when arguments are missing
        return " "


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
