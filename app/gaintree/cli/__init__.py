"""The `gaintree` command. Each subcommand loads what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from gaintree.cli.arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments: argparse.Namespace = parser().parse_args(argv)
    module, function = arguments.run.split(".")
    commands = import_module(f"gaintree.cli.{module}")
    try:
        getattr(commands, function)(arguments)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        sys.stdout = None
    except commands.FAILURES as error:
        print(f"gaintree: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
