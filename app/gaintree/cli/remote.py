"""The commands that talk to a server, through the client."""

import argparse
import json
import sys
from base64 import b64encode
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from gaintree.cli.reports import (
    alias_report,
    cutoffs_table,
    drift_report,
    history_table,
    importances_table,
    model_report,
    models_table,
    node_report,
    odd_rows_line,
    printable,
)
from gaintree.client import Client
from gaintree.errors import GaintreeError
from gaintree.types import Job, Model

FAILURES = (GaintreeError, OSError)

_READING = ("separator", "encoding", "skip", "sheet", "decimal", "date_order", "header", "missing")
_TRAINING = (
    *("target", "algorithm", "task", "name", "ignore", "categorical", "numeric", "max_depth"),
    *("max_leaves", "min_leaf", "class_weight", "prune", "evaluate", "case_sensitive", "weight"),
    *("group", "time", "positive", "threshold", "increasing", "decreasing", "cut_penalty"),
    *("trees", "learning_rate"),
)


def train(arguments: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import Progress

    options = _given(arguments, *_TRAINING, *_READING, "idempotency_key")
    is_watched = sys.stderr.isatty() and not arguments.json
    bar = Progress(console=Console(stderr=True), transient=True, disable=not is_watched)
    with _client(arguments) as client:
        with bar:
            task = bar.add_task("Uploading", total=1.0)

            def report(job: Job) -> None:
                bar.update(task, description=job.status.title(), completed=job.progress)

            job = client.submit(_file(arguments.file), **options)
            try:
                model = client.wait(job, on_progress=report)
            except KeyboardInterrupt:
                client.cancel(job)
                raise
        _show(arguments, client, model)


def show(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        model = client.model(arguments.model)
        if arguments.node is not None:
            nodes = client.tree(model, node=arguments.node, depth=1, tree=arguments.tree or 0)
            _print(arguments, nodes, lambda: node_report(model, nodes))
        elif arguments.cutoffs:
            cutoffs = model.evaluation and model.evaluation.cutoffs
            _print(arguments, cutoffs, lambda: cutoffs_table(model))
        else:
            _show(arguments, client, model)


def predict(arguments: argparse.Namespace) -> None:
    options, first = (
        _given(arguments, "explain", "threshold", "keep_dialect", *_READING),
        arguments.input[0],
    )
    with _client(arguments) as client:
        if all("=" in part for part in arguments.input) and not Path(first).exists():
            row = dict(part.split("=", 1) for part in arguments.input)
            answers = client.predict(arguments.model, [row], **options)
            lines = [answers[0].reason or str(answers[0].value), *answers[0].notes]
            _print(arguments, answers, lambda: "\n".join(lines))
            _name_model(arguments, answers[0].model_id)
            return
        if len(arguments.input) > 1:
            raise GaintreeError("Give one file, or a row as name=value pairs.")
        suffix = Path(arguments.output or "").suffix.removeprefix(".")
        form: Any = "json" if arguments.json else suffix if suffix in ("parquet", "json") else "csv"
        output = arguments.output or sys.stdout.buffer
        scored = client.score(arguments.model, _file(first), output, format=form, **options)
        _name_model(arguments, scored.model_id)
        if line := odd_rows_line(scored):
            print(line, file=sys.stderr)


def evaluate(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        options = _given(arguments, "threshold", "weight", *_READING)
        scores = client.evaluate(arguments.model, _file(arguments.file), **options)
        _print(arguments, scores, scores.in_words)
        _name_model(arguments, scores.model_id)


def drift(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        found = client.drift(arguments.model, _file(arguments.file), **_given(arguments, *_READING))
        _print(arguments, found, lambda: drift_report(found))
        _name_model(arguments, found.model_id)


def models(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        found = list(islice(client.models(arguments.search), arguments.limit))
        _print(arguments, found, lambda: models_table(found))


def rename(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        model = client.rename(arguments.model, arguments.name or None)
        _print(arguments, model, lambda: models_table([model]))


def delete(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        client.delete(arguments.model)
        _print(arguments, {"deleted": arguments.model}, lambda: f"Deleted {arguments.model}.")


def export(arguments: argparse.Namespace) -> None:
    with _client(arguments) as client:
        form = arguments.format or ("json" if arguments.json else "text")
        text = client.export(
            arguments.model,
            form,
            **_given(arguments, "dialect", "table", "probabilities", "depth", "tree", "threshold"),
        )
    if arguments.json and form != "json":
        held = {"text": text} if isinstance(text, str) else {"base64": b64encode(text).decode()}
        text = json.dumps({"format": form} | held) + "\n"
    data = text.encode() if isinstance(text, str) else text
    if arguments.output:
        Path(arguments.output).write_bytes(data)
    else:
        sys.stdout.buffer.write(data)


def alias(arguments: argparse.Namespace) -> None:
    name, model, expected = arguments.name, arguments.model, arguments.if_match
    if arguments.action and (not name or model):
        raise GaintreeError(f"--{arguments.action} takes the name of one alias.")
    if expected is not None and not (model or arguments.action == "rollback"):
        raise GaintreeError("--if-match applies to pointing an alias at a model, or to --rollback.")
    with _client(arguments) as client:
        if arguments.action == "delete":
            client.delete_alias(name)
            _print(arguments, {"deleted": name}, lambda: f"Deleted the alias {name}.")
        elif arguments.action == "history":
            moves = client.alias_history(name)
            _print(arguments, moves, lambda: history_table(moves))
        elif name:
            if arguments.action == "rollback":
                one = client.rollback(name, if_match=expected)
            else:
                one = (
                    client.set_alias(name, model, if_match=expected)
                    if model
                    else client.alias(name)
                )
            _print(arguments, one, lambda: alias_report(one))
        else:
            every = client.aliases()
            lines = "\n".join(map(alias_report, every))
            _print(arguments, every, lambda: lines or "There are no aliases.")


def _name_model(arguments: argparse.Namespace, model_id: str | None) -> None:
    """Say which model stood behind an alias, apart from the output that a script may read."""
    if model_id not in (None, arguments.model):
        print(printable(f"Answered by the model {model_id}."), file=sys.stderr)


def _client(arguments: argparse.Namespace) -> Client:
    return Client(arguments.url, arguments.key)


def _file(name: str) -> Path | bytes:
    return sys.stdin.buffer.read() if name == "-" else Path(name)


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _show(arguments: argparse.Namespace, client: Client, model: Model) -> None:
    def report() -> str:
        number = getattr(arguments, "tree", None)
        if model.trees > 1 and number is None:
            return model_report(model, importances_table(model))
        return model_report(model, client.export(model, "text", tree=number or 0))

    _print(arguments, model, report)


def _print(arguments: argparse.Namespace, result: object, as_text: Callable[[], str]) -> None:
    if arguments.json:
        print(
            json.dumps(
                result,
                default=lambda part: (
                    asdict(part) if is_dataclass(part) and not isinstance(part, type) else None
                ),
            )
        )
    else:
        print(printable(as_text()))
