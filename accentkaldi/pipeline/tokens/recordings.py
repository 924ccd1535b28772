"""Measure the conditions of each recording and voice, and what the augmentations did to them."""

from accentkaldi.files import write_arrays, write_table
from accentkaldi.model.tokens import conditions
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.tokens.augmenting import augmented_utterances, planned
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.prepared import read_utterances


def measure_conditions(run: Run) -> None:
    out, tokens = run.out, read_alignments(run.out)
    measured = set(tokens.table["utterance"])
    utterances = [u for u in read_utterances(out) if u.id in measured]
    recordings = conditions.measure_recordings(out / paths.WAVS, utterances)
    if plan := planned(run):
        augmented = augmented_utterances(out, plan)
        degraded = conditions.measure_recordings(out / paths.AUGMENTED_WAVS, augmented)
        write_table(out / paths.AUGMENTED_CHANGES, conditions.changes(plan, recordings, degraded))
    voices = conditions.measure_voices(out / paths.WAVS, tokens)
    speakers = voices.join(conditions.speaker_means(recordings))
    write_arrays(out / paths.VOICES, **{str(name): column for name, column in speakers.items()})
    write_table(out / paths.CONDITIONS, recordings.join(voices, on="speaker"), float_format="%.7g")
