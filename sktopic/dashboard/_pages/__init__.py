"""The pages, a module each, and how they find what a request names."""

from flask import abort, current_app

from sktopic.dashboard._board import Board, Entry
from sktopic.dashboard._workspace import Experiment

__all__: list[str] = []


def board() -> Board:
    """Return the board that this application shows."""
    return current_app.extensions["board"]


def find(key: str) -> Entry:
    """Return the entry with this key."""
    return board().entries().get(key) or abort(404, "There is no such experiment any more.")


def own(entry: Entry) -> Experiment:
    """Return an entry's experiment, for what cannot be done with a bare journal."""
    return entry.experiment or abort(409, "This search was run outside the dashboard.")
