"""Report every problem in a corpus and its tables, without training or writing anything."""

import argparse
from pathlib import Path

from accentkaldi.cli.options import add_options, given_options
from accentkaldi.errors import UserError
from accentkaldi.pipeline.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="as for `run`")
    parser.add_argument("--out", help=argparse.SUPPRESS)  # so that a `run` command can be pasted
    add_options(parser)


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline.validation import validate

    findings = validate(Settings(arguments.corpus.resolve(), Path(), **given_options(arguments)))
    print(*findings.notes, *findings.skipped_lines(), *findings.mistakes, sep="\n")
    if findings.mistakes:
        raise UserError(f"Mistakes that would stop a run: {len(findings.mistakes)}. See above.")
    if findings.lost:
        raise UserError(f"A run would work, but would skip {findings.lost} of the recordings.")
    print("The corpus is ready for `accentkaldi run`.")
