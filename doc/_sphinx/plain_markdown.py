"""Lets the pages be plain Markdown, which a git host shows as well as Sphinx does."""

import re
from pathlib import Path


def link_examples(app, page: str, source: list[str]) -> None:
    """Point the links to examples/ at the gallery that is made from it."""
    source[0] = re.sub(r"\]\(\.\./examples/(\w+)\.py\)", r"](gallery/\1.rst)", source[0])
    source[0] = source[0].replace("](../examples)", "](gallery/index.rst)")


def add_contents(app, page: str, source: list[str]) -> None:
    """Make the sidebar from index.md: a part for each section, a page for each table row."""
    if page == "index":
        for section in source[0].split("\n## ")[1:]:
            caption = section.partition("\n")[0]
            pages = "\n".join(re.findall(r"^\| \[.*?\]\((.*?)\.\w+\)", section, re.MULTILINE))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def add_subpages(app, page: str, source: list[str]) -> None:
    """Put the pages of a folder under the page that has its name."""
    if Path(app.srcdir, page).is_dir() and page != "api":  # that one has an order of its own
        source[0] += f"\n```{{toctree}}\n:hidden:\n:glob:\n\n{page}/*\n```\n"


def setup(app) -> None:
    """Register the extension."""
    app.connect("source-read", link_examples)
    app.connect("source-read", add_contents)
    app.connect("source-read", add_subpages)
