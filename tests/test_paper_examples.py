"""The examples that read a file, and that `make doc` therefore cannot run."""

import runpy
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(shared, tmp_path, monkeypatch):
    def run_on(script, data):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", [script, str(shared / "data" / data)])
        runpy.run_path(str(EXAMPLES / script))
        return len(list(tmp_path.glob("figure*.pdf")))

    return run_on


def test_the_treatment_moves_answers_to_one_topic(run):
    assert run("paper_experiment.py", "stm/gadarian.csv") == 2
    effects = pd.read_csv("table2_effects.csv").sort_values("estimate")
    assert effects["low"].iloc[-1] > 0.1
    assert effects["high"].iloc[0] < 0


def test_the_speeches_give_tables_and_figures(run):
    assert run("paper_speeches.py", "raw/state_of_the_union.jsonl.gz") == 4
    assert len(pd.read_csv("table2_parties.csv").dropna(subset="p_adjusted")) == 20
    assert pd.read_csv("table3_words.csv")["group"].nunique() == 2
