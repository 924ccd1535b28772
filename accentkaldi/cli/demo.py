"""Run everything on a small built-in corpus of synthetic speech."""

import argparse
from pathlib import Path

from accentkaldi import demo
from accentkaldi.cli.options import add_options, given_options
from accentkaldi.pipeline.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        default=demo.OUT,
        help="where the run goes (default: %(default)s)",
    )
    parser.add_argument("--stages", type=str.split, help=argparse.SUPPRESS)
    add_options(parser)
    parser.epilog = "The demo brings its own text and tables, and its default is --features mfcc."


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline import runner

    settings = Settings(demo.AUDIO, arguments.out, **demo.OPTIONS | given_options(arguments))
    runner.run(settings, arguments.stages or runner.STAGES)
