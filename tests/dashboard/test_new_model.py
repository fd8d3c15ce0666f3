"""The manual's example of a model, added to a copy of the package as the manual says."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from processes import run_python

import sktopic

pytestmark = pytest.mark.slow
MANUAL = Path(__file__).parents[2] / "doc" / "architecture.md"


@pytest.fixture(autouse=True)
def package_with_the_model(tmp_path, monkeypatch, survey):
    section = MANUAL.read_text(encoding="utf-8").partition("## Adding a model")[2]
    code, line = (
        re.search(f"```{kind}\n(.*?)```", section, re.S)[1] for kind in ("python", "text")
    )
    package = shutil.copytree(sktopic.__path__[0], tmp_path / "sktopic")
    (package / "_cluster_topics.py").write_text(code, encoding="utf-8")
    with (package / "__init__.pyi").open("a", encoding="utf-8") as stub:
        stub.write(line)
    (tmp_path / "survey.csv").write_bytes(survey)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def command(line):
    words = [sys.executable, "-m", "sktopic", *line.split()]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_is_saved_and_has_no_perplexity():
    run_python("""
        import sktopic
        from sktopic.datasets import make_topic_corpus

        corpus = make_topic_corpus(60, 3, random_state=0).corpus
        model = sktopic.ClusterTopics(3, random_state=0).fit(corpus)
        sktopic.save(model, "model.sktopic")
        assert (sktopic.load("model.sktopic").transform(corpus) == model.transform(corpus)).all()
        assert not hasattr(model, "perplexity") and not hasattr(model, "score")
    """)


def test_the_command_line_takes_it():
    command("fit survey.csv --text-column Liked -m ClusterTopics -k auto -o m.sktopic")
    assert "ClusterTopics" in command("topics m.sktopic --json") + command("fit --help")
    assert len(command("transform m.sktopic survey.csv").splitlines()) == 61
    scores = command("evaluate m.sktopic survey.csv --label-column Group --json")
    assert "npmi" in scores
    assert "perplexity" not in scores
    command("report survey.csv --text-column Liked -m ClusterTopics -k 3 -o report.html")
    assert "ClusterTopics" in Path("report.html").read_text(encoding="utf-8")
    Path("search.toml").write_text('model = "ClusterTopics"\n[search]\nn_iter = 2', "utf-8")
    assert "n_components" in command("tune survey.csv --text-column Liked -c search.toml")


def test_the_dashboard_takes_it(server, survey, until):
    form = run_python("""
        import json
        from sktopic.dashboard._form import ExperimentForm, usual_plan

        print(json.dumps(ExperimentForm.of(usual_plan("ClusterTopics")).values.to_dict(flat=False)))
    """)
    quick = {"corpus": "1", "high.n_components": "5", "setting.n_iter": "2"}
    server.post("/corpora", files={"file": ("survey.csv", survey)})
    server.post("/corpora/1", {"text_column": "Liked"})
    assert "ClusterTopics" in server.session.get(f"{server.url}/new").text
    server.post("/new", json.loads(form) | quick)
    until(lambda: server.experiments()[0].state in ("done", "failed"), seconds=180)
    assert server.experiments()[0].state == "done"
    page = server.session.get(f"{server.url}/experiments/1/trials/0")
    assert page.ok
    assert "ClusterTopics" in page.text
