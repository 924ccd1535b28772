"""Make distances, a tree and a map from IPA transcripts alone."""

import argparse
from pathlib import Path

from accentkaldi.cli.options import add_options, given_options
from accentkaldi.pipeline.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a word table, or running transcripts in brackets"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where results go")
    add_options(parser, ("text", "phone_distances", "reference_speakers", "ratings", "seed"))


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline.transcripts_alone import run_transcripts

    run_transcripts(Settings(arguments.file, arguments.out, **given_options(arguments)))
