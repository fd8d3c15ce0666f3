"""What the manual shows, as lines of words. Run this file to add what is new to the listing."""

import inspect
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path

import click

import sktopic
from sktopic.base import BaseTopicModel, LikelihoodMixin, TopicTags
from sktopic.cli import group

LISTING = Path(__file__).with_suffix(".txt")
HEADER = """\
# What every later release keeps. Do not edit: `python tests/public_surface.py` adds what is new.
# After (), "name=" is optional, and what follows * goes by keyword. A model also has what is listed
# for its bases, and what it inherits from scikit-learn.
"""
FOR_SCIKIT_LEARN = r"set_\w+_request|get_metadata_routing|get_n_splits"  # to call, not for users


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


def _library():
    """List each name where the API reference has it: in ``sktopic``, or else in its package."""
    inner = (m.name for m in pkgutil.iter_modules(sktopic.__path__, "sktopic."))
    for package in [sktopic, *(import_module(name) for name in inner if "._" not in name)]:
        names = sorted(set(package.__all__) - set(() if package is sktopic else sktopic.__all__))
        yield f"{package.__name__} names", names
        for name in names:
            if (value := getattr(package, name)).__module__.startswith("sktopic."):
                describe = _class if inspect.isclass(value) else _function
                yield from describe(f"{package.__name__}.{name}", value)


def _class(path, cls):
    # A display comes from its class methods, and tags from a model.
    if not (inspect.isabstract(cls) or cls is TopicTags or path.endswith("Display")):
        yield from _function(path, cls)
    members = _members(cls)
    bases = [base for base in (BaseTopicModel, LikelihoodMixin) if base in cls.__mro__[1:]]
    for common in map(_members, bases):
        members = {k: v for k, v in members.items() if common.get(k, "absent") != v}
    attributes = [name for name, lines in members.items() if not lines]
    yield f"{path} has", [*(base.__name__ for base in bases), *attributes]
    for lines in members.values():
        yield from ((f"{path}.{subject}", words) for subject, words in lines)


def _members(cls):
    """Return the lines of each of our own methods, and none for each attribute."""
    section = inspect.getdoc(cls).partition("Attributes\n")[2].partition("\n\n")[0]
    entries = " ".join(re.findall(r"^(\w[\w, ]*) : ", section, re.M))
    members = {name: [] for name in re.findall(r"\w+", entries)}
    ours = (base for base in cls.__mro__ if base.__module__.startswith("sktopic."))
    for name in {name for base in ours for name in vars(base) if name[0] != "_"}:
        if isinstance(getattr(cls, name), property):
            members[name] = []
        elif inspect.isroutine(getattr(cls, name)) and not re.fullmatch(FOR_SCIKIT_LEARN, name):
            members[name] = list(_function(name, getattr(cls, name)))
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


if __name__ == "__main__":
    surface = present()
    if faults := broken(listed(), surface):
        sys.exit("\n".join(["These are promised, so the listing was not changed:", *faults]))
    lines = (f"{subject}: {' '.join(words)}\n" for subject, words in surface.items())
    LISTING.write_text(HEADER + "".join(lines), encoding="utf-8", newline="\n")
