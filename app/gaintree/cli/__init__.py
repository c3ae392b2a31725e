"""The `gaintree` command. Each subcommand loads what it needs only when it runs."""

import sys
from collections.abc import Sequence
from importlib import import_module

from gaintree.cli.arguments import parser
from gaintree.cli.streams import tolerate_any_encoding

_INTERRUPTED = 130  # the exit status that shells give for Ctrl-C


def main(argv: Sequence[str] | None = None) -> int:
    tolerate_any_encoding()
    arguments = parser().parse_args(argv)
    module, function = arguments.run.split(".")  # such as "remote.train"
    commands = import_module(f"gaintree.cli.{module}")
    try:
        getattr(commands, function)(arguments)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        sys.stdout = None  # or Python would fail again when it flushes at exit
    except commands.FAILURES as error:
        print(f"gaintree: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
