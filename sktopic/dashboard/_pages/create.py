"""The page for a new experiment."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sktopic._utils.catalog import models
from sktopic.dashboard import _form
from sktopic.dashboard._corpora import BUILT_IN, SAMPLE, Corpus
from sktopic.dashboard._form import ExperimentForm, usual_plan
from sktopic.dashboard._pages import board, find, own
from sktopic.dashboard._plan import SPLITTERS
from sktopic.dashboard._scores import offered_scores

blueprint = Blueprint("create", __name__)


@blueprint.get("/new")
def show() -> str:
    """Show a fresh form for a model and a corpus, or one filled in like another experiment."""
    corpora = board().workspace.corpora()
    if key := request.args.get("like"):
        plan = own(find(key)).plan
        is_outdated = corpora.get(plan.corpus.key) != plan.corpus
        return _page(ExperimentForm.of(plan), outdated=plan.corpus if is_outdated else None)
    corpus = corpora.get(request.args.get("corpus", ""), BUILT_IN[SAMPLE])
    upload = board().workspace.uploads().get(corpus.key)
    n_documents = upload.preview.n_documents if upload else 0
    plan = usual_plan(ExperimentForm(request.args).model, corpus, n_documents)
    return _page(ExperimentForm.of(plan))


@blueprint.post("/new")
def submit() -> ResponseReturnValue:
    """Queue the experiment or show it as code; or else show its mistakes."""
    form = ExperimentForm(request.form)
    if (plan := form.read(board().workspace.corpora())) is None:
        return _page(form), 422
    if "as_code" in request.form:
        return _page(form, plan.code())
    board().workspace.add(form.name(plan), plan)
    board().supervisor.notice_changes()
    return redirect(url_for("queue.show"), 303)


def _page(form: ExperimentForm, code: str | None = None, outdated: Corpus | None = None) -> str:
    return render_template(
        "create.html",
        form=form,
        code=code,
        outdated=outdated,
        corpora=board().workspace.corpora().values(),
        models=models(),
        preprocessing=_form.PREPROCESSING,
        scores=offered_scores(),
        splitters=SPLITTERS,
        settings=[*_form.SETTINGS, _form.ACQUISITION, _form.SCALARIZATION],
    )
