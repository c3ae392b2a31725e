"""`gaintree.fit` and `gaintree.load`: the server's own code, run in the caller's process.

Whatever uses Polars is called through `with_polars`, so that it works after a fork.
"""

import math
import os
from functools import cache
from pathlib import Path
from typing import Any, TypeGuard

from gaintree import exports
from gaintree.domain import threads
from gaintree.domain.models.members import one_tree
from gaintree.domain.models.model import Model
from gaintree.domain.models.nodes import describe_nodes, under
from gaintree.domain.types import Json
from gaintree.library import loading, scoring, training
from gaintree.library.options import ExportOptions, checked
from gaintree.library.predictor import Predictor
from gaintree.library.scored_files import OutputFormat, ScoredOutput
from gaintree.library.scoring import PredictionSource
from gaintree.library.settings import LibrarySettings
from gaintree.library.sources import TableSource
from gaintree.library.uploads import LONG_FILE_BYTES, Upload
from gaintree.process.forking import with_polars
from gaintree.python.arguments import (
    Destination,
    TableLike,
    answers_index,
    api_options,
    is_empty_pandas,
    series_as_frame,
    write,
)
from gaintree.python.categories import training_options
from gaintree.python.frames import answers_for_caller
from gaintree.python.notebook import model_html
from gaintree.python.sources import FrameSource, RowSource, source_of
from gaintree.tables.options import Limits
from gaintree.types import Drift, Evaluation, Prediction, Scored, Summary
from gaintree.types.base import Result
from gaintree.types.trees import Node


def fit(table: TableLike, **options: Any) -> "LocalModel":
    """Train on a path, a file's bytes, rows or a data frame. The options are the API's."""
    return fit_source(source_of(table, training_options(table, options)))


def fit_source(source: TableSource) -> "LocalModel":
    return _local_model(with_polars(training.train, source, _limits()))


def load(document: str | os.PathLike[str] | bytes) -> "LocalModel":
    """A model from its `json` export, or from the path of a file that holds one."""
    if isinstance(document, bytes):
        data = document
    elif isinstance(document, str) and document.lstrip("\ufeff \t\r\n").startswith("{"):
        data = document.encode()
    else:
        data = Path(document).read_bytes()
    return _local_model(loading.load_foreign_json(data, _limits()))


load.__module__ = "gaintree"  # a pickle names it by its public name, which no release will move


class LocalModel(Summary):
    """A model in this process. Its methods are the client's, less their first argument."""

    _predictor: Predictor

    def predict(self, table: TableLike, **options: Any) -> list[Prediction]:
        source = source_of(table, options)
        if isinstance(source, RowSource):
            return _predict(self._predictor, source)
        return with_polars(_predict, self._predictor, source)

    def predict_frame(self, table: TableLike, **options: Any) -> Any:
        """The answers as columns: for pandas a frame on its index, or else a Polars frame."""
        table = series_as_frame(table)
        index = answers_index(table)
        source = (
            FrameSource(table, options) if is_empty_pandas(table) else source_of(table, options)
        )
        return with_polars(_predict_frame, self._predictor, source, index)

    def score(
        self, table: TableLike, output: Destination, format: OutputFormat = "csv", **options: Any
    ) -> Scored:
        """Write the table's rows with their predictions to a path or a binary file."""
        if _is_long_file(table) and _is_path(output) and not _is_same_file(table, output):
            counts = with_polars(
                _score_file,
                self._predictor,
                Path(table).absolute(),
                api_options(options),
                Path(output).absolute(),
                format,
            )
            return Scored.of(counts)
        scored = with_polars(_score, self._predictor, source_of(table, options), format)
        write(scored.chunks, output)
        return Scored.of(scored.counts)

    def evaluate(self, table: TableLike, **options: Any) -> Evaluation:
        source = source_of(table, options)
        return Evaluation.of(with_polars(scoring.evaluate, self._model, source, _limits()))

    def drift(self, table: TableLike, **options: Any) -> Drift:
        source = source_of(table, options)
        return Drift.of(with_polars(scoring.measure_drift, self._model, source, _limits()))

    def tree(self, node: int = 0, depth: int | None = None, tree: int = 0) -> list[Node]:
        model = one_tree(self._model, tree)
        return list(describe_nodes(model, under(model, node, depth)))

    def export(self, format: str = "text", **options: Any) -> Any:
        """Text, or for `onnx` bytes."""
        export_options = checked(ExportOptions, options | {"format": format})
        return exports.export(self._model, **export_options.model_dump())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the `json` export, which `gaintree.load` and a server's import both read."""
        Path(path).write_text(self.export("json"), "utf-8")

    @property
    def _model(self) -> Model:
        return self._predictor.model

    def _repr_html_(self) -> str:
        return model_html(self, self.name or "Model", self.export)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the document, so it opens in every later release."""
        return load, (self.export("json"),)


def _local_model(model: Model) -> LocalModel:
    local = LocalModel.of(_as_a_client_sees(vars(model.as_summary())))
    local._predictor = Predictor("local", model)
    return local


def _as_a_client_sees(value: Any) -> Any:
    """A deep copy, with lists for tuples, and None for a number that is not finite."""
    if isinstance(value, dict):
        return {key: _as_a_client_sees(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_as_a_client_sees(part) for part in value]
    if isinstance(value, Result):
        fields = {name: getattr(value, name) for name in value.__dataclass_fields__}
        return value.of(_as_a_client_sees(fields))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _predict(predictor: Predictor, source: PredictionSource) -> list[Prediction]:
    return scoring.predict(predictor, source, _limits())


def _predict_frame(predictor: Predictor, source: PredictionSource, index: Any) -> Any:
    return answers_for_caller(scoring.predict_frame(predictor, source, _limits()), index)


def _score(predictor: Predictor, source: PredictionSource, format: OutputFormat) -> ScoredOutput:
    """All its chunks are made at once, since a generator cannot be pickled."""
    scored = scoring.answer_upload(predictor, source, format, _limits())
    return scored._replace(chunks=iter(list(scored.chunks)))


def _score_file(
    predictor: Predictor, path: Path, options: Json, destination: Path, format: OutputFormat
) -> dict[str, int]:
    """From file to file, with neither in memory."""
    with path.open("rb") as file:
        upload = Upload(b"", [options], file=file)
        scored = scoring.answer_upload(predictor, upload, format, _limits())
        write(scored.chunks, destination)
    return scored.counts


def _is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def _is_long_file(table: TableLike) -> TypeGuard[str | os.PathLike[str]]:
    return _is_path(table) and Path(table).stat().st_size > LONG_FILE_BYTES


def _is_same_file(path: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    return Path(other).exists() and Path(other).samefile(path)


@cache
def _limits() -> Limits:
    """The environment is read once, when it is first needed. That also sets the threads."""
    settings = LibrarySettings()
    if settings.threads:
        threads.use_threads(settings.threads)
    return settings.limits
