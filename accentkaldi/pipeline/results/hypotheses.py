"""Score a recogniser's hypotheses, and set its errors against what the run has measured."""

import logging
from pathlib import Path

import pandas as pd

from accentkaldi.asr import error_causes, word_errors
from accentkaldi.corpus.utterances import Utterance, utterance_keys
from accentkaldi.files import read_table, write_json, write_table
from accentkaldi.model.tokens.conditions import OF_RECORDINGS
from accentkaldi.store import paths
from accentkaldi.store.identified import NO_ACCENT
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.results import TEXT_COLUMNS
from accentkaldi.store.settings import Settings

log = logging.getLogger(__name__)


def score_hypotheses(settings: Settings) -> None:
    """Writes results/errors, and adds `wer` to speakers.csv."""
    out, folder = settings.out, settings.out / paths.WORD_ERRORS
    if not settings.hypotheses:
        return
    utterances = read_utterances(out)
    words, insertions = word_errors.aligned(
        read_table(out / paths.HYPOTHESES, text=None), utterances
    )
    if words.empty:
        return
    speakers = word_errors.by_speaker(words, insertions)
    measured = read_table(out / paths.SPEAKERS, TEXT_COLUMNS).set_index("speaker")
    write_table(out / paths.SPEAKERS, measured.assign(wer=speakers["wer"]).reset_index(), "%.7g")

    conditions = read_table(out / paths.CONDITIONS).groupby("speaker")[OF_RECORDINGS].mean()
    speakers = speakers.join(measured["strength"]).join(conditions)
    write_table(folder / "speakers.csv", speakers.reset_index())
    if (group := _groups(settings, measured, speakers.index)).notna().any():
        write_table(folder / "groups.csv", word_errors.rates(speakers, group).reset_index())
    write_table(folder / "words.csv", word_errors.by_word(words))
    variants = _variants(out, utterances, words)
    write_table(folder / "variants.csv", error_causes.by_variant(words, variants))

    [overall] = word_errors.rates(speakers, 0 * speakers["words"]).to_dict("records")
    shares = error_causes.shares(speakers, OF_RECORDINGS, settings.seed)
    kinds = speakers[word_errors.KINDS].sum().to_dict()
    write_json(folder / "summary.json", overall | kinds | {"shares": shares})
    log.info("  Word error rate: %.1f%% of %d words.", 100 * overall["wer"], overall["words"])


def _groups(settings: Settings, measured: pd.DataFrame, speakers: pd.Index) -> pd.Series:
    """The user's own or, if none of these speakers has one, as after `place`, the predicted."""
    table = read_table(settings.out / paths.SPEAKER_TABLE, text=None).set_index("speaker")
    given = table.reindex(speakers, columns=[settings.group_column]).iloc[:, 0].rename("group")
    if given.notna().any() or "predicted_group" not in measured:
        return given
    predicted = measured["predicted_group"].reindex(speakers)
    return predicted.astype(object).fillna(NO_ACCENT).rename("group")


def _variants(out: Path, utterances: list[Utterance], words: pd.DataFrame) -> pd.DataFrame:
    """The phones that were not said as the lexicon has them, each with its `row` of `words`."""
    columns = ["speaker", "utterance", "position", "phone", "heard", "heard_probability"]
    tokens = read_table(out / paths.TOKENS, ("heard",), columns).reindex(columns=columns)
    tokens = tokens[tokens["heard_probability"].notna() & (tokens["heard"] != tokens["phone"])]
    keyed = words.assign(utterance=words["utterance"].map(utterance_keys(utterances)))
    rows = keyed[columns[:3]].reset_index(names="row")
    return tokens.merge(rows)[["row", "phone", "heard"]].fillna({"heard": ""})
