"""Go from recordings and their text to distances and a report."""

import argparse
from pathlib import Path

from accentkaldi.cli.options import add_options, given_options
from accentkaldi.pipeline.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus", type=Path, metavar="CORPUS", help="recordings, or a Kaldi data directory"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where the run goes")
    parser.add_argument("--stages", type=str.split, help=argparse.SUPPRESS)
    add_options(parser)


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline import runner

    settings = Settings(arguments.corpus, arguments.out, **given_options(arguments))
    runner.run(settings, arguments.stages or runner.STAGES)
