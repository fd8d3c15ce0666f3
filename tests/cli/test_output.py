"""What a command may write over, and what it leaves when it cannot finish."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from saved_models import DATA

from sktopic.base import BaseTopicModel

FIT = "fit docs.csv -s max_iter=1"
TRANSFORM, REPORT = "transform lda.sktopic docs.csv", "report lda.sktopic docs.csv"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and signals")


@pytest.fixture
def folder(run, corpus):
    Path("docs").mkdir()
    for row, text in enumerate(["", *corpus["text"][:9]]):
        Path("docs", f"{row}.txt").write_text(text, "utf-8")


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(run, folder, corpus, monkeypatch):
    corpus.to_csv("b.csv", index=False)
    corpus.to_excel("b.xlsx", index=False, sheet_name="Topics")
    corpus.to_json("b.json", orient="records")
    Path("seeds.toml").write_text('a = ["w001"]', "ascii")
    Path("search.toml").write_text(
        'model="SeededLDA"\nparameters.seed_words="@seeds.toml"', "ascii"
    )
    Path("docs.report.html").write_text("<!doctype html><p>Mine", "ascii")

    def check(line, message):
        before = files()
        assert message in run(line, status=2).err
        assert files() == before

    monkeypatch.setattr(BaseTopicModel, "_fit_by", lambda *_: pytest.fail("A fit was begun."))
    return check


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{FIT} -o b.csv", "b.csv exists and is not a saved model"),
        (f"{FIT} -o b.xlsx", "not a saved model"),
        (f"{FIT} -m SeededLDA -s seed_words=@seeds.toml -o seeds.toml", "not a saved model"),
        (f"{FIT} -s checkpoint=a -o ./a", "replace the checkpoint"),
        ("fit docs -o docs/3.txt", "one of the documents"),
        ("fit docs -o docs/0.txt", "one of the documents"),
        ("fit docs -o docs/../docs/model", "one of the documents"),
        ("tune docs.csv -c search.toml -o seeds.toml", "not a saved model"),
        ("tune docs.csv -c search.toml -o search.journal.jsonl", "replace the journal"),
        ("tune docs -c search.toml --checkpoint docs/0.txt", "one of the documents"),
        ("tune docs.csv -c search.toml --checkpoint docs.csv", "replace the input"),
        ("topics lda.sktopic -o b.csv", "not a saved model"),
        (REPORT, "not a report"),
        ("report docs.csv -o lda.sktopic", "not a report"),
        *((f"{TRANSFORM} -o b.{suffix}", "not a table") for suffix in ("csv", "xlsx", "json")),
    ],
)
def test_inputs_and_other_files_are_kept(refused, line, message):
    refused(line, message)


@posix_only
def test_other_spellings_of_a_path(run, refused):
    run(f"{TRANSFORM} -o shares.csv")
    Path("soft.csv").symlink_to("shares.csv")
    Path("hard.csv").hardlink_to("shares.csv")
    Path("alias").symlink_to("docs")
    for name in "soft.csv", "hard.csv", "missing/../shares.csv", Path("shares.csv").absolute():
        refused(f"transform lda.sktopic shares.csv -o {name}", "replace the input")
    refused("fit docs -o alias/0.txt", "one of the documents")
    refused(f"{FIT} -o missing/../b.csv", "not a saved model")


@pytest.mark.usefixtures("folder")
@pytest.mark.filterwarnings("ignore:.*were left out")
@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} -o model",
        "fit docs -s max_iter=1 -o docs/model.sktopic",
        "report lda.sktopic docs -o docs/page.html",
        REPORT,
        f"{TRANSFORM} -o shares.csv",
        f"{TRANSFORM} -o shares.json",
        f"{TRANSFORM} -o {os.devnull}",
    ],
)
def test_a_command_can_be_repeated(run, line):
    run(line)
    before = files()
    run(line)
    assert files() == before


def test_an_empty_file_and_an_old_model_are_replaced(run):
    for content in b"", (DATA / "model-v1" / "LDA.sktopic").read_bytes():
        Path("model").write_bytes(content)
        run(f"{FIT} -o model")
        assert Path("model").read_bytes() != content


def test_a_workbook_is_replaced_until_its_user_has_worked_in_it(run):
    for _ in range(2):
        run(line := f"{TRANSFORM} -o shares.xlsx")
    book = openpyxl.load_workbook("shares.xlsx")
    book.create_sheet("My notes")
    book.save("shares.xlsx")
    run(line, status=2)


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)])
def test_a_signal_leaves_no_draft(run, name, status):
    if name == "SIGKILL" and not hasattr(os, "O_TMPFILE"):
        pytest.skip("needs files without names")
    code = f"""if True:
        import os, signal, sys
        from sktopic.cli import _tables, main
        if {name != "SIGKILL"}:  # so that the draft has a name
            vars(os).pop("O_TMPFILE", None)
            signal.signal(signal.{name}, signal.SIG_DFL)
        def lines(rows):
            yield b"a user's row" * 10_000
            signal.raise_signal(signal.{name})
        _tables.csv_lines = lines
        sys.exit(main("{TRANSFORM} -q -o shares.csv".split()))
    """
    before = files()
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == status
    assert files() == before


def test_the_handlers_of_a_calling_program_are_kept(run):
    before = signal.getsignal(signal.SIGTERM)
    run("topics lda.sktopic")
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is full")
@pytest.mark.parametrize("line", [FIT, TRANSFORM, REPORT])
def test_a_failed_write_names_its_file(run, line):
    assert "Error: /dev/full: No space left" in run(f"{line} -o /dev/full", status=1).err


@pytest.mark.parametrize("more", ["", "--chunk-size 1"])
def test_a_deeply_nested_cell(run, more):
    def write(depth):
        deep = "[" * depth + "1" + "]" * depth
        Path("deep.jsonl").write_text(f'{{"text": "a"}}\n{{"text": "b", "x": {deep}}}', "ascii")
        return deep

    line = f"transform lda.sktopic deep.jsonl {more}"
    assert write(99) in run(line).out
    write(600)
    assert "line 2: a cell is nested more than 100 levels" in run(line, status=1).err
