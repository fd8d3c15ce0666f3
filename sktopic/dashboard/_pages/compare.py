"""The page that compares experiments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template, request

from sktopic.dashboard import _charts
from sktopic.dashboard._board import Entry
from sktopic.dashboard._pages import board
from sktopic.dashboard._table import score_names, trial_table

N_CHOSEN_AT_FIRST = 4

blueprint = Blueprint("compare", __name__)


@blueprint.get("/compare")
def show() -> str:
    """Show the chosen experiments, or else the latest."""
    entries = [entry for entry in board().entries().values() if entry.trials.best is not None]
    latest = sorted(entries, key=lambda entry: entry.trials.changed)[-N_CHOSEN_AT_FIRST:]
    keys = request.args.getlist("e") or [entry.key for entry in latest]
    chosen = [entry for entry in entries if entry.key in keys]
    if not chosen:
        return render_template("compare.html", entries=entries, chosen=[])

    keys, withheld = [entry.key for entry in chosen], _incomparable(chosen)
    scores = [name for name in score_names(chosen) if name not in withheld]
    if not scores:
        return render_template("compare.html", entries=entries, chosen=keys, withheld=withheld)

    score = _asked("score", scores)
    other = _asked("against", [name for name in scores if name != score] or [score])
    boxed = keys.index(_asked("boxes", keys))
    conditions = {_conditions(entry.trials.header) for entry in chosen}
    return render_template(
        "compare.html",
        entries=entries,
        chosen=keys,
        may_change=any(entry.may_change for entry in chosen),
        is_uneven=len(conditions) > 1,
        withheld=withheld,
        scores=scores,
        score=score,
        other=other,
        boxed=chosen[boxed],
        best_so_far=_charts.best_so_far(chosen, score),
        boxes=_charts.boxes(chosen[boxed], boxed, score),
        pareto=_charts.pareto(chosen, score, other) if other != score else None,
        table=replace(trial_table(chosen, request.args, score), scores=scores),
    )


def _incomparable(entries: Sequence[Entry]) -> list[str]:
    """Name the likelihoods that not all trials took over the same tokens."""
    return [
        name
        for name in score_names(entries)
        if len(set().union(*(entry.trials.vocabularies.get(name, ()) for entry in entries))) > 1
    ]


def _conditions(header: dict[str, Any]) -> str:
    # In version 1, a coherence counted words in the test fold alone.
    counts_in_folds = header["version"] == 1 and header["n_folds"] > 1
    return repr((header["data"], header["folds"], counts_in_folds))


def _asked(name: str, allowed: Sequence[str]) -> str:
    return value if (value := request.args.get(name, "")) in allowed else allowed[0]
