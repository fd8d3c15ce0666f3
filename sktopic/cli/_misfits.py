"""The documents that fit no topic: the option that says how many may, and what is told of them."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sktopic.cli._reading import Reader
from sktopic.cli._terminal import note

if TYPE_CHECKING:
    import pandas as pd

    from sktopic.inspection._reading import Reading

WORDS_SHOWN, MOST_COUNTED = 10, 100_000


def _parse_threshold(context: click.Context, option: click.Parameter, text: str | None) -> object:
    if text is None:
        return None
    number = text.strip().removesuffix("%")
    try:
        share = float(number.replace(",", ".")) / (1 if number == text.strip() else 100)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise click.BadParameter(f"{text!r} is not a share from 0 to 1, such as 0.05 or 5%.")
    return share


threshold_option = click.option(
    "--threshold",
    metavar="SHARE",
    callback=_parse_threshold,
    help="Leave out about this share of ordinary documents, as fitting no topic, such as 0.1 or "
    "10%.  [default: the model's]",
)


def edit_command(model_file: Path, file: Path, reader: Reader, *options: str) -> str:
    """Return a line that runs ``sktopic edit`` on a file that is read as it was now."""
    words = ["sktopic", "edit", str(model_file), str(file), *options]
    for name, value in vars(reader).items():
        flag = "--passages" if name == "split" else f"--{name.replace('_', '-')}"
        if isinstance(value, bool):
            words.append(flag if value else f"--no-{name}")
        elif isinstance(value, list):
            words += flag, ",".join(value)
        elif value is not None:
            for each in value if isinstance(value, tuple) else [value]:
                words += flag, str(each)
    return shlex.join(words)


class Misfits:
    """Counts the documents that fit no topic, and their unknown words, chunk by chunk."""

    def __init__(self, threshold: float) -> None:
        self.threshold, self.n_documents, self.n_judged = threshold, 0, 0
        self.reasons, self.words = Counter[str](), Counter[str]()

    def add(self, reading: "Reading", assigned: "pd.DataFrame") -> None:
        """Take in some documents, with their rows of `assign_topics`."""
        from sktopic.inspection._assignments import DROPPED, NO_FIT, unknown_words

        reasons = assigned["reason"].to_numpy()
        self.n_documents += len(reasons)
        self.n_judged += int((assigned["fit"].notna().to_numpy() & (reasons != DROPPED)).sum())
        self.reasons.update(filter(None, reasons))
        if (is_misfit := reasons == NO_FIT).any():
            self.words += unknown_words(reading, is_misfit)
        if len(self.words) > MOST_COUNTED:
            self.words = Counter(dict(self.words.most_common(MOST_COUNTED // 2)))

    def announce(self, unit: str, command: str) -> None:
        """Say how many there were, and give the command that looks for new topics among them."""
        from sktopic.editing._novelty import FEWEST
        from sktopic.inspection._assignments import DROPPED, NO_FIT

        n, expected = self.reasons[NO_FIT], round(self.threshold * self.n_judged)
        line = f"{n:,} of {self.n_documents:,} {unit} fit no topic ({n / self.n_documents:.0%})"
        if self.n_judged and self.threshold:
            line += f"; about {expected:,} are to be expected with nothing new"
        note(f"{line}.")
        if frequent := [f"{w} ({k:,})" for w, k in self.words.most_common(WORDS_SHOWN) if k > 1]:
            note(f"Their most frequent unknown words: {', '.join(frequent)}.")
        if n_dropped := self.reasons[DROPPED]:
            note(f"Another {n_dropped:,} belong{'s' * (n_dropped == 1)} to a dropped topic.")
        if (n >= FEWEST and n > expected) or max(self.words.values(), default=0) >= FEWEST:
            note(f"To look for new topics, run: {command}")
