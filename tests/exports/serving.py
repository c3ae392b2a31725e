"""A model on a live server, and comparing an export's answers with its own."""

from typing import NamedTuple

import pytest

from gaintree.library.loading import load

DATABASES = ["sqlite", "postgresql", "mysql"]
SCRIPTS = ["python", "javascript"]


class Served(NamedTuple):
    http: object
    path: str
    model: object

    @classmethod
    def train(cls, http, table, **options):
        reply = http.post("/models", content=table, params={"evaluate": False} | options)
        assert reply.status_code == 201, reply.text
        path = f"/models/{reply.json()['id']}"
        return cls(http, path, load(http.get(f"{path}/export?format=json").content))

    def export(self, form, **options):
        reply = self.http.get(f"{self.path}/export", params={"format": form} | options)
        assert reply.status_code == 200, reply.text
        return reply.content

    def predict(self, rows, **options):
        params = {"explain": not self.model.ensemble} | options
        reply = self.http.post(f"{self.path}/predict", json={"rows": rows}, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()["predictions"]


def assert_same(rows, found, wanted, engine, may_refuse=False, probabilities=True):
    for row, ours, theirs in zip(rows, found, wanted, strict=True):
        is_blended = "branches" in theirs and engine not in SCRIPTS
        if ours is None:
            assert may_refuse or is_blended, row
            continue
        value = theirs["value"]
        assert ours["value"] == (
            value if isinstance(value, str) else pytest.approx(value, 1e-12)
        ), row
        if probabilities:
            shares = pytest.approx(theirs.get("probabilities") or {}, abs=2e-12)
            assert (ours.get("probabilities") or {}) == shares, row
        if probabilities and "leaf" in theirs and engine in DATABASES:
            assert ours["leaf"] == theirs["leaf"], row
