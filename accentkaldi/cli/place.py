"""Measure new speakers against a finished run, with nothing retrained."""

import argparse
from pathlib import Path

from accentkaldi.cli.options import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN_DIR", help="the --out of a finished run")
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="the new recordings")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new folder")
    add_options(parser, ("text", "speakers", "exclude", "nj", "cmd"))


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline import runner

    runner.place(arguments.run, arguments.corpus, arguments.out, **given_options(arguments))
