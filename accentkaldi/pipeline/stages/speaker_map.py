"""Fit the reference, save it, and measure the speakers against it."""

from accentkaldi.files import write_matrix
from accentkaldi.pipeline.lab_results import write_lab_results
from accentkaldi.pipeline.measuring import measure
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.word_errors import score_hypotheses
from accentkaldi.reference.metric import PREDICTED
from accentkaldi.reference.model import Reference
from accentkaldi.store import paths
from accentkaldi.store.inputs import in_sample, read_corpus, read_tokens
from accentkaldi.store.settings import FEATURES


def make_map(run: Run) -> None:
    settings, corpus, tokens = run.settings, read_corpus(run.out), read_tokens(run.settings)
    sample = in_sample(run.out, tokens)
    reference = Reference.fit(corpus, sample, settings.group_column, settings.parameters)
    reference.save(run.out / paths.REFERENCE)
    measure(run, reference, corpus, tokens, earlier=None)
    write_lab_results(settings)
    score_hypotheses(settings)
    if transcriber := reference.metric.transcriber:
        write_matrix(run.out / paths.speaker_open("best"), transcriber.speaker_open)


STAGE = Stage(
    "speaker_map",
    "the reference, speaker distances, map and tree",
    make_map,
    reads=(
        *(paths.UTTERANCES, *paths.ALIGNER, *paths.ALIGNED, *paths.VECTORS, paths.WORD_DISTANCES),
        *(paths.SPEAKER_TABLE, paths.RATINGS, paths.REFERENCE_SPEAKERS),
        *(paths.SAMPLE, paths.IPA, paths.WORD_CLASSES, paths.HYPOTHESES, paths.ALI),
    ),
    writes=(
        *(paths.REFERENCE, paths.SPEAKER_MAP, paths.MAP, paths.speaker_open("best")),
        *(paths.SPEAKER_DISTANCES, paths.SPEAKERS, paths.TOKENS, paths.EMBEDDINGS),
        *(paths.UTTERANCE_RESULTS, paths.SESSIONS, paths.SESSION_CHANGES, *paths.SOUNDS),
        *(paths.WORD_ERRORS, paths.KALDI_RESULTS),
        *map(paths.distances, (*FEATURES, PREDICTED)),
    ),
    options=("features", "group_by", "match", "clusters", "seed", "text", "location"),
)
