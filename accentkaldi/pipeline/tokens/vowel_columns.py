"""Measure each vowel token: its formants in parallel jobs, and its stress and class by look-up."""

import numpy as np

from accentkaldi.corpus.text.lexicon import read_lexicon
from accentkaldi.corpus.utterances import Shard, into_shards
from accentkaldi.files import read_arrays, write_arrays
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.pipeline.stage import HERE, Run, utterances_of
from accentkaldi.sounds.formants import COLUMNS, track_vowels
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

SPANS = f"{paths.VOWELS_WORK}/spans.npz"


def measure_vowels(run: Run) -> None:
    # The jobs import this module, and start faster without pandas.
    from accentkaldi.sounds.sites import dictionary_columns, is_english
    from accentkaldi.store.inputs import read_alignments

    out, table = run.out, read_alignments(run.out).table
    vowels = table[table["phone"].isin(Inventory.of(table["phone"].unique()).vowels)]
    rows, spans = vowels.groupby("utterance").indices, vowels[["start", "end"]].to_numpy()
    write_arrays(out / SPANS, **{str(key): spans[at] for key, at in rows.items()})
    shards = into_shards(u for u in read_utterances(out) if u.id in rows)
    run.spread(paths.log(paths.VOWELS_WORK, "formants"), _track, shards)

    found = np.full((len(table), len(COLUMNS)), np.nan, np.float32)
    for number, _ in shards:
        for key, tracks in read_arrays(out / _tracks(number)).items():
            found[vowels.index[rows[key]]] = tracks
        (out / _tracks(number)).unlink()
    (out / SPANS).unlink()

    lexicon = out / paths.OWN_LEXICON
    own_words = read_lexicon(lexicon, stress=True) if lexicon.exists() else {}
    # For `place` these words include the reference's, so a few odd ones cannot change the classes.
    words, cmudict = read_lexicon(out / paths.LANG / "lexicon.txt"), read_lexicon(None, stress=True)
    english = cmudict if is_english(words.keys(), cmudict) else {}
    looked_up = dictionary_columns(table, own_words, english)
    write_arrays(
        out / paths.VOWEL_COLUMNS,
        stress=looked_up["stress"].to_numpy(np.float32),
        vowel=looked_up["vowel"].to_numpy(str),
        **dict(zip(COLUMNS, found.T, strict=True)),
    )


def _track(shard: Shard) -> None:
    with np.load(HERE / SPANS) as spans:
        tracks = track_vowels(HERE / paths.WAVS, utterances_of(shard), spans)
    write_arrays(HERE / _tracks(shard[0]), **tracks)


def _tracks(shard: int) -> str:
    return f"{paths.VOWELS_WORK}/formants.{shard}.npz"
