"""The pages for uploading a file, looking at it and choosing its columns."""

import re
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from sktopic.dashboard._corpora import BUILT_IN, Corpus, Upload, look_at
from sktopic.dashboard._pages import board

LARGEST_UPLOAD = 200 * 10**6
TOO_LARGE = f"That file is over {LARGEST_UPLOAD // 10**6} MB. Compress it with gzip, or use Python."
LONGEST_TITLE = 150
DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp1257": "Baltic (Windows)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "mac_roman": "Western European (old Mac)",
    "utf-16-le": "UTF-16 without a byte-order mark",
}

blueprint = Blueprint("corpora", __name__)


@blueprint.get("/corpora")
def show(error: str | None = None) -> str:
    """List the corpora, below the form for a new one."""
    return render_template(
        "corpora.html",
        uploads=board().workspace.uploads().values(),
        built_in=BUILT_IN.values(),
        largest=LARGEST_UPLOAD,
        too_large=TOO_LARGE,
        error=error,
    )


@blueprint.post("/corpora")
def upload() -> ResponseReturnValue:
    """Keep a file, and go on to its preview."""
    try:
        file = request.files.get("file")
    except RequestEntityTooLarge:
        return show(TOO_LARGE), 413
    if file is None or not file.filename:
        return show("Choose a file first."), 422
    title = re.split(r"[/\\]", file.filename)[-1][-LONGEST_TITLE:] or "file"
    workspace = board().workspace
    with workspace.receiving(Corpus("", title, [], label="label"), file.stream) as corpus:
        workspace.describe(look_at(corpus, workspace.path(corpus)))
    return redirect(url_for(".preview", key=corpus.key), 303)


@blueprint.get("/corpora/<key>")
def preview(key: str) -> str:
    """Show how a file is read."""
    upload = _find(key)
    return render_template(
        "preview.html", upload=upload, delimiters=DELIMITERS, encodings=ENCODINGS
    )


@blueprint.post("/corpora/<key>")
def choose(key: str) -> ResponseReturnValue:
    """Read a file in another way. Experiments that exist keep theirs."""
    workspace = board().workspace
    corpus = replace(_find(key).corpus, label=request.form.get("label") or None, options=_options())
    upload = look_at(corpus, workspace.path(corpus))
    workspace.describe(upload)
    board().supervisor.notice_changes()  # experiments may have waited for the encoding
    if "use" in request.form and not upload.preview.problem:
        return redirect(url_for("create.show", corpus=key), 303)
    return redirect(url_for(".preview", key=key), 303)


@blueprint.post("/corpora/<key>/delete")
def delete(key: str) -> ResponseReturnValue:
    """Remove a file that no experiment needs."""
    corpus, workspace = _find(key).corpus, board().workspace
    for experiment in workspace.experiments():
        if experiment.plan.corpus.key == corpus.key:
            abort(409, f"The experiment “{experiment.name}” uses this file. Delete that first.")
    workspace.delete_upload(key)
    board().supervisor.notice_changes()
    return redirect(url_for(".show"), 303)


def _find(key: str) -> Upload:
    return board().workspace.uploads().get(key) or abort(404, "There is no such file any more.")


def _options() -> dict[str, Any]:
    """Return the arguments of `read_corpus` that a form may set, none of which is a path."""
    options: dict[str, Any] = {
        name: request.form.get(name) for name in ("text_column", "encoding", "delimiter", "sheet")
    }
    options["header_row"] = request.form.get("header_row", type=int)
    return {name: value for name, value in options.items() if value}
