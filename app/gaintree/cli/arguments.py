"""The command line's grammar."""

import argparse
import os
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_THRESHOLD = "answer the positive class from this probability on"
_JSON = "print JSON, for scripts"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        "gaintree", description="Decision trees that a person can read, as a service."
    )
    commands = top.add_subparsers(required=True, metavar="command")
    _add_serve_and_worker(commands)
    _add_keys(commands)
    _add_train(commands)
    _add_predict(commands)
    _add_evaluate_and_drift(commands)
    _add_model_commands(commands)
    _add_export(commands)
    _add_alias(commands)
    return top


def _command(commands: Commands, name: str, summary: str, run: str) -> argparse.ArgumentParser:
    """`run` is the module and the function that carry it out."""
    command = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=run)
    return command


def _remote_command(commands: Commands, name: str, summary: str) -> argparse.ArgumentParser:
    """One that talks to a server. The function of its name in `remote.py` carries it out."""
    command = _command(commands, name, summary, run=f"remote.{name}")
    url = os.environ.get("GAINTREE_URL", "http://127.0.0.1:8000")
    command.add_argument("--url", default=url, help="the server (GAINTREE_URL)")
    command.add_argument("--key", help="an API key (GAINTREE_API_KEY)")
    command.add_argument("--json", action="store_true", help=_JSON)
    return command


def _add_serve_and_worker(commands: Commands) -> None:
    serve = _command(commands, "serve", "migrate the database and serve", run="local.serve")
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=int, default=8000)
    serve.add_argument("--workers", type=int, default=1, help="processes")
    _command(commands, "worker", "run training jobs from the database", run="local.work")


def _add_keys(commands: Commands) -> None:
    keys = commands.add_parser("keys", help="create, list and revoke API keys")
    actions = keys.add_subparsers(required=True, metavar="action")

    create = actions.add_parser("create", help="make a key and print it, this once")
    create.set_defaults(run="local.create_key")
    create.add_argument("--scope", choices=("admin", "predict"), default="admin")
    create.add_argument("--name", help="a label, such as who uses it")

    listing = actions.add_parser("list", help="list the keys, without their secrets")
    listing.set_defaults(run="local.list_keys")

    revoke = actions.add_parser("revoke", help="make a key stop working everywhere")
    revoke.set_defaults(run="local.revoke_key")
    revoke.add_argument("id")

    for action in (create, listing, revoke):
        action.add_argument("--json", action="store_true", help=_JSON)


def _add_train(commands: Commands) -> None:
    train = _remote_command(commands, "train", "train on a file; print the tree and its score")
    train.add_argument("file")
    train.add_argument(
        "--idempotency-key", metavar="TEXT", help="running it again with this gives the same model"
    )
    train.add_argument("-t", "--target", help="default: the last column")
    train.add_argument("-a", "--algorithm", help="such as c45, cart or boosting; default: auto")
    train.add_argument("--task", choices=("classification", "regression"))
    train.add_argument("--name", help="a free label")
    for option in ("ignore", "categorical", "numeric", "increasing", "decreasing"):
        train.add_argument(f"--{option}", action="append", metavar="COLUMN", help="repeatable")
    train.add_argument(
        "--ordered",
        action="append",
        metavar="COLUMN",
        help='categories in natural order, or as in {"size": ["S", "M", "L"]}; repeatable',
    )
    for option in ("max-depth", "max-leaves", "min-leaf", "trees"):
        train.add_argument(f"--{option}", type=int, metavar="N")
    train.add_argument("--learning-rate", type=float, help="for boosting")
    train.add_argument("--weight", metavar="COLUMN", help="row weights")
    train.add_argument(
        "--group", metavar="COLUMN", help="its rows stay together in validation; or none"
    )
    train.add_argument(
        "--time", metavar="COLUMN", help="validate on later rows than were learned; or none"
    )
    train.add_argument(
        "--positive",
        metavar="CLASS",
        help="the class looked for; default: a rare one, or else the one that says yes",
    )
    train.add_argument("--threshold", type=float, help=_THRESHOLD)
    train.add_argument("--class-weight", action="append", help="balanced, or CLASS:WEIGHT repeated")
    for option in ("prune", "evaluate", "case-sensitive", "cut-penalty"):
        train.add_argument(f"--{option}", action=argparse.BooleanOptionalAction)
    _add_reading(train)


def _add_predict(commands: Commands) -> None:
    predict = _remote_command(commands, "predict", "predict a file, or one row as name=value pairs")
    predict.add_argument("model", help="an id or an alias")
    predict.add_argument("input", nargs="+", help="a file, - for standard input, or name=value …")
    predict.add_argument("--explain", action="store_true", default=None, help="give the reason")
    predict.add_argument("--threshold", type=float, help=_THRESHOLD)
    predict.add_argument("-o", "--output", help="a .csv, .parquet or .json file to write")
    predict.add_argument(
        "--keep-dialect",
        action="store_true",
        default=None,
        help="write CSV with the file's own separator and decimal mark, and a BOM",
    )
    _add_reading(predict)


def _add_evaluate_and_drift(commands: Commands) -> None:
    evaluate = _remote_command(commands, "evaluate", "score a model on a labelled file")
    evaluate.add_argument("model")
    evaluate.add_argument("file")
    evaluate.add_argument("--threshold", type=float, help=_THRESHOLD)
    evaluate.add_argument("--weight", metavar="COLUMN", help="row weights")
    _add_reading(evaluate)

    drift = _remote_command(commands, "drift", "compare a file with a model's training table")
    drift.add_argument("model")
    drift.add_argument("file")
    _add_reading(drift)


def _add_model_commands(commands: Commands) -> None:
    models = _remote_command(commands, "models", "list the models, newest first")
    models.add_argument("--limit", type=int, help="default: all")
    models.add_argument("--search", metavar="TEXT", help="a part of the name or the target")

    rename = _remote_command(commands, "rename", "give a model another name")
    rename.add_argument("model")
    rename.add_argument("name")

    show = _remote_command(commands, "show", "print a model's tree and score")
    show.add_argument("model")
    show.add_argument(
        "--node", type=int, help="print the table of gains at this node; the root is 0"
    )
    show.add_argument("--tree", type=int, help="of an ensemble, print the tree with this number")
    show.add_argument("--cutoffs", action="store_true", help="print what each threshold would flag")

    delete = _remote_command(commands, "delete", "delete a model")
    delete.add_argument("model")


def _add_export(commands: Commands) -> None:
    export = _remote_command(commands, "export", "print a model in another format")
    export.add_argument("model")
    export.add_argument("-f", "--format", help="such as svg, sql, python or onnx; default: text")
    export.add_argument("--dialect", choices=("sqlite", "postgresql", "mysql", "mssql"))
    export.add_argument("--table", help="the table that the SQL reads")
    export.add_argument(
        "--probabilities", action="store_true", default=None, help="in SQL, also these and the leaf"
    )
    export.add_argument("--tree", type=int, help="of an ensemble, the tree with this number")
    export.add_argument("--depth", type=int, help="the levels to draw")
    export.add_argument("--threshold", type=float, help=_THRESHOLD)
    export.add_argument("-o", "--output", help="a file to write")


def _add_alias(commands: Commands) -> None:
    alias = _remote_command(commands, "alias", "list aliases, show one, or point one at a model")
    alias.add_argument("name", nargs="?")
    alias.add_argument("model", nargs="?")
    alias.add_argument("--if-match", metavar="ID", help="move it only if it names this model now")
    actions = alias.add_mutually_exclusive_group()
    for action, summary in (
        ("history", "list the models that it has named"),
        ("rollback", "undo its last move"),
        ("delete", "delete it"),
    ):
        actions.add_argument(
            f"--{action}", dest="action", action="store_const", const=action, help=summary
        )


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("for a file that is ambiguous")
    for option in ("separator", "encoding", "skip", "sheet", "decimal", "date-order"):
        group.add_argument(f"--{option}")
    group.add_argument("--header", action=argparse.BooleanOptionalAction)
    group.add_argument(
        "--missing",
        action="append",
        metavar="TEXT",
        help='means unknown, or by column as in {"age": [-1]}; repeatable',
    )
