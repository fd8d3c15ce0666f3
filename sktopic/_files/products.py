"""Recognising the files that sktopic wrote, the only ones that a command may overwrite."""

import json
import re
import zipfile
from pathlib import Path

LONGEST_START = 2**20  # in bytes


def is_model(path: Path) -> bool:
    """Tell whether this is a saved model, of any version."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("manifest.json") as manifest:
            return bool(json.loads(manifest.read(4 * LONGEST_START))["format"] == "sktopic-model")
    except Exception:  # zipfile, zlib and json each fail in their own ways
        return False


def is_report(path: Path) -> bool:
    """Tell whether this is a page from `write_report`."""
    start = _start(path)
    mark = rb'<main id="report">\s*<noscript>This report needs JavaScript'
    return start.startswith(b"<!doctype html>") and bool(re.search(mark, start))


def is_shares(path: Path) -> bool:
    """Tell whether this is a table from `transform`, which no spreadsheet program has saved since.

    A table that a spreadsheet program has saved may contain the user's own work.
    """
    start = _start(path)
    if start.startswith(b"PK"):
        return _is_workbook_of_shares(path)
    as_csv = rb'(?:\xef\xbb\xbf)?(?:(?:"[^"]*")++,)*?"top_topic",'
    return bool(re.match(as_csv, start) or re.match(rb'\[\n\{[^\n]*"top_topic": ', start))


def _is_workbook_of_shares(path: Path) -> bool:
    import openpyxl

    try:
        with path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True)
            is_ours = book.sheetnames in (["Topics"], ["Topics", "Codebook"])
            is_ours &= book.properties.lastModifiedBy is None
            return is_ours and "top_topic" in next(book["Topics"].values)
    except Exception:  # zipfile, the XML parser and openpyxl each fail in their own ways
        return False


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(LONGEST_START)
