import json
from types import SimpleNamespace

import pytest

import sktopic
from sktopic.cli import main
from sktopic.datasets import make_topic_corpus


@pytest.fixture(scope="session")
def corpus():
    table = make_topic_corpus(90, 3, random_state=0).corpus[["text", "label"]]
    return table.assign(id=[f"{row:03}" for row in range(len(table))])


@pytest.fixture(scope="session")
def lda(corpus):
    return sktopic.LDA(3, max_iter=30, random_state=0).fit(corpus)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, corpus, lda):
    """Run commands in a folder that has docs.csv and lda.sktopic."""
    monkeypatch.chdir(tmp_path)
    corpus.to_csv("docs.csv", index=False)
    sktopic.save(lda, "lda.sktopic")

    def run_command(line, *more, status=0):
        actual = main([*line.split(), *more])
        out, err = capsys.readouterr()
        assert actual == status, err
        return SimpleNamespace(out=out, err=err, json=json.loads(out) if "--json" in line else None)

    return run_command
