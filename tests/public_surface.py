"""Everything that is public, as lines of words. Run this file to add what is new to the listing."""

import inspect
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import click

import sktopic
from sktopic.base import BaseTopicModel
from sktopic.cli import group
from sktopic.dashboard._app import create_app

LISTING = Path(__file__).with_suffix(".txt")
HEADER = """\
# What every later release keeps. Do not edit: `python tests/public_surface.py` adds what is new.
# After (), "name=" is optional, and what follows * goes by keyword. A model also has what is listed
# for BaseTopicModel (NMF and LSI have no perplexity), and what it inherits from scikit-learn.
"""


def listed():
    lines = LISTING.read_text(encoding="utf-8").splitlines()
    pairs = (line.split(": ") for line in lines if not line.startswith("#"))
    return {subject: words.split() for subject, words in pairs}


def present():
    source = "".join(p.read_text("utf-8") for p in Path(sktopic.__path__[0]).rglob("*.py"))
    found = {
        **dict(_library()),
        **dict(_command("sktopic", group)),
        "scorers": sktopic.metrics.get_scorer_names(),
        "environment": sorted(set(re.findall(r'"(SKTOPIC_\w+)"', source))),
        **{f"dashboard {method}": sorted(_routes(method)) for method in ("GET", "POST")},
    }
    return {subject: words for subject, words in found.items() if words}


def broken(old, new):
    """Return what code that was written for the old surface would miss in the new one."""
    faults = []
    for subject, words in old.items():
        now = new.get(subject, [])
        lost = _offers(subject, words) - _offers(subject, now)
        faults += [f"{subject} has lost {word}" for word in sorted(lost)]
        if subject.endswith("()"):
            demanded = (word for word in now if word not in words and word[-1] != "=")
            faults += [f"{subject} now requires {word}" for word in demanded if word[0] != "*"]
    return faults


def _offers(subject, words):
    if not subject.endswith("()") or not words:
        return set(words)
    names = [word.rstrip("=") for word in words]
    n_positional = next(i for i, name in enumerate([*names, "*"]) if name.startswith("*"))
    places = (f"{name} as argument {i + 1}" for i, name in enumerate(names[:n_positional]))
    return {"its existence", *words, *names, *places} - {"*"}


def _modules(module):
    yield module
    for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not inner.name.startswith("_"):
            yield from _modules(import_module(f"{module.__name__}.{inner.name}"))


def _library():
    modules, seen = list(_modules(sktopic)), set()
    yield "modules", [module.__name__ for module in modules]
    for module in modules:
        yield f"{module.__name__} names", sorted(module.__all__)
        for name in sorted(module.__all__):
            value = getattr(module, name)
            if value not in seen and value.__module__.startswith("sktopic."):
                seen.add(value)
                describe = _class if inspect.isclass(value) else _function
                yield from describe(f"{module.__name__}.{name}", value)


def _class(path, cls):
    yield from _function(path, cls)
    members = _members(cls)
    if BaseTopicModel in cls.__mro__[1:]:
        common = _members(BaseTopicModel)
        members = {k: v for k, v in members.items() if common.get(k, "absent") != v}
        yield f"{path} bases", ["BaseTopicModel"]
    yield f"{path} attributes", [name for name, lines in members.items() if not lines]
    for lines in members.values():
        yield from ((f"{path}.{subject}", words) for subject, words in lines)


def _members(cls):
    """Return the lines of each of our own methods, and none for each attribute."""
    members = {name: [] for name in re.findall(r"^(\w+_) : ", inspect.getdoc(cls), re.M)}
    ours = (base for base in cls.__mro__ if base.__module__.startswith("sktopic."))
    for name in {name for base in ours for name in vars(base)}:
        is_scikit_learns = re.fullmatch(r"set_\w+_request", name)
        if not (name[0] == "_" or is_scikit_learns or name in inspect.signature(cls).parameters):
            value = getattr(cls, name)
            members[name] = list(_function(name, value)) if callable(value) else []
    return dict(sorted(members.items()))


def _function(path, function):
    words = []
    for name, parameter in inspect.signature(function).parameters.items():
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        if parameter.kind is parameter.KEYWORD_ONLY and not any(w[0] == "*" for w in words):
            words.append("*")
        if name != "self":
            words.append(stars + name + "=" * (parameter.default is not parameter.empty))
    yield f"{path}()", words or ["*"]
    types = re.findall(r"^(\w+) : (.*?)(?:, default=.*)?$", inspect.getdoc(function) or "", re.M)
    choices = (f"{name}={c}" for name, type_ in types for c in re.findall(r'"(\S+?)"', type_))
    yield f"{path} choices", sorted(choices)


def _command(path, command):
    arguments, options, choices = [], [], []
    for parameter in command.params:
        is_argument = isinstance(parameter, click.Argument)
        names = [parameter.name.upper()] if is_argument else parameter.opts
        words = [name + "=" * (not parameter.required) for name in names + parameter.secondary_opts]
        (arguments if is_argument else options).extend(words)
        choices += [f"{names[-1]}={choice}" for choice in getattr(parameter.type, "choices", ())]
    yield f"command {path}()", [*arguments, "*", *options]
    yield f"command {path} choices", choices
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)


def _routes(method):
    for rule in create_app(SimpleNamespace(supervisor=None)).url_map.iter_rules():
        if method in rule.methods and not re.search(r"^/static/|\.js$", rule.rule):
            start, *options = re.split(r"<any\((.*)\):\w+>$", rule.rule)
            ends = re.findall(r"[\w.]+", "".join(options)) or [""]
            yield from (re.sub(r"<\w+:", "<", start) + end for end in ends)


if __name__ == "__main__":
    surface = present()
    if faults := broken(listed(), surface):
        sys.exit("\n".join(["These are promised, so the listing was not changed:", *faults]))
    lines = (f"{subject}: {' '.join(words)}\n" for subject, words in surface.items())
    LISTING.write_text(HEADER + "".join(lines), encoding="utf-8", newline="\n")
