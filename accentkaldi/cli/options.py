"""Turn the fields of Settings into command-line options, and back."""

import argparse
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from accentkaldi.errors import UserError
from accentkaldi.store.settings import HOW_TO_RUN, OPTIONS

SWITCHES = [name for name in OPTIONS if OPTIONS[name].default is False]
MORE = "more options"
SECTIONS = {
    "common options": ("text", "layout", "speakers", "group_by", "reference_speakers", "language"),
    "how to run": HOW_TO_RUN,
    MORE: (),
    "the papers' methods": ("ipa", "phone_distances", "map_weight", "svr_pairs", "svr_band"),
}


def add_options(parser: argparse.ArgumentParser, names: Iterable[str] = OPTIONS) -> None:
    """All of a run's options are so many that they are shown in sections."""
    sections = {title: parser.add_argument_group(title) for title in SECTIONS}
    for name in names:
        details = dict(OPTIONS[name].metadata)
        if type(OPTIONS[name].default) in (int, float, str):
            details["help"] += f" (default: {OPTIONS[name].default})"
        title = next((title for title, listed in SECTIONS.items() if name in listed), MORE)
        section = sections[title] if names is OPTIONS else parser
        section.add_argument(_flag(name), default=argparse.SUPPRESS, **details)
    if names is OPTIONS:
        text = "options as name=value, one to a line"
        sections[MORE].add_argument("--config", type=Path, metavar="FILE", help=text)


def as_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """For a command's `main`, with those of the --config file. The command line wins."""
    config = getattr(arguments, "config", None)
    given = {**(_read_config(config) if config else {}), **vars(arguments)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in given.items()
        if name not in ("command", "config")
    }


def _read_config(path: Path) -> dict[str, Any]:
    """Both of Kaldi's forms: `--group-by=accent` as in conf/, and `group_by=accent` as in shell."""
    from accentkaldi.corpus.spelling import read_text

    parser = argparse.ArgumentParser(exit_on_error=False, allow_abbrev=False, add_help=False)
    add_options(parser, [name for name in OPTIONS if name not in SWITCHES])
    for name in SWITCHES:
        parser.add_argument(_flag(name), type=_truth, default=argparse.SUPPRESS)
    found = argparse.Namespace()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            name, *rest = " ".join(shlex.split(line, comments=True)).split("=", 1)
            if name and not rest:
                name, *rest = name.split(" ", 1)
            if (
                name
                and parser.parse_known_args([f"{_flag(name)}={''.join(rest).strip()}"], found)[1]
            ):
                raise ValueError(f"there is no option {name.strip()} that a file can set")
        except (ValueError, argparse.ArgumentError) as error:
            raise UserError(f"{path}, line {number}: {error}.") from None
    return vars(found)


def _truth(value: str) -> bool:
    """As in Kaldi, a switch that stands alone is on."""
    if value.lower() not in ("", "true", "false"):
        raise argparse.ArgumentTypeError("it must be true or false")
    return value.lower() != "false"


def _flag(name: str) -> str:
    return "--" + name.strip().lstrip("-").replace("_", "-").lower()
