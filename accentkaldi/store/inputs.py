"""What the method is given, as the earlier stages leave it: the corpus and its tokens."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.analysis.members import Members
from accentkaldi.corpus.text.lexicon import Lexicon
from accentkaldi.corpus.utterances import Corpus, common_passage
from accentkaldi.files import read_arrays, read_json, read_table, write_arrays
from accentkaldi.metrics.gaussians import Statistics
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.tokens import flags
from accentkaldi.model.tokens.front_end import FrontEnd, SpeechModel
from accentkaldi.model.tokens.phone_classifier import PhoneClassifier
from accentkaldi.model.tokens.table import AugmentedTokens, Tokens
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_band, read_utterances
from accentkaldi.store.settings import Settings


def read_corpus(out: Path) -> Corpus:
    def table(name: str) -> pd.DataFrame | None:
        return read_table(out / name).set_index("speaker") if (out / name).exists() else None

    named, ratings = table(paths.REFERENCE_SPEAKERS), table(paths.RATINGS)
    return Corpus(
        read_utterances(out),
        rate=read_band(out)[0],
        speaker_table=read_speaker_table(out),
        reference_speakers=() if named is None else tuple(named.index),
        ratings=None if ratings is None else ratings["rating"],
        transcripts=read_word_distances(out) if (out / paths.WORD_DISTANCES).exists() else None,
        ipa=table(paths.IPA),
        lexicon=read_lexicon(out),
        word_classes=_read_word_classes(out),
    )


def read_lexicon(out: Path) -> Lexicon | None:
    """Kaldi's own file, whose symbols must stay as they are."""
    if not (path := out / paths.LANG / "lexicon.txt").exists():
        return None
    lexicon = defaultdict(list)
    for word, *phones in map(str.split, path.read_text("utf-8").splitlines()):
        lexicon[word].append(tuple(phones))
    return dict(lexicon)


def _read_word_classes(out: Path) -> dict[str, str] | None:
    path = out / paths.WORD_CLASSES
    return dict(read_table(path, text=None).to_numpy()) if path.exists() else None


def read_speaker_table(out: Path) -> pd.DataFrame:
    return read_table(out / paths.SPEAKER_TABLE, text=None).set_index("speaker")


def read_alignments(out: Path) -> Tokens:
    """The tokens without their vectors."""
    table, units, speakers = (read_table(out / name) for name in paths.ALIGNED)
    return Tokens(table, units, speakers.set_index("speaker"))


def in_sample(out: Path, tokens: Tokens) -> Tokens:
    """Those of the speakers who are compared in pairs: everyone, unless the corpus is large."""
    sample = out / paths.SAMPLE
    return tokens.select(read_table(sample)["speaker"]) if sample.exists() else tokens


def read_sample(out: Path) -> Tokens:
    return in_sample(out, read_alignments(out))


def read_independent_speakers(out: Path) -> pd.Index:
    """Those who count in a test: they say enough, and are not duplicates."""
    return flags.independent_speakers(read_utterances(out), read_sample(out))


def read_tokens(settings: Settings) -> Tokens:
    out, tokens, front_end = settings.out, read_alignments(settings.out), read_front_end(settings)
    table = tokens.table.assign(**read_arrays(out / paths.VOWEL_COLUMNS))
    if (out / paths.CONDITIONS).exists():
        table["clipping"] = table["utterance"].map(_read_clipping(out)).astype(np.float32)
    return replace(
        tokens,
        table=table,
        speakers=tokens.speakers.assign(**read_arrays(out / paths.VOICES)),
        vectors=read_vectors(out, front_end),
        front_end=front_end,
        augmentations=_read_augmentations(out)
        if (out / paths.AUGMENTED_VECTORS).exists()
        else None,
        extractor=out / paths.EXTRACTOR if (out / paths.EXTRACTOR).exists() else None,
    )


def _read_clipping(out: Path) -> pd.Series:
    """By the id of each utterance. The table knows one by its recording and its rounded start."""
    keys = ["speaker", "recording"]
    rows = ((u.id, u.speaker, u.name, float(u.start)) for u in read_utterances(out))
    listed = pd.DataFrame(rows, columns=["id", *keys, "start"])
    measured = read_table(out / paths.CONDITIONS, tuple(keys)).astype({"start": float})
    as_text = dict.fromkeys(keys, str)
    in_order = (table.astype(as_text).sort_values("start") for table in (listed, measured))
    found = pd.merge_asof(*in_order, on="start", by=keys, direction="nearest")
    return found.set_index("id")["clipping"]


def read_vectors(out: Path, front_end: FrontEnd) -> np.ndarray:
    path = paths.MFCC_VECTORS if front_end.features == "mfcc" else paths.NEURAL_VECTORS
    return np.load(out / path, mmap_mode="r")


def _read_augmentations(out: Path) -> AugmentedTokens:
    table, vectors = (
        read_table(out / paths.AUGMENTED_TOKENS),
        np.load(out / paths.AUGMENTED_VECTORS),
    )
    rows, names = table["original"].to_numpy(), table["speaker"].to_numpy()
    durations = table["duration"].to_numpy() if "duration" in table else None
    return AugmentedTokens(rows, names, vectors, read_changes(out), durations)


def read_changes(out: Path) -> pd.DataFrame:
    """What each augmentation that has tokens did to its recording's conditions."""
    names = read_table(out / paths.AUGMENTED_TOKENS, only=["speaker"])["speaker"].unique()
    return read_table(out / paths.AUGMENTED_CHANGES).set_index("speaker").loc[names]


def read_front_end(settings: Settings) -> FrontEnd:
    out, model = settings.out, None
    if settings.features != "mfcc":
        used = read_json(out / paths.SPEECH_MODEL)
        on_hub = not Path(used["source"]).is_absolute()
        name = used["source"] if on_hub else Path(used["source"]).name
        model = SpeechModel(name, on_hub, used["digest"], used["layer"], used["eight_bits"])
    classifier = out / paths.PHONE_CLASSIFIER
    utterances = read_utterances(out)
    text = common_passage(utterances)
    is_shared = len({u.speaker for u in utterances if u.words == text}) > 1
    return FrontEnd(
        classifier=PhoneClassifier.read(classifier) if classifier.exists() else None,
        rate=read_band(out)[0],
        language=settings.language,
        features=settings.features,
        speech_model=model,
        text=text if is_shared or settings.text else None,
        text_for_all=bool(settings.text),
        aligner={
            name: (out / name).read_bytes() for name in paths.ALIGNER if (out / name).exists()
        },
    )


def read_statistics(out: Path) -> Statistics:
    """Of MFCCs with deltas, as (speakers, units, states)."""
    return Statistics(**read_arrays(out / paths.STATE_STATISTICS))


def write_word_distances(out: Path, words: WordDistances) -> None:
    arrays = {f"slot{slot}": table for slot, table in enumerate(words.tables)}
    arrays |= {"speakers": np.array(words.speakers), "forms": words.forms}
    write_arrays(out / paths.WORD_DISTANCES, **arrays)


def read_word_distances(out: Path) -> WordDistances:
    """Of everyone who has a transcript, with or without a recording."""
    arrays = read_arrays(out / paths.WORD_DISTANCES)
    tables = [arrays[f"slot{slot}"] for slot in range(arrays["forms"].shape[1])]
    return WordDistances(arrays["speakers"].tolist(), arrays["forms"], tables)


def read_members(settings: Settings, speakers: pd.Index) -> Members:
    out, table = settings.out, read_speaker_table(settings.out)
    column, aligned = settings.group_column or "", read_alignments(out)
    why = flags.why_not_independent(read_utterances(out), in_sample(out, aligned))
    speakers = speakers.intersection(why.index[why == ""], sort=False)
    unaligned = pd.Series("could not be aligned", table.index.difference(aligned.speakers.index))
    why = pd.concat([why[why != ""], unaligned])
    unused = (why.index + " " + why).groupby(table[column]).agg(list).to_dict()
    return replace(Members.of(table, column, speakers, settings.match_columns), unused=unused)
