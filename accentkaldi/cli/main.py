"""The `accentkaldi` command, in an environment that has all that it needs."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from accentkaldi.cli.options import as_keywords
from accentkaldi.cli.parser import build_parser
from accentkaldi.errors import UserError, printable

COMMANDS = {
    **{name: f"cli.commands.run:{name}" for name in ("run", "demo", "stage")},
    **{
        name: f"cli.commands.{name}:main"
        for name in ("identify", "enroll", "similarity", "place", "select", "validate")
    },
    "compare": "cross_entropy.compare:main",
    "mismatch": "cross_entropy.mismatch:main",
    "transcripts": "structures.transcript_map:main",
    "sweep": "structures.sweep:main",
}


class PlainText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # tables and ids are UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    handler = logging.StreamHandler()
    handler.setFormatter(PlainText())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("accentkaldi").setLevel(logging.INFO)
    try:
        resolve_name(f"accentkaldi.{COMMANDS[arguments.command]}")(**as_keywords(arguments))
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`, which has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except (UserError, OSError) as error:
        print(printable(f"accentkaldi: error: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("accentkaldi: stopped. The same command carries on.", file=sys.stderr)
        return 130
    return 0
