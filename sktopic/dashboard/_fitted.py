"""A trial's fitted model on disk: written by a worker, and shown and handed out by the server."""

import json
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from sktopic._files.atomic import atomic_write
from sktopic._files.delimited import csv_lines
from sktopic._locate import locate
from sktopic._tables import document_ids
from sktopic.persistence import load, save
from sktopic.report._data import VERSION, report_data
from sktopic.report._json import to_json
from sktopic.report._page import render_page

MODEL, THETA, IDS = "model.sktopic", "theta.npy", "ids.json"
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
        try:
            ids = document_ids(nw.from_native(corpus, eager_only=True))
        except (TypeError, ValueError):  # gaps or repeats, which a model that uses ids refuses
            corpus, ids = corpus.drop(columns="id"), list(range(len(corpus)))
        save(model, draft / MODEL)
        with atomic_write(draft / THETA) as file:
            np.save(file, model.transform(corpus), allow_pickle=False)
        with atomic_write(draft / IDS) as file:
            file.write(json.dumps(list(map(str, ids))).encode())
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

    def theta_file(self, names: Names) -> Iterator[bytes]:
        """Return the lines of a CSV file with each document's id, or row, and topic shares."""
        header = ["document", *self.load(names).get_feature_names_out()]
        ids, theta = json.loads((self.folder / IDS).read_bytes()), np.load(self.folder / THETA)
        rows = ([name, *shares.tolist()] for name, shares in zip(ids, theta, strict=True))
        return chain([BOM_UTF8], csv_lines(chain([header], rows)))

    def report_file(self, names: Names, title: str) -> bytes:
        """Return the page that `write_report` writes."""
        data = json.loads((self.folder / REPORT).read_bytes()) | {"title": title}
        for topic, name in names.items():
            data["topics"][topic]["name"] = name
        return render_page(data)
