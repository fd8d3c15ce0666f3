"""What fuzzing has found. Each of these once ended in a library's own exception."""

import json
import zipfile

import numpy as np
import pytest
from fuzz.corpora import corpus_files
from fuzz.mutations import as_npy, as_zip, unzip
from fuzz.targets import resume_checkpoint, sample

from sktopic.datasets import read_corpus

SHEET = "xl/worksheets/sheet1.xml"


@pytest.mark.parametrize("name", ["posts.json", "posts.jsonl"])
def test_half_an_emoji_in_json(tmp_path, name):
    record = {"text": "cut \ud83d", "by \udc00": "\ud83d😀 \\ud83d"}
    (tmp_path / name).write_text(json.dumps(record), "ascii")
    expected = {"text": ["cut \ufffd"], "by \ufffd": ["\ufffd😀 \\ud83d"]}
    assert read_corpus(tmp_path / name).to_dict("list") == expected


@pytest.mark.parametrize(
    ("member", "old", "new"),
    [
        (SHEET, b"<v>1</v>", b"<v>nan</v>"),
        ("xl/styles.xml", b'"gray125"', b'"x"'),
        ("xl/_rels/workbook.xml.rels", b"sheet1.xml", b"lost.xml"),
    ],
    ids=["cell", "style", "no sheet"],
)
def test_a_damaged_workbook_is_named(tmp_path, member, old, new):
    members = unzip(corpus_files()["book.xlsx"])
    members[member] = members[member].replace(old, new)
    (tmp_path / "book.xlsx").write_bytes(as_zip(members))
    with pytest.raises(ValueError, match=r"book.xlsx is a damaged workbook"):
        read_corpus(tmp_path / "book.xlsx")


def with_bytes(data, mark, offset, new):
    place = data.rindex(mark) + offset
    return data[:place] + new + data[place + len(new) :]


def with_member(name, change):
    return lambda members: as_zip(members | {name: change(members[name])})


def without(name):
    return lambda members: as_zip({k: v for k, v in members.items() if k != name})


LIST_ENTRY, LIST_END = b"PK\x01\x02", b"PK\x05\x06"
CHECKPOINTS = {
    "no array": ("lda", with_member("topics.npy", lambda _: b"text")),
    "open header": ("lda", with_member("topics.npy", lambda npy: npy.replace(b"}", b"(", 1))),
    "header alone": ("lda", lambda members: as_zip({"header.npy": members["header.npy"]})),
    "offset": ("lda", lambda members: with_bytes(as_zip(members), LIST_END, 16, b"\xff\xff\xff")),
    "method": ("lda", lambda members: with_bytes(as_zip(members), LIST_ENTRY, 10, b"\x63")),
    "not deflated": (
        "lda",
        lambda members: with_bytes(as_zip(members), LIST_ENTRY, 10, bytes([zipfile.ZIP_DEFLATED])),
    ),
    "shuffler": ("neural", with_member("shuffler.npy", lambda _: as_npy(np.full(4, 2**63, "u8")))),
    "optimizer": ("neural", without("optimizer/0/exp_avg_sq.npy")),
}


@pytest.mark.parametrize("kind", CHECKPOINTS)
def test_a_damaged_checkpoint_is_named(tmp_path, kind):
    family, spoil = CHECKPOINTS[kind]
    if family == "neural":
        pytest.importorskip("skorch")
    path = tmp_path / f"checkpoint-v1-{family}.npz"
    path.write_bytes(spoil(unzip(sample(path.name))))
    with pytest.raises(ValueError, match=r"npz is not a checkpoint, or is damaged"):
        resume_checkpoint(path, None)
