"""A small valid file in each format that `read_corpus` takes."""

import io
import json
from datetime import datetime
from functools import cache

import pandas as pd
from fuzz.mutations import as_zip, unzip

TABLE = pd.DataFrame(
    {
        "id": [1, 2, 3],
        "text": ['Cats "chase" dogs, often', "Café au lait;\nand a loan", "Rain and wind today"],
        "links": [[2], [], [1, 2]],
        "score": [0.5, None, 3.0],
        "day": [datetime(2020, 1, day) for day in (1, 2, 3)],
    }
)
WORDS = "cat\ndog\nloan\n"


def as_bytes(write):
    write(file := io.BytesIO())
    return file.getvalue()


@cache
def corpus_files():
    def as_json(**settings):
        return TABLE.to_json(date_format="iso", **settings).encode()

    comma, tab = (TABLE.to_csv(index=False, sep=mark, lineterminator="\n") for mark in ",\t")
    workbook = unzip(as_bytes(lambda file: TABLE.to_excel(file, index=False)))
    return {
        "comma.csv": comma.encode(),
        "excel.csv": f"sep=;\r\nSurvey\r\n\r\n{TABLE.to_csv(sep=';')}".encode("utf-8-sig"),
        "tab.tsv": tab.encode(),
        "unicode.txt": tab.encode("utf-16"),
        "lines.txt": "\n".join(TABLE["text"]).encode(),
        "russian.txt": "Кошки гоняют собак по двору.\nБанки дают кредиты.\n".encode("utf-32"),
        "records.jsonl": as_json(orient="records", lines=True),
        **{f"{how}.json": as_json(orient=how) for how in ("records", "columns", "index", "split")},
        "holder.json": json.dumps({"version": 1, "documents": [["cat", "dog"], ["loan"]]}).encode(),
        "lists.json": json.dumps(TABLE[["id", "text", "links"]].to_dict("list")).encode(),
        "book.xlsx": as_zip(workbook),
        "table.parquet": as_bytes(lambda file: TABLE.to_parquet(file, compression=None)),
        "a.ris": b"1.\nTY  - JOUR\nTI  - Cats\nAB  - They chase\n dogs.\nPY  - 2020\nER  - \n" * 2,
        "a.nbib": b"PMID- 1\nTI  - Cats\nAB  - They chase\n      dogs.\nLID - 10.1/a [doi]\n\n" * 2,
        "a.bib": b'@string{j = "J"}\n@book{a,\n title = {Caf\\\'e $x_1$} # j,\n year = 2020}\n' * 2,
        "tagged.txt": b"FN WoS\nVR 1.0\nPT J\nAU Doe\n   Roe\nTI Cats\nAB They purr.\nER\n\nEF",
        "savedrecs.txt": b"PT\tTI\tAB\tTC\tUT\nJ\tCats\tThey purr.\t1\tWOS:1\t\n",
        "bags.ldac": b"2 0:2 1:1\n0\n1 2:3\n",
        "docword.txt": b"2\n3\n3\n1 1 2\n1 2 1\n2 3 3\n",
        "corpus.tsv": b"cat dog\ttrain\tpets\nloan bank\ttest\tmoney\n",  # as OCTIS has it
    }
