"""Try the SVR at every band width beside both baselines, and add the figures to a run."""

import argparse
from pathlib import Path

from accentkaldi.cli.options import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN_DIR", help="a finished run with --ipa")
    parser.add_argument(
        "--pairs",
        type=int,
        metavar="N",
        help="speaker pairs to sample; 0 for all (default: the run's --svr-pairs)",
    )
    add_options(parser, ("nj", "cmd"))


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.pipeline.run import Run
    from accentkaldi.pipeline.runner import stored_settings
    from accentkaldi.pipeline.sweep import run_sweep

    settings = stored_settings(arguments.run, **given_options(arguments))
    run_sweep(Run(settings), settings.svr_pairs if arguments.pairs is None else arguments.pairs)
