"""The prose and the cross-references of a numpydoc docstring."""

import inspect
import re
from itertools import groupby

PROSE_SECTIONS = ("", "Notes")  # the rest is mostly types, code and citations

_HEADING = re.compile(r"^ *([A-Z][A-Za-z ]*)\n *-{3,} *$", re.M)
_NOT_PROSE = re.compile(
    r"""
    ^(?P<indent>\ *)\.\.\ .*(?:\n(?:(?P=indent)\ +.*|\ *$))*   # a directive and its block
    | ::\ *\n(?:\ *\n)*(?:\ +.*\n?|\n)+                        # a literal block
    | ^\ *>>>.*(?:\n\ *\S.*)*                                  # an example and its output
    | ^[\w., ]+(?:\ =\ [\w.]+)?\(.*\)(?:\ ->.*)?$              # a signature
    | ^\ *(?:\w+(?:,\ \w+)*\ :\ .*|[-=+|\ ]{4,})$              # a parameter, a table's rule
    | (?::[\w:]+:)?(?:``.*?``|`[^`]*`_{0,2})                   # code, formulas, references
    | \[\w+\]_ | \\\w+ | https?://\S+ | \*+
    | \b\w+(?:[_.]\w+)+\b                                      # a name from the code
    """,
    re.M | re.X,
)
_BOILERPLATE = re.compile(r"Read more in|User Guide|generic methods|Beginning in SciPy")
_ARRAY_API_NOTICE = "**Array API Standard Support**"
_NAMES = re.compile(r"^(?:(?::\w+:)?`?~?[A-Za-z_][\w.]*+`?,? *)++(?=:|$)", re.M)


def sections(docstring: str) -> dict[str, str]:
    """Split a docstring by its headings; the opening has the heading ""."""
    opening, *rest = _HEADING.split(inspect.cleandoc(docstring))
    return {"": opening} | {
        name.title(): body for name, body in zip(rest[::2], rest[1::2], strict=True)
    }


def prose(parts: dict[str, str]) -> list[str]:
    """Return the description and the notes as plain paragraphs."""
    paragraphs = []
    for name in PROSE_SECTIONS:
        blocks = parts.get(name, "").partition(_ARRAY_API_NOTICE)[0].split("\n\n")
        text = "\n\n".join(block for block in blocks if not _BOILERPLATE.search(block))
        lines = _NOT_PROSE.sub(" ", text).splitlines()
        for has_words, run in groupby(lines, key=lambda line: bool(line.strip())):
            if has_words:
                paragraphs.append(" ".join(" ".join(run).split()))
    return paragraphs


def see_also(parts: dict[str, str]) -> list[str]:
    """Return the names that the "See Also" section lists."""
    entries = " ".join(_NAMES.findall(parts.get("See Also", "")))
    return re.findall(r"[A-Za-z_][\w.]*", re.sub(r":\w+:", " ", entries))
