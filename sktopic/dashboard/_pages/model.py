"""What can be done with one trial's model: fitting it, naming its topics, downloading it."""

from threading import Lock
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from sktopic.dashboard._corpora import UNREADABLE
from sktopic.dashboard._fitted import REPORT, FittedModel
from sktopic.dashboard._form import LONGEST_NAME
from sktopic.dashboard._pages import board, find, own
from sktopic.dashboard._workspace import Experiment

blueprint = Blueprint("model", __name__, url_prefix="/experiments/<key>/trials/<int:trial>")
_renaming = Lock()


@blueprint.post("/fit")
def fit(key: str, trial: int) -> ResponseReturnValue:
    """Go to a trial, having asked for its model if that can be fitted and is not."""
    entry = find(key)
    experiment, trials = entry.experiment, entry.trials.history.trials
    can_be_fitted = trial < len(trials) and trials[trial].error is None
    if experiment and can_be_fitted and not FittedModel(experiment.folder, trial).exists:
        board().workspace.want_model(experiment, trial)
        board().supervisor.notice_changes()
    return redirect(url_for("experiment.show", key=key, trial=trial), 303)


@blueprint.get("/views.json")
def views(key: str, trial: int) -> Response:
    """Send the data of the report's views."""
    _, model = _fitted(key, trial)
    return send_file(model.folder / REPORT)


@blueprint.post("/names")
def rename(key: str, trial: int) -> ResponseReturnValue:
    """Name a topic, or take its name away."""
    (experiment, model), workspace = _fitted(key, trial), board().workspace
    topic, name = request.form.get("topic", -1, type=int), request.form.get("name", "").strip()
    if len(name) > LONGEST_NAME:
        abort(422, f"Use at most {LONGEST_NAME} characters.")
    with _renaming:
        try:
            renamed = model.load(workspace.model(experiment, trial).names)
            renamed.set_topic_names({topic: name or None})
        except ValueError as error:
            abort(422, str(error))
        workspace.name_topics(experiment, trial, renamed.topic_names_)
    return "", 204


@blueprint.get("/<any('model.sktopic', 'theta.csv', 'report.html'):file>")
def download(key: str, trial: int, file: str) -> Response:
    """Send the model, θ or the report, with the topics' names."""
    experiment, model = _fitted(key, trial)
    names = board().workspace.model(experiment, trial).names
    match file:
        case "model.sktopic":
            response = Response(model.model_file(names), mimetype="application/octet-stream")
        case "theta.csv":
            response = Response(model.theta_file(names, _corpus(experiment)), mimetype="text/csv")
        case _:
            response = Response(model.report_file(names, experiment.name), mimetype="text/html")
    name = f"experiment-{experiment.id}-trial-{trial}-{file}"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _corpus(experiment: Experiment) -> Any | None:
    """Read an experiment's documents, if that can still be done."""
    corpus = experiment.plan.corpus
    try:
        return corpus.recipe(str(board().workspace.path(corpus))).make()
    except UNREADABLE:
        return None


def _fitted(key: str, trial: int) -> tuple[Experiment, FittedModel]:
    entry = find(key)
    experiment = own(entry)
    model = FittedModel(experiment.folder, trial)
    if trial >= len(entry.trials) or not model.exists:
        abort(404, "This trial's model has not been fitted.")
    return experiment, model
