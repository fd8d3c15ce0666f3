"""The corpora that an experiment can use: the built-in ones, and uploaded files."""

import re
import warnings
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sktopic import datasets
from sktopic._data.texts import require_texts
from sktopic._files.content import Content, EncodingError, Text
from sktopic._utils.threads import catch_warnings
from sktopic.dashboard._recipe import Call
from sktopic.datasets._columns import TextColumnError
from sktopic.inspection._shares import headings
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._languages import name_languages
from sktopic.preprocessing._summary import Summary

SAMPLE = "docstrings"
N_ROWS_SHOWN, N_COLUMNS_SHOWN, LONGEST_CELL = 8, 40, 200
MOST_COLUMNS_OFFERED = 1000
UNREADABLE = ValueError, ImportError, LookupError, MemoryError, OSError
ASK_FOR_ENCODING = "Choose its encoding below; or save it as UTF-8, and upload that."


@dataclass(frozen=True)
class Corpus:
    """What is known of a corpus without reading it."""

    key: str  # a built-in corpus's name, or an upload's number
    title: str
    columns: list[str]
    label: str | None = None  # the column with the labels
    options: dict[str, Any] = field(default_factory=dict)  # for read_corpus
    n_unlabelled: int = 0  # documents with a gap in the label column

    @property
    def is_upload(self) -> bool:
        """Whether it is a user's file."""
        return self.key.isdecimal()

    @property
    def stored_name(self) -> str:
        """The name under which an upload is kept: only its suffix comes from the user."""
        suffix = re.search(r"(\.[a-z-]{1,8})?(\.gz)?$", self.title.lower())
        return "upload" + (suffix[0] if suffix else "")

    def recipe(self, path: str) -> Call:
        """Say how to load it. `path` matters for an upload alone."""
        if self.is_upload:
            return Call(datasets.read_corpus, path, **self.options)
        return _BUILT_IN[self.key][0]


@dataclass(frozen=True)
class Preview:
    """What reading an upload gave."""

    n_documents: int = 0
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str | None = None

    @property
    def needs_encoding(self) -> bool:
        """Whether the problem is that the user has yet to name the right encoding."""
        return (self.problem or "").endswith(ASK_FOR_ENCODING)


@dataclass(frozen=True)
class Upload:
    """A user's file."""

    corpus: Corpus
    preview: Preview


_LABELLED, _SPLIT = ["text", "label"], ["text", "label", "split"]
_LINKED = [*_LABELLED, "id", "links"]
_BUILT_IN = {
    SAMPLE: (Call(datasets.load_docstrings), "NumPy, SciPy and scikit-learn docstrings", _LINKED),
    "bbc": (Call(datasets.fetch_octis, "BBC_News"), "BBC News", _SPLIT),
    "20ng": (Call(datasets.fetch_octis, "20NewsGroup"), "20 Newsgroups, cleaned", _SPLIT),
    "20ng-raw": (Call(datasets.fetch_20newsgroups), "20 Newsgroups, raw posts", _LABELLED),
    "m10": (Call(datasets.fetch_octis, "M10"), "M10 paper titles", _SPLIT),
    "dblp": (Call(datasets.fetch_octis, "DBLP"), "DBLP paper titles", _SPLIT),
    "dbpedia-it": (Call(datasets.fetch_octis, "DBPedia_IT"), "DBpedia, in Italian", _SPLIT),
    "europarl-it": (
        Call(datasets.fetch_octis, "Europarl_IT"),
        "Europarl, in Italian",
        ["text", "split"],
    ),
    "wiki20k": (Call(datasets.fetch_wiki20k), "Wikipedia abstracts", ["text"]),
    **{
        name.lower(): (Call(datasets.fetch_short_texts, name), f"{name} short texts", _LABELLED)
        for name in ("GoogleNews", "SearchSnippets", "StackOverflow", "Tweet")
    },
    **{
        f"{name.lower()}-network": (Call(datasets.fetch_network, name), f"{name} network", _LINKED)
        for name in ("Cora", "M10", "WebKB")
    },
}
BUILT_IN = {
    key: Corpus(key, title, columns, "label" if "label" in columns else None)
    for key, (_, title, columns) in _BUILT_IN.items()
}


def look_at(corpus: Corpus, path: Path) -> Upload:
    """Read an upload with the corpus's options, to learn its columns or what is wrong with it."""

    def as_the_user_knows_it(message: object) -> str:
        return str(message).replace(str(path), corpus.title).replace(f"{path.parent}", ".")

    with catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            table = corpus.recipe(str(path)).make()
        except UNREADABLE as error:
            problem, columns = as_the_user_knows_it(error), []
            if isinstance(error, TextColumnError):
                problem = f"{as_the_user_knows_it(error.problem)} Choose it below."
                columns = error.columns[:MOST_COLUMNS_OFFERED]
            elif isinstance(error, EncodingError):
                problem = f"{as_the_user_knows_it(error.args[0])} {ASK_FOR_ENCODING}"
                columns = corpus.columns
            return Upload(replace(corpus, columns=columns), Preview(problem=problem))

    head = table.iloc[:N_ROWS_SHOWN, :N_COLUMNS_SHOWN].astype(object)
    preview = Preview(
        n_documents=len(table),
        rows=[list(map(_shortened, row)) for row in head.fillna("").itertuples(index=False)],
        notes=[*(as_the_user_knows_it(w.message) for w in caught), *_summary(table)],
    )
    named = " ".join((corpus.label or "").lower().split())  # as read_corpus names columns
    label = named if named in table.columns else None
    n_unlabelled = int(table[label].isna().sum()) if label else 0
    corpus = replace(corpus, columns=table.columns.tolist(), label=label, n_unlabelled=n_unlabelled)
    return Upload(corpus, preview)


def encoding_problem(corpus: Corpus, path: Path) -> str | None:
    """Say why an upload cannot be read unless its encoding is named, if that is so."""
    try:
        if (content := Content(path)).read(4) not in (b"PK\x03\x04", b"PAR1"):  # xlsx, Parquet
            deque(Text.of(content, None).blocks(), maxlen=0)
    except EncodingError as error:
        return f"{error.args[0].replace(str(path), corpus.title)} {ASK_FOR_ENCODING}"
    except (ValueError, OSError):  # which whoever reads the file will report
        pass
    return None


def _summary(table: Any) -> list[str]:
    """Say what the default preprocessing will make of a table, which its first rows do not show."""
    found = Summary.of(require_texts(table), TextVectorizer())
    facts = []
    if (heading := headings(table)["text"]) != "text":
        facts.append(f"The text is the column “{_shortened(heading)}”.")
    if languages := found.sample.clear_languages:
        facts.append(f"It is in {name_languages(languages)}.")
    if found.n_blank:
        facts.append(f"Empty documents: {found.n_blank:,}.")
    if counts := found.placeholders:
        commonest = ", ".join(f"“{text}”" for text, _ in counts.most_common(3))
        facts.append(f"Set aside as placeholders: {counts.total():,}, such as {commonest}.")
    return [" ".join(facts)] if facts else []


def _shortened(cell: object) -> str:
    text = " ".join(map(str, cell)) if isinstance(cell, list) else str(cell)
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
