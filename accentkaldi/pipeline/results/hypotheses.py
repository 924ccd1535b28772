"""Score a recogniser's hypotheses, and set its errors against what the run has measured."""

import logging
from pathlib import Path

import pandas as pd

from accentkaldi.asr import error_causes, word_errors
from accentkaldi.corpus.text.words import is_mark
from accentkaldi.corpus.utterances import Utterance, utterance_keys
from accentkaldi.files import read_table, write_json, write_table
from accentkaldi.model.tokens.conditions import OF_RECORDINGS
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.results import TEXT_COLUMNS
from accentkaldi.store.settings import Settings

log = logging.getLogger(__name__)


def score_hypotheses(settings: Settings) -> None:
    """Writes results/errors, and adds `wer` to speakers.csv."""
    out, folder = settings.out, settings.out / paths.WORD_ERRORS
    if not settings.hypotheses:
        return
    utterances = {u.id: u for u in read_utterances(out)}
    words, insertions = _aligned(read_table(out / paths.HYPOTHESES, text=None), utterances)
    if words.empty:
        return
    speakers = word_errors.by_speaker(words, insertions)
    measured = read_table(out / paths.SPEAKERS, TEXT_COLUMNS).set_index("speaker")
    write_table(out / paths.SPEAKERS, measured.assign(wer=speakers["wer"]).reset_index(), "%.7g")

    conditions = read_table(out / paths.CONDITIONS).groupby("speaker")[OF_RECORDINGS].mean()
    speakers = speakers.join(measured["strength"]).join(conditions)
    write_table(folder / "speakers.csv", speakers.reset_index())
    given = read_table(out / paths.SPEAKER_TABLE, text=None).set_index("speaker")
    if settings.group_column in given:
        group = given[settings.group_column].reindex(speakers.index).rename("group")
        write_table(folder / "groups.csv", word_errors.rates(speakers, group).reset_index())
    write_table(folder / "words.csv", word_errors.by_word(words))
    variants = _variants(out, list(utterances.values()), words)
    write_table(folder / "variants.csv", error_causes.by_variant(words, variants))

    [overall] = word_errors.rates(speakers, 0 * speakers["words"]).to_dict("records")
    shares = error_causes.shares(speakers, OF_RECORDINGS, settings.seed)
    kinds = speakers[word_errors.KINDS].sum().to_dict()
    write_json(folder / "summary.json", overall | kinds | {"shares": shares})
    log.info("  Word error rate: %.1f%% of %d words.", 100 * overall["wer"], overall["words"])


def _aligned(
    hypotheses: pd.DataFrame, utterances: dict[str, Utterance]
) -> tuple[pd.DataFrame, list[tuple[str, int]]]:
    """A row for each spoken word, and the speaker and insertions of each hypothesis."""
    rows, heard, insertions = [], [], []
    for ids, text in hypotheses.fillna("").to_numpy():
        parts = [utterances[key] for key in ids.split()]
        spoken = [
            (u.speaker, u.id, position, word)
            for u in parts
            for position, word in enumerate(u.words)
            if not is_mark(word)
        ]
        found, inserted = word_errors.align_words([row[-1] for row in spoken], text.split())
        rows += spoken
        heard += found
        insertions.append((parts[0].speaker, inserted))
    words = pd.DataFrame(rows, columns=["speaker", "utterance", "position", "word"])
    return words.assign(heard=heard), insertions


def _variants(out: Path, utterances: list[Utterance], words: pd.DataFrame) -> pd.DataFrame:
    """The phones that were not said as the lexicon has them, each with its `row` of `words`."""
    columns = ["speaker", "utterance", "position", "phone", "heard", "heard_probability"]
    tokens = read_table(out / paths.TOKENS, ("heard",), columns).reindex(columns=columns)
    tokens = tokens[tokens["heard_probability"].notna() & (tokens["heard"] != tokens["phone"])]
    keyed = words.assign(utterance=words["utterance"].map(utterance_keys(utterances)))
    rows = keyed[columns[:3]].reset_index(names="row")
    return tokens.merge(rows)[["row", "phone", "heard"]].fillna({"heard": ""})
