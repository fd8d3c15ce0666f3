import re

from sktopic.cli import main


def test_demo_prints_subjects_and_beats_guessing(capsys):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    topics = re.findall(r"^ +\d+ +\S+% +\S+  (.*)$", printed, re.M)
    assert len(topics) == 25
    assert {"filter", "distribution", "matrix"} < set(" ".join(topics).split())
    accuracy, guess = map(float, re.findall(r"([\d.]+)%", printed)[-2:])
    assert accuracy > 3 * guess


def test_a_mistake_gives_a_message_and_no_traceback(capsys):
    assert main(["demo", "--topics", "0"]) == 1
    assert "n_components" in capsys.readouterr().err
