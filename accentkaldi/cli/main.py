"""The `accentkaldi` command. Each subcommand imports its work late, so `--help` is instant."""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module

from accentkaldi import __version__
from accentkaldi.errors import UserError

COMMANDS = ("run", "place", "validate", "demo", "transcripts", "compare", "mismatch", "sweep")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="accentkaldi", description="Measure how far apart speakers and accents are."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"accentkaldi.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("accentkaldi").setLevel(logging.INFO)
    try:
        arguments.main(arguments)
    except (UserError, OSError) as error:
        print(f"accentkaldi: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("accentkaldi: stopped. The same command carries on.", file=sys.stderr)
        return 130
    return 0
