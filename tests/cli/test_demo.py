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
