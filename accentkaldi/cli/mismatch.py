"""Test a recogniser of each accent and sex on all the others, and add the tables to a run."""

import argparse
from pathlib import Path

from accentkaldi.cli.options import add_options, given_options
from accentkaldi.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN_DIR", help="a finished run with --group-by")
    parser.add_argument(
        "--min-speakers",
        type=int,
        default=4,
        metavar="N",
        help="leave out an accent and sex with fewer; the smallest that is left sets the size of "
        "all models (default: %(default)s)",
    )
    add_options(parser, ("nj", "cmd"))


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline.mismatch import run_mismatch
    from accentkaldi.pipeline.run import Run
    from accentkaldi.pipeline.runner import stored_settings

    if arguments.min_speakers < 2:
        raise UserError("--min-speakers must be 2 or more: one to train on, and one to test.")
    settings = stored_settings(arguments.run, **given_options(arguments))
    run_mismatch(Run(settings), arguments.min_speakers)
