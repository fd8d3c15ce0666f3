"""The edits of one command line, whose ids are all those of the model that it is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sktopic.cli._misfits import threshold_option
from sktopic.cli._naming import Texts, by_topic, find_topics, name_option, text_option
from sktopic.cli._options import Decorator, gathered

if TYPE_CHECKING:
    from sktopic.base._topics import Topics


@dataclass(frozen=True)
class Plan:
    """The edits as they were typed."""

    merges: tuple[str, ...]
    drops: tuple[str, ...]
    splits: tuple[str, ...]
    reduce: int | None
    add: int | str | None
    names: Texts
    descriptions: Texts
    threshold: float | None

    @property
    def reshapes(self) -> bool:
        """Whether it changes which topics there are."""
        return any([self.merges, self.drops, self.splits, self.reduce, self.add])

    @property
    def is_empty(self) -> bool:
        """Whether it changes nothing."""
        return not (self.reshapes or self.names or self.descriptions) and self.threshold is None


class Editor:
    """Checks a plan against a model, and carries it out, following each topic to its new id."""

    def __init__(self, plan: Plan, estimator: Any) -> None:
        from sktopic.base._topics import Topics
        from sktopic.editing._wrapping import editable, label

        self.plan, topics = plan, Topics(estimator)
        # Later copies share this one's frozen model, so what `running` sets is taken back in all.
        is_copied = plan.reshapes or not topics.is_ours  # which `editable` refuses
        self.estimator = editable(estimator)[0] if is_copied else estimator
        self.labels = [label(topics, topic) for topic in range(len(topics))]
        self.ids = {topic: topic for topic in range(len(topics))}  # from old to new
        self.done: list[str] = []

        self.groups = [find_topics(topics, text) for text in plan.merges]
        if any(len(group) < 2 for group in self.groups):
            raise click.UsageError("--merge needs two topics or more, as in --merge 3,8.")
        self.dropped = sorted({k for text in plan.drops for k in find_topics(topics, text)})
        self.parts = dict(pair for text in plan.splits for pair in _parts(topics, text))
        self.names = by_topic(topics, plan.names, "--name")
        self.descriptions = by_topic(topics, plan.descriptions, "--describe")
        used = {*self.parts, *self.names, *self.descriptions}.union(*self.groups)
        if both := used.intersection(self.dropped):
            raise click.UsageError(
                f"Topic {min(both)} is dropped, but another option edits it. Leave one of them out."
            )

    @property
    def model(self) -> Any:
        """The topic model as it is now."""
        from sktopic.base._locate import locate

        return locate(self.estimator).model

    def run(self, X: Any, file: Path | None) -> None:
        """Merge, drop, reduce, name, split and add, in that order."""
        from sktopic import editing

        if self.groups:
            self._regroup(editing.merge_topics(self.estimator, self.groups))
            self.done += [f"Merged {self._listed(group, ' + ')}." for group in self.groups]
        if self.dropped:
            self._regroup(editing.drop_topics(self.estimator, [self.ids[k] for k in self.dropped]))
            self.done.append(f"Dropped {self._listed(self.dropped, ', ')}.")
        if self.plan.reduce:
            self._reduce(X, self.plan.reduce)
        self._set_texts()
        for topic, n in self._by_new_id(self.parts, "--split").items():
            self.estimator = editing.split_topic(self.estimator, X, topic, n)
            n_topics = len(self.model.components_)
            parts = ", ".join(map(str, [topic, *range(n_topics - n + 1, n_topics)]))
            whole = self._listed(self.old_ids(topic), " + ")
            self.done.append(f"Split {whole} into the topics {parts}.")
        if (threshold := self.plan.threshold) is not None:
            self.model.fit_threshold_ = threshold
            self.done.append(f"Set the threshold to {100 * threshold:g}%.")
        if self.plan.add:
            n_edits = len(self.model.edits_)
            self.estimator = editing.add_topics(self.estimator, X, self.plan.add)  # type: ignore[arg-type]
            self.done += self.model.edits_[n_edits:] or [f"Found no new topic in {file}."]

    def old_ids(self, topic: int) -> list[int]:
        """Return the topics of the given model that went into one of the new."""
        return [old for old, new in self.ids.items() if new == topic]

    def _regroup(self, estimator: Any) -> None:
        self.estimator = estimator
        targets = self.model._edits[-1].targets.tolist()
        self.ids = {old: targets[new] for old, new in self.ids.items() if targets[new] >= 0}

    def _reduce(self, X: Any, n: int) -> None:
        from sktopic.editing import reduce_topics

        if n >= (n_before := len(self.model.components_)):
            raise ValueError(f"--reduce needs a number below the {n_before} topics that there are.")
        before = self.ids
        self._regroup(reduce_topics(self.estimator, X, n))
        self.done.append(f"Reduced {n_before} topics to {n}.")
        for group in map(self.old_ids, range(n)):
            if len({before[topic] for topic in group}) > 1:
                self.done.append(f"Merged {self._listed(group, ' + ')}.")

    def _set_texts(self) -> None:
        self.model.set_topic_names(self._by_new_id(self.names, "--name"))
        self.model.set_topic_descriptions(self._by_new_id(self.descriptions, "--describe"))
        for what, texts in ("name", self.names), ("description", self.descriptions):
            for topic, text in texts.items():
                new = f"the {what} {text!r}" if text else f"no {what}"
                self.done.append(f"Gave {self.labels[topic]} {new}.")

    def _by_new_id(self, values: dict[int, Any], flag: str) -> dict[int, Any]:
        result: dict[int, Any] = {}
        for topic, value in values.items():
            if result.setdefault(new := self.ids[topic], value) != value:
                merged = ", ".join(map(str, self.old_ids(new)))
                raise click.UsageError(f"The topics {merged} are merged. Give them one {flag}.")
        return result

    def _listed(self, topics: list[int], joint: str) -> str:
        return joint.join(self.labels[topic] for topic in topics)


def _parts(topics: "Topics", text: str) -> list[tuple[int, int]]:
    listed, sign, n = text.partition("=")
    if sign and not (n.strip().isdecimal() and int(n) > 1):
        raise click.UsageError("--split takes 2 parts or more after a topic, as in --split 5=3.")
    return [(topic, int(n or 2)) for topic in find_topics(topics, listed)]


def _parse_count(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None or text == "auto":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(f"{text!r} is not a positive whole number.")
    return int(text)


def _repeated(flag: str, name: str, metavar: str, help: str) -> Decorator:
    return click.option(flag, name, metavar=metavar, multiple=True, help=f"{help} May be repeated.")


plan_options = gathered(
    "plan",
    Plan,
    _repeated("--merge", "merges", "IDS", "Merge these topics into one, as in 3,8."),
    _repeated("--drop", "drops", "IDS", "Remove these topics; their documents then get none."),
    _repeated(
        "--split", "splits", "ID[=N]", "Split a topic into 2 or N, by the documents in FILE."
    ),
    click.option(
        "--reduce",
        type=click.IntRange(min=1),
        metavar="N",
        help="Merge the topics that are most alike in FILE, until N are left.",
    ),
    click.option(
        "--add",
        metavar="[N]",
        callback=_parse_count,
        help="Add the new topics that FILE has, or N of them.",
    ),
    name_option,
    text_option("--describe", "descriptions", "ID=TEXT", "Describe a topic, for the codebook."),
    threshold_option,
)
