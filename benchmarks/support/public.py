"""The public tables of the reference data, and their folds: row i is in fold i % folds."""

import gzip
import json
from typing import NamedTuple

from tests.support.models import from_csv, to_csv
from tests.support.needs import DATA

FOLDER = DATA / "datasets"
SKIPPED = "Skipped: the reference data is absent. Set GAINTREE_DATA."


class Table(NamedTuple):
    name: str
    data: bytes
    target: str
    task: str

    def folds(self, count):
        """For each, the training file and the test file."""
        header, *rows = from_csv(self.data)
        for fold in range(count):
            training = [cells for at, cells in enumerate(rows) if at % count != fold]
            yield to_csv([header, *training]), to_csv([header, *rows[fold::count]])


class Group(NamedTuple):
    title: str
    key: str  # of the score in an evaluation
    tables: list[Table]

    def shown(self, score):
        return f"{score * 100:.2f}" if self.key == "accuracy" else f"{score:.3f}"


def reference(name):
    return json.loads((FOLDER / name).read_text())


def five_fold_peers():
    peers = reference("peers-5-fold.json")
    return peers["general"] | peers["rare"]


def groups():
    """Tables of classes, tables with a rare class, and regression tables."""
    scored = reference("peers.json")
    general = [table for table in _tables(FOLDER) if table.name in scored]
    classes, numbers = (
        [table for table in general if table.task == task]
        for task in ("classification", "regression")
    )
    rare = _tables(FOLDER / "rare")
    return (
        Group(f"{len(classes)} tables, accuracy %", "accuracy", classes),
        Group(f"{len(rare)} with a rare class, AUC", "auc", rare),
        Group(f"{len(numbers)} regression tables, R²", "r2", numbers),
    )


def _tables(folder):
    found = []
    for name, entry in reference(folder / "index.json").items():
        data = (folder / entry["file"]).read_bytes()
        data = gzip.decompress(data) if entry["file"].endswith(".gz") else data
        found.append(Table(name, data, entry["target"], entry.get("task", "classification")))
    return found
