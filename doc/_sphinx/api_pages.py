"""Writes the API reference into doc/api/, from the ``__all__`` of each public package."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from textwrap import indent

import click
from docutils import nodes
from sphinx import addnodes

import sktopic
from sktopic.base import BaseTopicModel, LikelihoodMixin
from sktopic.cli import group

UNLINKED_PAGES = "cli", "migrating"  # there, `evaluate` and `LDA` are commands or others' names


@cache
def public_names() -> dict[str, list[str]]:
    """Return each package's names. What ``sktopic`` itself offers is listed there alone."""
    listed = {"sktopic": sktopic.__all__}
    for module in pkgutil.iter_modules(sktopic.__path__, "sktopic."):
        if "._" not in module.name:
            names = import_module(module.name).__all__
            listed[module.name] = [name for name in names if name not in sktopic.__all__]
    return {package: sorted(names, key=_order) for package, names in listed.items() if names}


def _order(name: str) -> tuple[bool, str]:
    return name[0].islower(), name.lower()


def _title(text: str, rule: str = "=") -> str:
    return f"{text}\n{rule * len(text)}\n\n"


def _methods(cls: type) -> list[str]:
    """List the public methods that sktopic, and no library under it, gives a class."""
    ours = (base for base in cls.__mro__ if base.__module__.startswith("sktopic."))
    names = dict.fromkeys(name for base in ours for name in vars(base) if name[0] != "_")
    routing = re.compile(r"set_\w+_request")  # which scikit-learn adds to its subclasses
    return [n for n in names if inspect.isroutine(getattr(cls, n)) and not routing.fullmatch(n)]


def _class_entry(cls: type) -> Iterator[str]:
    shared: dict[str, str] = {}  # each method that a base's page describes, and its link
    for base in BaseTopicModel, LikelihoodMixin:
        for name in _methods(base) if base in cls.__mro__[1:] else ():
            if inspect.getdoc(getattr(cls, name)) == inspect.getdoc(getattr(base, name)):
                shared.setdefault(name, f":meth:`~sktopic.base.{base.__name__}.{name}`")
    if shared:
        yield f"\n   .. rubric:: Methods\n\n   Inherited: {', '.join(shared.values())}.\n"
    for name in _methods(cls):
        if name not in shared:
            yield f"\n   .. automethod:: {name}\n"


def _command_entries() -> Iterator[str]:
    parent = click.Context(group, info_name="sktopic", terminal_width=88, **group.context_settings)
    for name, command in group.commands.items():
        text = command.get_help(click.Context(command, parent, name))
        yield f"{_title(f'sktopic {name}', '-')}::\n\n{indent(text, '   ')}\n\n"


def _pages() -> Iterator[tuple[str, str]]:
    for package, names in public_names().items():
        module = import_module(package)
        rows = "".join(f"   {name}\n" for name in names)
        contents = "".join(f"   {package}.{name}\n" for name in names)
        page = _title(package) + f".. automodule:: {package}\n\n"
        page += f".. autosummary::\n   :nosignatures:\n\n{rows}\n"
        yield package, page + f".. toctree::\n   :hidden:\n\n{contents}"
        for name in names:
            member = getattr(module, name)
            page = _title(name) + f".. currentmodule:: {package}\n\n"
            if inspect.isclass(member):
                page += f".. autoclass:: {name}\n" + "".join(_class_entry(member))
            else:
                page += f".. autofunction:: {name}\n"
            yield f"{package}.{name}", page
    yield "commands", _title("Commands and options") + "".join(_command_entries())


def write_pages(app) -> None:
    """Write the pages that have changed, and remove those of names that are gone."""
    folder = Path(app.srcdir, "api")
    folder.mkdir(exist_ok=True)
    pages = {folder / f"{name}.rst": text for name, text in _pages()}
    for path in set(folder.iterdir()) - set(pages):
        path.unlink()
    for path, text in pages.items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


def list_packages(app, page: str, source: list[str]) -> None:
    """End api.md with every public name."""
    if page == "api":
        listed = public_names()
        for package, names in listed.items():
            source[0] += f"\n## [{package}](api/{package}.rst)\n\n"
            source[0] += ", ".join(f"`{name}`" for name in names) + "\n"
        source[0] += "\n## [Commands and options](api/commands.rst)\n\n"
        source[0] += "What `sktopic COMMAND --help` prints, for each command.\n"
        contents = "".join(f"api/{name}\n" for name in [*listed, "commands"])
        source[0] += f"\n```{{toctree}}\n:hidden:\n\n{contents}```\n"


def link_names(app, tree: nodes.document) -> None:
    """Link code such as `LDA` or `LDA(...)` to its entry."""
    if app.env.docname in UNLINKED_PAGES:
        return
    homes = {name: package for package, names in public_names().items() for name in names}
    for code in list(tree.findall(nodes.literal)):
        found = re.fullmatch(r"(?:sktopic\.)?(\w+)(\(.*\))?", code.astext())
        is_linked = isinstance(code.parent, (nodes.reference, nodes.inline, addnodes.pending_xref))
        if found and found[1] in homes and not is_linked:
            target = f"{homes[found[1]]}.{found[1]}"
            link = addnodes.pending_xref(refdomain="py", reftype="obj", reftarget=target)
            link += code.deepcopy()
            code.replace_self(link)


def setup(app) -> None:
    """Register the extension."""
    app.setup_extension("sphinx.ext.autosummary")
    app.connect("builder-inited", write_pages)
    app.connect("source-read", list_packages)
    app.connect("doctree-read", link_names)
