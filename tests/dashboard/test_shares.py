"""The download of θ has the rows that `sktopic transform` writes."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from sktopic.cli import main
from sktopic.dashboard._board import Board
from sktopic.dashboard._supervisor import Supervisor
from sktopic.dashboard._workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TEXTS = ["cat dog mouse pet", "bank loan rate debt"] * 6 + [""]
IDS = {"distinct": [*range(1, 14)], "repeated": [*range(1, 13), 12], "missing": None}


@pytest.fixture
def download(tmp_path):
    """Return a way to get a trial's θ as records, having checked it against the command's."""

    def get(client, trial, file):
        model, shares = tmp_path / "model.sktopic", tmp_path / "shares.csv"
        model.write_bytes(client.get(f"{trial}/model.sktopic").data)
        assert main(["transform", str(model), str(file), "--output", str(shares)]) == 0
        content = client.get(f"{trial}/theta.csv").data
        assert content == shares.read_bytes()
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    return get


@pytest.fixture
def fit(client, board, fields, work):
    """Return a way to fit two topics to TEXTS with these ids; it gives the trial and its folder."""

    def run(ids, model="LDA"):
        records = [{"Text": text, "tags": ["=a"], "label": i % 2} for i, text in enumerate(TEXTS)]
        for record, id_ in zip(records, ids or [], strict=False):
            record["ID"] = id_
        client.post("/corpora", data={"file": (io.BytesIO(json.dumps(records).encode()), "a.json")})
        changes = {"corpus": "2", "searched": [], "fixed.n_components": "2"}
        client.post("/new", data=fields(changes, model))
        work("1")
        return "/experiments/1/trials/0", board.workspace.experiments()[0].folder / "trial-0"

    return run


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
def test_each_document_gets_its_own_shares(ids, fit, client, board, download):
    trial, folder = fit(ids)
    rows = download(client, trial, file := board.workspace.own / "uploads/2/upload.json")
    assert [row["Text"] for row in rows] == TEXTS
    assert [row["top_topic"] for row in rows] in (["0", "1"] * 6 + [""], ["1", "0"] * 6 + [""])
    names = [f"Document {row}" for row in range(1, 14)]
    if ids:
        assert [row["ID"] for row in rows] == (names := list(map(str, ids)))
        shown = client.get(f"{trial}/views.json").json["documents"]
        assert {document["id"] for document in shown} >= set(names[:12])

    kept = (folder / "ids.json").read_bytes()
    (folder / "ids.json").write_text(json.dumps(list(map(str, range(13)))), encoding="utf-8")
    assert download(client, trial, file) == rows  # that is what version 1 stored for a repeat
    (folder / "ids.json").write_bytes(kept)
    file.unlink()
    _, *bare = csv.reader(client.get(f"{trial}/theta.csv").text.splitlines())
    assert bare == [[n, row["lda0"], row["lda1"]] for n, row in zip(names, rows, strict=True)]


@pytest.mark.parametrize("model", ["SupervisedLDA", "NMF", "LSI"])
def test_other_models_give_the_commands_rows_too(model, fit, client, board, download):
    trial, _ = fit(IDS["repeated"], model)
    first, *_ = download(client, trial, board.workspace.own / "uploads/2/upload.json")
    assert ("prediction" in first) == (model == "SupervisedLDA")


def test_a_file_that_was_once_cut_into_other_documents(fit, client, board, download):
    trial, folder = fit(None)
    rows = download(client, trial, file := board.workspace.own / "uploads/2/upload.json")
    np.save(folder / "theta.npy", np.full((15, 2), 0.5))  # as with a survey's two more headers
    assert download(client, trial, file) == rows


def test_an_experiment_of_version_1(tmp_path, visit, download):
    shutil.copytree(Path(__file__).parents[1] / "data/dashboard-v1", tmp_path / "old")
    workspace = Workspace(tmp_path / "old")
    client, trial = visit(Board(workspace, Supervisor(workspace))), "/experiments/1/trials/1"
    rows = download(client, trial, file := workspace.own / "uploads/1/upload.csv")
    assert list(rows[0])[:4] == ["text", "label", "top_topic", "top_topic_name"]
    theta = np.load(workspace.own / "experiments/1-1/trial-1/theta.npy")
    assert [float(row["first"]) for row in rows] == theta[:, 0].tolist()
    file.unlink()
    assert client.get(f"{trial}/theta.csv").text.splitlines()[1].startswith('"Document 1",')


def test_the_model_remembers_the_column_that_was_chosen(client, board, fields, work, download):
    client.post("/corpora/1", data={"text_column": "Disliked"})
    client.post("/new", data=fields({"searched": []}))
    work("1")
    download(client, "/experiments/1/trials/0", board.workspace.own / "uploads/1/upload.csv")
