"""The command line's grammar."""

import argparse
import os

_THRESHOLD = "answer the positive class from this probability on"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        "gaintree", description="Decision trees that a person can read, as a service."
    )
    commands = top.add_subparsers(required=True, metavar="command")

    def command(name: str, run: str, summary: str, remote: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        if remote:
            url = os.environ.get("GAINTREE_URL", "http://127.0.0.1:8000")
            added.add_argument("--url", default=url, help="the server (GAINTREE_URL)")
            added.add_argument("--key", help="an API key (GAINTREE_API_KEY)")
            added.add_argument("--json", action="store_true", help="print JSON, for scripts")
        return added

    serve = command("serve", "local.serve", "migrate the database and serve", remote=False)
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=int, default=8000)
    serve.add_argument("--workers", type=int, default=1, help="processes")
    command("worker", "local.work", "run training jobs from the database", remote=False)
    _add_keys(commands.add_parser("keys", help="create, list and revoke API keys"))

    train = command("train", "remote.train", "train on a file; print the tree and its score")
    train.add_argument("file")
    train.add_argument(
        "--idempotency-key", metavar="TEXT", help="running it again with this gives the same model"
    )
    _add_training(train)
    _add_reading(train)

    predict = command("predict", "remote.predict", "predict a file, or one row as name=value pairs")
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

    evaluate = command("evaluate", "remote.evaluate", "score a model on a labelled file")
    evaluate.add_argument("model")
    evaluate.add_argument("file")
    evaluate.add_argument("--threshold", type=float, help=_THRESHOLD)
    evaluate.add_argument("--weight", metavar="COLUMN", help="row weights")
    _add_reading(evaluate)

    drift = command("drift", "remote.drift", "compare a file with a model's training table")
    drift.add_argument("model")
    drift.add_argument("file")
    _add_reading(drift)

    models = command("models", "remote.models", "list the models, newest first")
    models.add_argument("--limit", type=int, help="default: all")
    models.add_argument("--search", metavar="TEXT", help="a part of the name or the target")
    rename = command("rename", "remote.rename", "give a model another name")
    rename.add_argument("model")
    rename.add_argument("name")
    show = command("show", "remote.show", "print a model's tree and score")
    show.add_argument("model")
    show.add_argument(
        "--node", type=int, help="print the table of gains at this node; the root is 0"
    )
    show.add_argument("--tree", type=int, help="of an ensemble, print the tree with this number")
    show.add_argument("--cutoffs", action="store_true", help="print what each threshold would flag")
    command("delete", "remote.delete", "delete a model").add_argument("model")

    export = command("export", "remote.export", "print a model in another format")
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

    alias = command("alias", "remote.alias", "list aliases, show one, or point one at a model")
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
    return top


def _add_keys(keys: argparse.ArgumentParser) -> None:
    actions = keys.add_subparsers(required=True, metavar="action")
    create = actions.add_parser("create", help="make a key and print it, this once")
    create.add_argument("--scope", choices=("admin", "predict"), default="admin")
    create.add_argument("--name", help="a label, such as who uses it")
    listing = actions.add_parser("list", help="list the keys, without their secrets")
    revoke = actions.add_parser("revoke", help="make a key stop working everywhere")
    revoke.add_argument("id")
    for action, run in ((create, "create_key"), (listing, "list_keys"), (revoke, "revoke_key")):
        action.add_argument("--json", action="store_true", help="print JSON, for scripts")
        action.set_defaults(run=f"local.{run}")


def _add_training(train: argparse.ArgumentParser) -> None:
    train.add_argument("-t", "--target", help="default: the last column")
    train.add_argument("-a", "--algorithm", help="such as c45, cart or boosting; default: auto")
    train.add_argument("--task", choices=("classification", "regression"))
    train.add_argument("--name", help="a free label")
    for option in ("ignore", "categorical", "numeric", "increasing", "decreasing"):
        train.add_argument(f"--{option}", action="append", metavar="COLUMN", help="repeatable")
    for option in ("max-depth", "max-leaves", "min-leaf", "trees"):
        train.add_argument(f"--{option}", type=int, metavar="N")
    train.add_argument("--learning-rate", type=float, help="for boosting")
    train.add_argument("--weight", metavar="COLUMN", help="row weights")
    train.add_argument("--group", metavar="COLUMN", help="its rows stay together in validation")
    train.add_argument("--time", metavar="COLUMN", help="validate on later rows than were learned")
    train.add_argument(
        "--positive", metavar="CLASS", help="the class looked for; default: the rarer"
    )
    train.add_argument("--threshold", type=float, help=_THRESHOLD)
    train.add_argument("--class-weight", action="append", help="balanced, or CLASS:WEIGHT repeated")
    for option in ("prune", "evaluate", "case-sensitive", "cut-penalty"):
        train.add_argument(f"--{option}", action=argparse.BooleanOptionalAction)


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("for a file that is ambiguous")
    for option in ("separator", "encoding", "skip", "sheet", "decimal", "date-order"):
        group.add_argument(f"--{option}")
    group.add_argument("--header", action=argparse.BooleanOptionalAction)
    group.add_argument("--missing", action="append", metavar="TEXT", help="repeatable")
