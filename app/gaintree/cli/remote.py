"""The commands that talk to a server, through the client."""

import json
import sys
from argparse import Namespace
from base64 import b64encode
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from gaintree.cli import reports
from gaintree.client import Client, Model
from gaintree.errors import GaintreeError
from gaintree.types import Alias, Job, Json, MovedAlias

FAILURES = (GaintreeError, OSError)

_READING = ("separator", "encoding", "skip", "sheet", "decimal", "date_order", "header", "missing")
_TRAINING = (
    "target", "algorithm", "task", "name", "ignore", "categorical", "numeric", "max_depth",
    "max_leaves", "min_leaf", "class_weight", "prune", "evaluate", "case_sensitive", "weight",
    "group", "time", "positive", "threshold", "increasing", "decreasing", "cut_penalty", "trees",
    "learning_rate", "ordered",
)  # fmt: skip
_PREDICTING = ("explain", "threshold", "keep_dialect")
_EXPORTING = ("dialect", "table", "probabilities", "depth", "tree", "threshold")


def train(arguments: Namespace) -> None:
    with _client(arguments) as client:
        model = _train_with_progress(arguments, client)
        _show_model(arguments, client, model, tree=None)


def _train_with_progress(arguments: Namespace, client: Client) -> Model:
    from rich.console import Console
    from rich.progress import Progress

    options = _given(arguments, *_TRAINING, *_READING, "idempotency_key")
    is_watched = sys.stderr.isatty() and not arguments.json
    with Progress(console=Console(stderr=True), transient=True, disable=not is_watched) as bar:
        task = bar.add_task("Uploading", total=1.0)

        def report(job: Job) -> None:
            bar.update(task, description=job.status.title(), completed=job.progress)

        job = client.submit(_file(arguments.file), **options)
        try:
            return client.wait(job, on_progress=report)
        except KeyboardInterrupt:
            client.cancel(job)
            raise


def show(arguments: Namespace) -> None:
    with _client(arguments) as client:
        model = client.model(arguments.model)
        if arguments.node is not None:
            nodes = client.tree(model, node=arguments.node, depth=1, tree=arguments.tree or 0)
            _print(arguments, nodes, reports.node_report(model, nodes))
        elif arguments.cutoffs:
            cutoffs = model.evaluation.cutoffs if model.evaluation else None
            _print(arguments, cutoffs, reports.cutoffs_table(model))
        else:
            _show_model(arguments, client, model, arguments.tree)


def _show_model(arguments: Namespace, client: Client, model: Model, tree: int | None) -> None:
    if arguments.json:
        _print_json(model)
        return
    if model.trees > 1 and tree is None:
        body = reports.importances_table(model)
    else:
        body = client.export(model, "text", tree=tree or 0)
    print(reports.printable(reports.model_report(model, body)))


def predict(arguments: Namespace) -> None:
    options = _given(arguments, *_PREDICTING, *_READING)
    are_pairs = all("=" in part for part in arguments.input)
    with _client(arguments) as client:
        if are_pairs and not Path(arguments.input[0]).exists():
            _predict_row(arguments, client, options)
        elif len(arguments.input) == 1:
            _predict_file(arguments, client, options)
        else:
            raise GaintreeError("Give one file, or a row as name=value pairs.")


def _predict_row(arguments: Namespace, client: Client, options: Json) -> None:
    row = dict(pair.split("=", 1) for pair in arguments.input)
    (answer,) = client.predict(arguments.model, [row], **options)
    _print(arguments, [answer], "\n".join([answer.reason or str(answer.value), *answer.notes]))
    _name_model(arguments, answer.model_id)


def _predict_file(arguments: Namespace, client: Client, options: Json) -> None:
    table = _file(arguments.input[0])
    output = arguments.output or sys.stdout.buffer
    scored = client.score(arguments.model, table, output, _output_format(arguments), **options)
    _name_model(arguments, scored.model_id)
    if line := reports.odd_rows_line(scored):
        print(line, file=sys.stderr)


def _output_format(arguments: Namespace) -> Literal["csv", "json", "parquet"]:
    suffix = Path(arguments.output or "").suffix
    if arguments.json or suffix == ".json":
        return "json"
    return "parquet" if suffix == ".parquet" else "csv"


def evaluate(arguments: Namespace) -> None:
    options = _given(arguments, "threshold", "weight", *_READING)
    with _client(arguments) as client:
        scores = client.evaluate(arguments.model, _file(arguments.file), **options)
    _print(arguments, scores, scores.in_words())
    _name_model(arguments, scores.model_id)


def drift(arguments: Namespace) -> None:
    with _client(arguments) as client:
        found = client.drift(arguments.model, _file(arguments.file), **_given(arguments, *_READING))
    _print(arguments, found, reports.drift_report(found))
    _name_model(arguments, found.model_id)


def models(arguments: Namespace) -> None:
    with _client(arguments) as client:
        found = list(islice(client.models(arguments.search), arguments.limit))
    _print(arguments, found, reports.models_table(found))


def rename(arguments: Namespace) -> None:
    with _client(arguments) as client:
        model = client.rename(arguments.model, arguments.name or None)
    _print(arguments, model, reports.models_table([model]))


def delete(arguments: Namespace) -> None:
    with _client(arguments) as client:
        client.delete(arguments.model)
    _print(arguments, {"deleted": arguments.model}, f"Deleted {arguments.model}.")


def export(arguments: Namespace) -> None:
    format = arguments.format or ("json" if arguments.json else "text")
    with _client(arguments) as client:
        exported = client.export(arguments.model, format, **_given(arguments, *_EXPORTING))
    if arguments.json and format != "json":
        exported = _wrapped_in_json(format, exported)
    data = exported.encode() if isinstance(exported, str) else exported
    if arguments.output:
        Path(arguments.output).write_bytes(data)
    else:
        sys.stdout.buffer.write(data)


def _wrapped_in_json(format: str, exported: str | bytes) -> str:
    if isinstance(exported, str):
        wrapped = {"format": format, "text": exported}
    else:
        wrapped = {"format": format, "base64": b64encode(exported).decode()}
    return json.dumps(wrapped) + "\n"


def alias(arguments: Namespace) -> None:
    name, model = arguments.name, arguments.model
    if arguments.action and (not name or model):
        raise GaintreeError(f"--{arguments.action} takes the name of one alias.")
    if arguments.if_match is not None and not (model or arguments.action == "rollback"):
        raise GaintreeError("--if-match applies to pointing an alias at a model, or to --rollback.")
    with _client(arguments) as client:
        if arguments.action == "delete":
            client.delete_alias(name)
            _print(arguments, {"deleted": name}, f"Deleted the alias {name}.")
        elif arguments.action == "history":
            moves = client.alias_history(name)
            _print(arguments, moves, reports.history_table(moves))
        elif arguments.action == "rollback":
            _print_alias(arguments, client.rollback(name, if_match=arguments.if_match))
        elif name and model:
            _print_alias(arguments, client.set_alias(name, model, if_match=arguments.if_match))
        elif name:
            _print_alias(arguments, client.alias(name))
        else:
            every = client.aliases()
            lines = "\n".join(map(reports.alias_report, every)) or "There are no aliases."
            _print(arguments, [_alias_json(each) for each in every], lines)


def _print_alias(arguments: Namespace, alias: Alias) -> None:
    _print(arguments, _alias_json(alias), reports.alias_report(alias))


def _alias_json(alias: Alias) -> Json:
    """A script finds the same keys, whether or not the command moved the alias."""
    if isinstance(alias, MovedAlias):
        return asdict(alias)
    return asdict(alias) | {"previous_model_id": None, "notes": []}


def _client(arguments: Namespace) -> Client:
    return Client(arguments.url, arguments.key)


def _file(name: str) -> Path | bytes:
    return sys.stdin.buffer.read() if name == "-" else Path(name)


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the command line has."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _name_model(arguments: Namespace, model_id: str | None) -> None:
    """Say which model stood behind an alias, apart from the output that a script may read."""
    if model_id not in (None, arguments.model):
        print(reports.printable(f"Answered by the model {model_id}."), file=sys.stderr)


def _print(arguments: Namespace, result: object, text: str) -> None:
    """The result as JSON if that was asked for, or else the text."""
    if arguments.json:
        _print_json(result)
    else:
        print(reports.printable(text))


def _print_json(result: object) -> None:
    print(json.dumps(result, default=asdict))
