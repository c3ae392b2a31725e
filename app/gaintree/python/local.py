"""`gaintree.fit` and `gaintree.load`: the server's own code, run in the caller's process."""

import os
from functools import cache
from pathlib import Path
from typing import Any, TypeGuard

import orjson

from gaintree import exports
from gaintree.domain import threads
from gaintree.domain.models.members import one_tree
from gaintree.domain.models.model import Model
from gaintree.domain.models.nodes import describe_nodes, under
from gaintree.domain.types import Json
from gaintree.library import loading, scored_files, scoring, training
from gaintree.library.options import ExportOptions, checked
from gaintree.library.predictor import Predictor
from gaintree.library.settings import LibrarySettings
from gaintree.library.uploads import LONG_FILE_BYTES, Upload
from gaintree.process.forking import with_polars
from gaintree.python.payloads import (
    Output,
    Table,
    for_training,
    frame_of_answers,
    payload_of,
    write,
)
from gaintree.tables.formats.json_text import parse_json
from gaintree.tables.options import Limits
from gaintree.types import Drift, Evaluation, Prediction, Scored, Summary, predictions_in


def fit(table: Table, **options: Any) -> "LocalModel":
    """Train on a path, a file's bytes, rows or a data frame. The options are the API's."""
    return _local(
        with_polars(training.train, _upload(table, for_training(table, options)), _limits())
    )


def load(document: str | os.PathLike[str] | bytes) -> "LocalModel":
    """A model from its `json` export, or from the path of a file that holds one."""
    if isinstance(document, str) and document.lstrip("\ufeff \t\r\n").startswith("{"):
        document = document.encode()
    data = document if isinstance(document, bytes) else Path(document).read_bytes()
    return _local(loading.load_foreign(parse_json(data, _limits()), _limits()))


class LocalModel(Summary):
    """A model in this process. Its methods are the client's, less their first argument."""

    _predictor: Predictor

    def predict(self, table: Table, **options: Any) -> list[Prediction]:
        upload = _upload(table, options)
        if upload.says_json:  # rows never go through Polars
            reply = _scored(self._predictor, upload, "json", False)
        else:
            reply = with_polars(_scored, self._predictor, upload, "json", False)
        return predictions_in(b"".join(reply.chunks))

    def predict_frame(self, table: Table, **options: Any) -> Any:
        """The answers as columns: for pandas a frame on its index, or else a Polars frame."""

        def score(sent: Table) -> tuple[bytes, None]:
            reply = with_polars(_scored, self._predictor, _upload(sent, options), "parquet", False)
            return b"".join(reply.chunks), None

        return frame_of_answers(table, score)

    def score(
        self, table: Table, output: Output, format: scored_files.Output = "csv", **options: Any
    ) -> Scored:
        """Write the table's rows with their predictions to a path or a binary file."""
        if _is_long_file(table) and isinstance(output, str | os.PathLike):
            source, target = Path(table).absolute(), Path(output).absolute()
            if not (target.exists() and target.samefile(source)):
                given = payload_of(source, options).options
                counts = with_polars(_score_file, self._predictor, source, given, target, format)
                return Scored.of(counts)
        reply = with_polars(_scored, self._predictor, _upload(table, options), format, True)
        write(reply.chunks, output)
        return Scored.of(reply.counts)

    def evaluate(self, table: Table, **options: Any) -> Evaluation:
        model, upload = self._predictor.model, _upload(table, options)
        return Evaluation.of(with_polars(scoring.evaluate, model, upload, _limits()))

    def drift(self, table: Table, **options: Any) -> Drift:
        model, upload = self._predictor.model, _upload(table, options)
        return Drift.of(with_polars(scoring.measure_drift, model, upload, _limits()))

    def tree(self, node: int = 0, depth: int | None = None, tree: int = 0) -> list[Json]:
        model = one_tree(self._predictor.model, tree)
        return list(describe_nodes(model, under(model, node, depth)))

    def export(self, format: str = "text", **options: Any) -> Any:
        """Text, or for `onnx` bytes."""
        wanted = checked(ExportOptions, options | {"format": format})
        return exports.export(self._predictor.model, **wanted.model_dump())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the `json` export, which `gaintree.load` and a server's import both read."""
        Path(path).write_text(self.export("json"), "utf-8")

    def _repr_html_(self) -> str:
        return self._html(self.name or "Model", self.export)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the document, so it opens in every later release."""
        return load, (self.export("json"),)


def _local(model: Model) -> LocalModel:
    local = LocalModel.from_summary(orjson.loads(orjson.dumps(model.summary())))
    local._predictor = Predictor("local", model)
    return local


def _upload(table: Table, options: Json) -> Upload:
    content, given, is_json = payload_of(table, options)
    data = content.read_bytes() if isinstance(content, Path) else content
    return Upload(data, [given], says_json=is_json)


def _scored(
    predictor: Predictor, upload: Upload, output: scored_files.Output, with_cells: bool
) -> scored_files.Scored:
    reply = scoring.answer_upload(predictor, upload, output, _limits(), with_cells=with_cells)
    return reply._replace(chunks=iter(list(reply.chunks)))  # unlike a generator, it can be pickled


def _is_long_file(table: Table) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(table, str | os.PathLike) and Path(table).stat().st_size > LONG_FILE_BYTES


def _score_file(
    predictor: Predictor, source: Path, options: Json, target: Path, output: scored_files.Output
) -> dict[str, int]:
    """From file to file, with neither in memory."""
    with source.open("rb") as file:
        upload = Upload(b"", [options], file=file)
        reply = scoring.answer_upload(predictor, upload, output, _limits())
        write(reply.chunks, target)
    return reply.counts


@cache
def _limits() -> Limits:
    """The environment is read once, when it is first needed."""
    settings = LibrarySettings()
    if settings.threads:
        threads.use_threads(settings.threads)
    return settings.limits
