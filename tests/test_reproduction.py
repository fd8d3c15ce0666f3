"""The thesis's experiments in benchmarks/, at their quick size."""

import re
import sys
import traceback
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner

from sktopic.base import BaseTopicModel

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
SCRIPTS = sorted(BENCHMARKS.glob("thesis/*.py"))
EXPERIMENTS = [path.stem.replace("_", "-") for path in SCRIPTS if path.stem[0] != "_"]


@pytest.fixture
def reproduce(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(BENCHMARKS), *sys.path])
    return import_module("reproduce")


@pytest.mark.usefixtures("shared", "toy_encoder")
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("experiment", EXPERIMENTS)
@pytest.mark.slow
def test_an_experiment_prints_its_table_and_resumes(experiment, reproduce, tmp_path, monkeypatch):
    def run():
        arguments = [experiment, "--size", "quick", "--folder", str(tmp_path)]
        result = CliRunner().invoke(reproduce.main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [line for line in result.stdout.splitlines() if line.startswith("|")]

    rows = run()
    assert any(re.search(r"\d ± \d", row) for row in rows)
    assert not re.search(r"\b(nan|inf)\b", "\n".join(rows))
    fit = BaseTopicModel.fit

    def only_to_check_a_journal(*arguments):
        if "check_scores" not in (frame.name for frame in traceback.extract_stack()):
            pytest.fail("fitted again")
        return fit(*arguments)

    monkeypatch.setattr(BaseTopicModel, "fit", only_to_check_a_journal)
    assert run() == rows


@pytest.mark.slow
def test_a_stopped_run_computes_only_what_is_left(reproduce, tmp_path):
    run, seen = reproduce.Run("quick", tmp_path, jobs=1), []

    def square(number):
        seen.append(number)
        if seen == [1, 2]:
            raise KeyboardInterrupt
        return number**2

    with pytest.raises(KeyboardInterrupt):
        run.map(square, [(1,), (2,), (3,)])
    assert run.map(square, [(1,), (2,), (3,)]) == {(1,): 1, (2,): 4, (3,): 9}
    assert seen == [1, 2, 2, 3]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_the_experiments_import_only_public_names(script):
    imports = re.findall(
        r"^ *(?:from|import) sktopic(?:.*\([^)]*\)|.*)", script.read_text("utf-8"), re.MULTILINE
    )
    assert not [line for line in imports if re.search(r"\b_\w", line)]
