"""Fit the reference, save it, and measure the speakers against it."""

from accentkaldi.files import has_record, read_table, write_matrix
from accentkaldi.model.distance import PREDICTED
from accentkaldi.model.reference.reference import Reference
from accentkaldi.pipeline.results.hypotheses import score_hypotheses
from accentkaldi.pipeline.results.lab_results import write_lab_results
from accentkaldi.pipeline.results.measuring import measure
from accentkaldi.pipeline.stage import Run, Stage
from accentkaldi.pipeline.tokens.fitting import read_model
from accentkaldi.store import paths
from accentkaldi.store.inputs import in_sample, read_corpus, read_tokens
from accentkaldi.store.results import TEXT_COLUMNS
from accentkaldi.store.settings import FEATURES


def fit(run: Run) -> None:
    settings, corpus = run.settings, read_corpus(run.out)
    sample, model = in_sample(run.out, read_tokens(settings)), read_model(run.out)
    reference = Reference.fit(corpus, sample, settings.group_column, settings.parameters, model)
    reference.save(run.out / paths.REFERENCE)
    if transcript_model := reference.metric.transcript_model:
        write_matrix(run.out / paths.speaker_open("best"), transcript_model.speaker_open)


def apply(run: Run) -> None:
    # A reference can be published, so it does not hold what its speakers said. Their run does.
    base = (
        run.base
        if run.base and has_record(run.base) and (run.base / paths.TOKENS).exists()
        else None
    )
    earlier = read_table(base / paths.TOKENS, TEXT_COLUMNS) if base else None
    reference = run.reference or Reference.load(run.out / paths.REFERENCE)
    measure(run, reference, read_corpus(run.out), read_tokens(run.settings), earlier)
    write_lab_results(run.settings)
    score_hypotheses(run.settings)


STAGE = Stage(
    "speaker_map",
    "the reference, speaker distances, map and tree",
    (fit, apply),
    fits=(fit,),
    reads=(
        paths.UTTERANCES, *paths.ALIGNER, *paths.ALIGNED, *paths.VECTORS, paths.WORD_DISTANCES,
        paths.SPEAKER_TABLE, paths.RATINGS, paths.REFERENCE_SPEAKERS,
        paths.SAMPLE, paths.IPA, paths.WORD_CLASSES, paths.HYPOTHESES, paths.ALI,
        paths.EXTRACTOR, paths.MODEL,
    ),
    writes=(
        paths.REFERENCE, paths.SPEAKER_MAP, paths.MAP, paths.speaker_open("best"),
        paths.SPEAKER_DISTANCES, paths.SPEAKERS, paths.TOKENS, paths.EMBEDDINGS,
        paths.UTTERANCE_RESULTS, paths.SESSIONS, paths.SESSION_CHANGES, *paths.SOUNDS,
        paths.WORD_ERRORS, paths.KALDI_RESULTS,
        *map(paths.distances, (*FEATURES, PREDICTED)),
    ),
    options=("features", "group_by", "match", "clusters", "seed", "text"),
)  # fmt: skip
