"""A trial's fitted model on disk: written by a worker, and shown and handed out by the server."""

import json
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sktopic._data.reading_options import remember_reading
from sktopic._files.atomic import atomic_write
from sktopic._files.delimited import csv_lines
from sktopic._utils.plain import as_cell
from sktopic.base._locate import locate
from sktopic.base._topics import Topics
from sktopic.inspection._reading import Reading
from sktopic.inspection._shares import shares_table
from sktopic.persistence import load, save
from sktopic.report._data import VERSION, report_data
from sktopic.report._json import to_json
from sktopic.report._page import render_page

MODEL, THETA, FITS, IDS = "model.sktopic", "theta.npy", "fits.npy", "ids.json"
REPORT = f"report-{VERSION}.json"  # a new version must convert these, or models are lost

Names = dict[int, str]


@dataclass(frozen=True)
class FittedModel:
    """The files of one trial in an experiment's folder. Topics' names are in the database."""

    experiment_folder: Path
    trial: int

    @property
    def folder(self) -> Path:
        """Where they are."""
        return self.experiment_folder / f"trial-{self.trial}"

    @property
    def exists(self) -> bool:
        """Whether they are there; they appear all at once."""
        return (self.folder / REPORT).exists()

    def keep(self, estimator: Any, corpus: Any, scratch: Path) -> None:
        """Write them in a scratch folder on the same disk, and move that into place."""
        model, draft = locate(estimator).model, scratch / "draft"
        draft.mkdir()
        ids = corpus.get("id", range(len(corpus)))
        remember_reading(model, corpus)  # or `sktopic transform` might take another column
        save(model, draft / MODEL)
        reading = Reading(Topics(model), corpus)
        for name, values in (THETA, reading.theta), (FITS, reading.fits):
            with atomic_write(draft / name) as file:
                np.save(file, values, allow_pickle=False)
        with atomic_write(draft / IDS) as file:
            file.write(json.dumps([str(as_cell(cell)) for cell in ids]).encode())
        with atomic_write(draft / REPORT) as file:
            file.write(to_json(report_data(model, corpus)))
        if not self.exists:  # the other worker may have been quicker
            shutil.rmtree(self.folder, ignore_errors=True)
            draft.rename(self.folder)

    def load(self, names: Names) -> Any:
        """Return the model with these names; a ValueError says if it cannot take them."""
        return load(self.folder / MODEL).set_topic_names(names)

    def model_file(self, names: Names) -> bytes:
        """Return what `sktopic.load` reads."""
        if not names:
            return (self.folder / MODEL).read_bytes()
        with TemporaryDirectory() as folder:
            save(self.load(names), path := Path(folder, MODEL))
            return path.read_bytes()

    def theta_file(self, names: Names, corpus: Any | None) -> Iterator[bytes]:
        """Return the lines that `sktopic transform` writes; without the corpus, what is kept."""
        model, theta = self.load(names), np.load(self.folder / THETA)
        rows: Iterable[Iterable[Any]]
        if corpus is None:
            header = ["document", *model.get_feature_names_out()]
            rows = ([name, *shares] for name, shares in zip(self._documents(), theta, strict=True))
        else:  # an earlier release may have cut the file into other documents
            known = {"theta": theta} if len(theta) == len(corpus) else {}
            if known and (self.folder / FITS).exists():
                known["fits"] = np.load(self.folder / FITS)
            table = shares_table(model, corpus, **known)
            header, rows = list(table), table.itertuples(False, None)
        cells = (list(map(as_cell, row)) for row in chain([header], rows))
        return chain([BOM_UTF8], csv_lines(cells))

    def report_file(self, names: Names, title: str) -> bytes:
        """Return the page that `write_report` writes."""
        data = json.loads((self.folder / REPORT).read_bytes()) | {"title": title}
        for topic, name in names.items():
            data["topics"][topic]["name"] = name
        return render_page(data)

    def _documents(self) -> list[str]:
        """Return what the page calls each document: a bare row number could pass for an id."""
        ids = json.loads((self.folder / IDS).read_bytes())
        shown = json.loads((self.folder / REPORT).read_bytes())["documents"]
        has_ids = any("id" in document for document in shown)
        return [(has_ids and id_) or f"Document {row}" for row, id_ in enumerate(ids, start=1)]
