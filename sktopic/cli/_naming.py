"""Topics as people type them, and giving them names: for ``topics`` and ``edit``."""

import re
from typing import TYPE_CHECKING, Any

import click

from sktopic.cli._options import Decorator
from sktopic.cli._terminal import shows_bars
from sktopic.cli._values import split_assignment

if TYPE_CHECKING:
    from sktopic.base._topics import Topics

Texts = list[tuple[str, str]]  # each after the topic that it is for
_SEPARATOR = r"[\s,+]"


def text_option(flag: str, name: str, metavar: str, help: str) -> Decorator:
    """Return an option that gives a topic a text, and may be repeated."""

    def parse(context: click.Context, option: click.Parameter, texts: list[str]) -> Texts:
        return list(map(split_assignment, texts))

    help = f"{help} May be repeated."
    return click.option(flag, name, metavar=metavar, multiple=True, callback=parse, help=help)


name_option = text_option("--name", "names", "ID=NAME", "Name a topic.")
propose_option = click.option(
    "--propose-names", is_flag=True, help="Name unnamed topics by phrases in FILE."
)


def find_topics(topics: "Topics", text: str) -> list[int]:
    """Return the ids in a list of ids and names, such as "3,8", "3 8" or "sport + 8"."""
    exact = {" ".join(name.split()): topic for topic, name in enumerate(topics.names)}
    exact |= {str(topic): topic for topic in range(len(topics))}  # before a name such as "3"
    longest_first = sorted(exact, key=len, reverse=True)  # since a name may hold a separator
    groups = "|".join(f"({re.escape(name)})" for name in longest_first)
    pattern, rest, found = re.compile(rf"(?:{groups})(?={_SEPARATOR}|$)", re.I), text, []
    while rest := " ".join(rest.split()).lstrip(" ,+"):
        if match := pattern.match(rest):
            found.append(exact.get(match[0], exact[longest_first[(match.lastindex or 1) - 1]]))
        elif match := re.match(rf"\d+(?={_SEPARATOR}|$)", rest):
            found.append(topics.check_id(int(match[0])))
        else:
            topics.check_id(re.split("[,+]", rest)[0].strip())
        rest = rest[match.end() if match else len(rest) :]
    if not found:
        raise ValueError(f"{text!r} has no topic. Give ids or names, as in 3,8.")
    return list(dict.fromkeys(found))


def by_topic(topics: "Topics", texts: Texts, flag: str) -> dict[int, str | None]:
    """Return the values of a `text_option` by id. An empty one takes a topic's text away."""
    result: dict[int, str | None] = {}
    for key, text in texts:
        try:
            (topic,) = find_topics(topics, key)
        except ValueError:
            if key.isdecimal():
                raise
            raise click.BadParameter(
                f"{key!r} is not one topic. Write a topic's id before its name or description, "
                "as in 3=sport.",
                param_hint=flag,
            ) from None
        result[topic] = text.strip() or None
    return result


def name_unnamed(estimator: Any, X: Any, language_model: Any = None) -> None:
    """Give each topic that has no name a proposed one."""
    from sktopic.base._locate import locate
    from sktopic.inspection import propose_names

    names = propose_names(estimator, X, language_model=language_model, verbose=shows_bars())
    locate(estimator).model.set_topic_names(names)
