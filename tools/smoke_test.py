"""Use an installed sktopic as a newcomer would. It needs no pytest, and no checkout but this file.

python tools/smoke_test.py bare     # installed with no extra
python tools/smoke_test.py all      # installed with [all]
"""

import argparse
import os
import re
import subprocess
import sysconfig
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import numpy as np
import requests

import sktopic
from sktopic.datasets import make_topic_corpus

COMMAND = Path(sysconfig.get_path("scripts"), "sktopic")
WORD = "θέμα"  # which the code pages of Windows in the West cannot spell


def command(line: str, status: int = 0, **variables: str) -> str:
    """Run the installed command on a terminal with such a code page; return all that it prints."""
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"} | variables
    done = subprocess.run([COMMAND, *line.split()], capture_output=True, env=variables, check=False)
    printed = (done.stdout + done.stderr).decode("cp1252")
    assert done.returncode == status, printed
    return printed


def check_demo() -> None:
    """Find topics in real text."""
    printed = command("demo")
    assert float(re.search(r"Mean coherence .*: (\S+)", printed)[1]) > 0.1, printed


def check_kernels() -> None:
    """One seed gives one model, whatever the threads and the processor's instructions."""
    command("fit texts.csv --topics 3 --set n_jobs=2 --output fastest.sktopic")
    command(
        "fit texts.csv --topics 3 --set n_jobs=1 --output portable.sktopic", SKTOPIC_SIMD="portable"
    )
    fastest, portable = sktopic.load("fastest.sktopic"), sktopic.load("portable.sktopic")
    assert WORD in fastest.words_
    np.testing.assert_array_equal(fastest.components_, portable.components_)


def check_report() -> None:
    """Write a page, which takes the package's scripts and styles."""
    command("report texts.csv --topics 3 --output report.html")
    assert "<script" in Path("report.html").read_text(encoding="utf-8")


def check_missing_extras() -> None:
    """Without PyTorch, a neural model names the cure."""
    assert not find_spec("torch")
    printed = command("fit texts.csv --model ProdLDA --output neural.sktopic", status=1)
    assert 'pip install "sktopic[neural]"' in printed, printed


def check_neural_model() -> None:
    """Train, save and load one."""
    command("fit texts.csv --model ProdLDA --topics 3 --output neural.sktopic")
    assert sktopic.load("neural.sktopic").components_.shape[0] == 3


def check_dashboard() -> None:
    """Fetch two pages on loopback, and every file that they need."""
    arguments = [COMMAND, "dashboard", WORD, "--port=0", "--no-browser"]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    with (
        subprocess.Popen(arguments, stdout=subprocess.PIPE, env=variables) as server,
        requests.Session() as session,
    ):
        try:
            links = (re.search(rb"http://127\.0\.0\.1:\d+/\S+", line) for line in server.stdout)
            link, session.trust_env = next(filter(None, links))[0].decode(), False
            home = session.get(link, timeout=60).url
            pages = "".join(session.get(home + page, timeout=60).text for page in ("", "corpora"))
            files = set(re.findall(r'"(/\w+/static/[^"]+)"', pages))
            assert files, pages
            for file in [*files, "plotly.min.js"]:
                session.get(urljoin(home, file), timeout=60).raise_for_status()
        finally:
            server.kill()


CHECKS = {
    "bare": [check_demo, check_kernels, check_report, check_missing_extras],
    "all": [check_report, check_dashboard, check_neural_model],
}


def main() -> None:
    """Run the checks in an empty folder."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("extras", choices=CHECKS)
    checks = CHECKS[parser.parse_args().extras]
    assert "site-packages" in Path(sktopic.__file__).parts, "This would test a checkout."
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        table = make_topic_corpus(300, 3, random_state=0).corpus[["text"]]
        table.loc[table.index[::3], "text"] += f" {WORD}"
        table.to_csv("texts.csv", index=False)
        for check in checks:
            check()
            print(f"{check.__name__}: passed", flush=True)


if __name__ == "__main__":
    main()
