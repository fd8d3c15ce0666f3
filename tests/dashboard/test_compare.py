"""Scores that the dashboard may set side by side, or keep in one history."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import sktopic
from sktopic.dashboard._board import Board
from sktopic.dashboard._supervisor import Supervisor
from sktopic.dashboard._worker import carry_out
from sktopic.dashboard._workspace import Workspace
from sktopic.model_selection import read_journal
from sktopic.persistence._upgrades import STEPS_ADDED_IN_2

DATA = Path(__file__).parents[1] / "data"
pytestmark = pytest.mark.filterwarnings("ignore:.*fewer than two known")


@pytest.fixture
def old(tmp_path):
    return Workspace(shutil.copytree(DATA / "dashboard-v1", tmp_path / "old"))


def go_on(workspace, experiment, scratch, trial=None, **changes):
    plan = replace(experiment.plan, **changes)
    carry_out(plan.to_json(), workspace.path(plan.corpus), experiment.folder, scratch, trial)


def edit_header(journal, edit):
    header, *trials = journal.read_bytes().splitlines(keepends=True)
    edit(header := json.loads(header))
    journal.write_bytes(b"".join([json.dumps(header).encode() + b"\n", *trials]))


@pytest.mark.parametrize("watch", [["topic_diversity"], []])
def test_perplexities_of_different_vocabularies_are_not_compared(
    client, board, fields, work, watch
):
    common = {"objectives": ["neg_perplexity"], "watch": watch, "cv": "3-fold"}
    common |= {"setting.n_iter": "1", "setting.n_repeats": "1"}
    changes = [{}, {"fixed.max_iter": "5", "setting.n_repeats": "2"}, {"text.max_features": "10"}]
    for key, change in zip("123", changes, strict=True):
        client.post("/new", data=fields(common | change))
        work(key)
    alike = client.get("/compare?e=1&e=2").text
    assert "best neg_perplexity" in alike
    assert 'id="withheld"' not in alike
    unlike = client.get("/compare?e=1&e=3&score=neg_perplexity").text
    assert 'id="withheld"' in unlike
    assert unlike.count("neg_perplexity") - unlike.count("score=neg_perplexity") == 1
    assert ("best topic_diversity" in unlike) == bool(watch)


def test_journals_of_version_1_are_compared_by_their_settings(board, visit):
    def page():
        return visit(board).get("/compare").text

    for name in "a", "b":
        shutil.copy(DATA / "journal-v1-texts.jsonl", board.workspace.folder / name)
    assert 'id="withheld"' not in page()
    few = {"name": "TextVectorizer", "arguments": {"max_features": 10}}
    edit_header(
        board.workspace.folder / "b", lambda h: h["estimator"]["arguments"].update(vectorizer=few)
    )
    assert 'id="withheld"' in page()
    assert 'id="uneven"' not in page()
    shutil.copy(DATA / "journal-v2.jsonl", board.workspace.folder / "b")
    assert 'id="uneven"' in page()


@pytest.mark.parametrize("has_preprocessing", [True, False])
def test_an_old_experiment_keeps_its_preprocessing(old, tmp_path, has_preprocessing):
    done, paused = old.experiments()
    changes = {} if has_preprocessing else {"preprocessing": {}}
    if not has_preprocessing:
        edit_header(paused.journal, lambda h: h["estimator"]["arguments"].update(vectorizer=None))
    go_on(old, paused, tmp_path, **changes)
    (model,) = map(sktopic.load, paused.folder.glob("trial-*/model.sktopic"))
    then = {"language": "en", "keep_numbers": False} | STEPS_ADDED_IN_2
    assert {name: getattr(model.vectorizer_, name) for name in then} == then
    assert "the" in model.vectorizer_.stop_words
    assert "gonna" not in model.vectorizer_.stop_words
    first, second = (read_journal(e.journal).cv_results_ for e in (done, paused))
    assert first["median_test_nmi"].tolist() == second["median_test_nmi"].tolist()


def test_an_experiment_whose_scores_no_longer_hold_stops_and_keeps_all(old, tmp_path, visit):
    paused = old.experiments()[1]
    content = paused.journal.read_bytes().replace(b'"test_nmi": [[1.0]', b'"test_nmi": [[0.5]')
    paused.journal.write_bytes(content)
    with pytest.raises(ValueError, match="restart the experiment"):
        go_on(old, paused, tmp_path)
    assert paused.journal.read_bytes() == content
    go_on(old, paused, tmp_path, trial=0)
    page = visit(Board(old, Supervisor(old))).get("/experiments/2/trials/0/model.sktopic")
    assert page.status_code == 200
