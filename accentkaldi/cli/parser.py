"""The commands and their arguments. It imports none of their work, so `--help` is instant."""

import argparse
from pathlib import Path

from accentkaldi import __version__, demo
from accentkaldi.cli.options import add_options
from accentkaldi.pipeline.stages import NAMES


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="accentkaldi",
        description="Measure how far apart speakers and accents are.",
        epilog="The last four commands are the experiments of the two papers in docs/papers.md.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in COMMANDS:
        add(commands.add_parser(add.__name__[1:], help=add.__doc__, description=add.__doc__))
    return parser


def _run(parser: argparse.ArgumentParser) -> None:
    """Go from recordings and their text to distances and a report."""
    _path(parser, "corpus", "CORPUS", "recordings, a manifest, or a Kaldi data directory")
    _out(parser, "where the run goes")
    parser.usage = "%(prog)s CORPUS --out DIR [options]"
    add_options(parser)
    _only_record(parser)


def _place(parser: argparse.ArgumentParser) -> None:
    """Measure new speakers against a reference, with nothing retrained."""
    _path(parser, "base", "REFERENCE", "the --out of a finished run, or its folder `reference`")
    parser.add_argument("corpus", type=Path, metavar="CORPUS", nargs="?", help="the new recordings")
    _out(parser, "a new folder")
    add_options(
        parser,
        (
            "text",
            "layout",
            "speakers",
            "show",
            "hypotheses",
            "exclude",
            "run_commands",
            "recogniser",
            "sample",
            "nj",
            "cmd",
            "device",
        ),
    )
    _trusted_model(parser)


def _identify(parser: argparse.ArgumentParser) -> None:
    """Name each speaker's accent and its strength, with no text and no training."""
    text = "recordings, a folder of them, a manifest, or a Kaldi data directory"
    parser.add_argument("corpus", type=Path, metavar="CORPUS", nargs="+", help=text)
    _path(parser, "--out", "DIR", "keep the tables, vectors and Kaldi's files here")
    _extractor(parser)
    text = "hear only so much of each speaker, from all over their utterances"
    parser.add_argument("--per-speaker", type=float, metavar="SECONDS", help=text)
    _known_speech(parser)
    add_options(parser, ("hypotheses", "layout", "run_commands", "nj", "cmd", "device"))
    _trusted_model(parser)


def _enroll(parser: argparse.ArgumentParser) -> None:
    """Teach your own accents from a few labelled speakers, with no text and no run."""
    _path(parser, "corpus", "CORPUS", "recordings, a manifest, or a Kaldi data directory")
    text = "the column that holds each speaker's accent"
    parser.add_argument("--group-by", required=True, metavar="COLUMN", help=text)
    _out(parser, "where the new extractor goes")
    _extractor(parser)
    add_options(parser, ("speakers", "layout", "run_commands", "nj", "cmd", "device"))
    _trusted_model(parser)


def _similarity(parser: argparse.ArgumentParser) -> None:
    """Score how alike the accents are in each pair of recordings, and print the table as CSV."""
    _path(parser, "pairs", "PAIRS", "a table whose columns a and b are recordings")
    text = "also tell the mean scores of each group in this column"
    parser.add_argument("--group-by", metavar="COLUMN", help=text)
    _extractor(parser)
    _known_speech(parser)
    add_options(parser, ("nj", "device"))
    _trusted_model(parser)


def _select(parser: argparse.ArgumentParser) -> None:
    """Print the ids of a subset of utterances, balanced or near to one accent."""
    _path(parser, "folder", "DIR", "the --out of `identify`, `run` or `place`")
    parser.add_argument("--hours", type=float, required=True, metavar="H", help="of audio")
    how = parser.add_mutually_exclusive_group(required=True)
    text = "equal shares for accents, then sexes, then speakers"
    how.add_argument("--balanced", action="store_true", help=text)
    how.add_argument("--like", metavar="NAME", help="nearest to this accent or speaker")
    _path(parser, "--rest", "FILE", "write the utterances of all other speakers here")
    add_options(parser, ("seed",))


def _stage(parser: argparse.ArgumentParser) -> None:
    """Run one stage of a run, unless it is up to date, as run.sh does."""
    parser.add_argument("name", choices=NAMES, metavar="NAME", help=", ".join(NAMES))
    _path(parser, "folder", "DIR", "the --out of a run, whose run.json has its options")
    parser.add_argument("--redo", action="store_true", help="even if it is up to date")
    add_options(parser, ("run_commands", "nj", "cmd", "device"))


def _validate(parser: argparse.ArgumentParser) -> None:
    """Report every problem in a corpus and its tables, without training or writing anything."""
    _path(parser, "corpus", "CORPUS", "as for `run`")
    parser.add_argument("--out", help=argparse.SUPPRESS)
    add_options(parser)


def _demo(parser: argparse.ArgumentParser) -> None:
    """Run everything on a small built-in corpus of synthetic speech."""
    text = "where the run goes (default: %(default)s)"
    parser.add_argument("--out", type=Path, metavar="DIR", default=demo.OUT, help=text)
    add_options(parser)
    _only_record(parser)
    parser.epilog = "The demo brings its own text and tables, and its default is --features mfcc."


def _transcripts(parser: argparse.ArgumentParser) -> None:
    """Make distances, a tree and a map from IPA transcripts alone."""
    _path(parser, "file", "FILE", "a word table, or running transcripts in brackets")
    _out(parser, "where results go")
    add_options(parser, ("text", "phone_distances", "reference_speakers", "ratings", "seed"))


def _compare(parser: argparse.ArgumentParser) -> None:
    """Measure the cross entropy between two Kaldi monophone systems."""
    _path(parser, "first", "DIR_A", "a directory such as exp/mono")
    _path(parser, "second", "DIR_B", "another, of the same features")
    _path(parser, "--out", "FILE", "a new CSV file for the table")


def _mismatch(parser: argparse.ArgumentParser) -> None:
    """Test a recogniser of each accent and sex on all the others, and add the tables to a run."""
    _path(parser, "folder", "RUN_DIR", "a finished run with --group-by")
    text = (
        "leave out an accent and sex with fewer; the smallest that is left sets the size of all "
        "models (default: %(default)s)"
    )
    parser.add_argument("--min-speakers", type=int, default=4, metavar="N", help=text)
    add_options(parser, ("nj", "cmd"))


def _sweep(parser: argparse.ArgumentParser) -> None:
    """Try the SVR at every band width beside both baselines, and add the figures to a run."""
    _path(parser, "folder", "RUN_DIR", "a finished run with --ipa")
    text = "speaker pairs to sample; 0 for all (default: the run's --svr-pairs)"
    parser.add_argument("--pairs", type=int, metavar="N", help=text)
    add_options(parser, ("nj", "cmd"))


def _only_record(parser: argparse.ArgumentParser) -> None:
    text = "record the options for `accentkaldi stage`, and print what run.sh needs of them"
    parser.add_argument("--only-record", action="store_true", help=text)


def _extractor(parser: argparse.ArgumentParser) -> None:
    text = "whose accents are named; DIR is a run, a reference or an enrolment (default: builtin)"
    names = "--extractor", "--reference"
    parser.add_argument(*names, default="builtin", metavar="builtin|open|DIR", help=text)


def _known_speech(parser: argparse.ArgumentParser) -> None:
    text = "divide no recording into voices, since each holds only one"
    parser.add_argument("--one-speaker", action="store_true", help=text)
    text = "do not check the language, since all speech is English"
    parser.add_argument("--all-english", action="store_true", help=text)


def _trusted_model(parser: argparse.ArgumentParser) -> None:
    text = "the reference's speech model, if it is not a default one"
    parser.add_argument("--neural-model", default=argparse.SUPPRESS, metavar="NAME|DIR", help=text)


def _path(parser: argparse.ArgumentParser, name: str, metavar: str, text: str) -> None:
    parser.add_argument(name, type=Path, metavar=metavar, help=text)


def _out(parser: argparse.ArgumentParser, text: str) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help=text)


COMMANDS = (
    _identify, _enroll, _similarity, _run, _place, _select, _validate, _demo, _stage,
    _transcripts, _compare, _mismatch, _sweep,
)  # fmt: skip
