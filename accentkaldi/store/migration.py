"""Run directories of earlier formats. The oldest references are fitted again to their tokens.

Their results need no migration. Reading one changes nothing; only a command that is going to write
into it calls `upgrade`.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from accentkaldi.errors import UserError
from accentkaldi.files import FORMAT, RECORD, has_record, read_arrays, read_json, write_json
from accentkaldi.model.reference.reference import Reference
from accentkaldi.model.tokens.states import state_means
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.store import directory, paths
from accentkaldi.store.inputs import (
    in_sample,
    read_alignments,
    read_corpus,
    read_front_end,
    read_tokens,
)
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps

SAME_MODEL_SINCE = 3  # the format of a run whose reference needs no tokens to be migrated
# Format 1 noted the digests of all that lay in these folders, the user's own files included.
SHARED_FOLDERS = re.compile(r"results/(accents|map|sweep|transcripts)/")
OUR_NAMES = re.compile(
    r"results/\w+/(groups|phones|dimensions|unshared_phones|trees|mismatch|identification|map"
    r"|parts|neighbours|group_probabilities|sweep|pairs|figures|figure1[3-6]|pair_open)"
    r"\.(csv|json|npz|svg|pdf)"
)


def open_reference(folder: Path) -> Reference:
    """From a saved reference, or from a finished run of any format."""
    if not has_record(folder):
        return Reference.load(folder)
    record = directory.read_finished(folder)
    if record["base"]:
        raise UserError(f"{folder} was made by `place`. Give the reference that it was placed on.")
    return _reference_of(folder, record["format"])


def _reference_of(run: Path, version: int) -> Reference:
    return _refitted(run) if version < SAME_MODEL_SINCE else Reference.load(run / paths.REFERENCE)


def _refitted(run: Path) -> Reference:
    settings = directory.stored_settings(run)
    tokens = read_tokens(settings) if (run / paths.VOICES).exists() else _format_1_tokens(settings)
    sample = in_sample(run, tokens)
    return Reference.fit(read_corpus(run), sample, settings.group_column, settings.parameters)


def _format_1_tokens(settings: Settings) -> Tokens:
    run, tokens = settings.out, read_alignments(settings.out)
    if settings.features == "mfcc":
        from accentkaldi.kaldi.features import stream_features

        vectors = state_means(tokens.table, stream_features(run / paths.MFCC, read_utterances(run)))
    else:
        vectors = np.load(run / paths.NEURAL_VECTORS, mmap_mode="r")
    speakers = tokens.speakers.assign(**read_arrays(run / paths.SPEAKER_MAP / "pitch.npz"))
    return replace(tokens, speakers=speakers, vectors=vectors, front_end=read_front_end(settings))


def upgrade(run: Path) -> None:
    """Bring a run directory, whose lock is held, to the present format. Its results stay."""
    record = directory.read_record(run)
    if record["format"] == FORMAT:
        return
    if not (run / paths.WRITTEN).exists():
        write_json(run / paths.WRITTEN, _written_files(run, Path(record["settings"]["out"])))
    if record["finished"] and not record["base"]:
        reference = _reference_of(run, record["format"])
        with Stamps(run).replacing("migration", [paths.REFERENCE], inputs=None):
            reference.save(run / paths.REFERENCE)
    write_json(run / RECORD, record | {"format": FORMAT})


def _written_files(run: Path, made_at: Path) -> dict[str, str]:
    """From the digests that its stamps were made of. The run may have moved since."""
    noted = read_json(run / paths.DIGESTS) if (run / paths.DIGESTS).exists() else {}
    inside = {
        str(Path(file).relative_to(made_at)): state[-1]
        for file, state in noted.items()
        if Path(file).is_relative_to(made_at)
    }
    return {
        file: digest
        for file, digest in inside.items()
        if not SHARED_FOLDERS.match(file) or OUR_NAMES.fullmatch(file)
    }
