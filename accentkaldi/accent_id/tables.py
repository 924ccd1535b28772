"""From what was heard of a corpus to the tables of `identify`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.accent_id.excerpts import duration
from accentkaldi.accent_id.hearing import Hearing
from accentkaldi.corpus.layouts.kaldi_directory import read_speakers
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.tables.speaker_files import speaker_facts
from accentkaldi.grouping import grouped, in_batches
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.extractors.identification import LEAST_SECONDS, Answers, identify
from accentkaldi.model.tokens.flags import LEAST_PROBABILITY, LITTLE_SPEECH
from accentkaldi.store.identified import Identified

BLOCK = 2000  # utterances whose summaries are read at once
UNSURE, NOT_HEARD = "unsure", "not heard"


def flags(table: pd.DataFrame) -> np.ndarray:
    seconds, probability = table["seconds"].to_numpy(), table["probability"].to_numpy()
    faults = [seconds < LEAST_SECONDS, probability < LEAST_PROBABILITY]
    return np.select(faults, [LITTLE_SPEECH, UNSURE], "")


def tabulate(
    extractor: Extractor, hearing: Hearing, keys: dict[Clip, str], findings: Findings
) -> tuple[Identified, pd.DataFrame]:
    """With the speakers' points, from which `same_accent` comes."""
    by_speaker, by_utterance = [], []
    for block in _blocks([utterance for utterance, heard in hearing.speech.items() if heard]):
        summaries = list(map(hearing.summary, block))
        by_speaker.append(identify(extractor, summaries, [u.speaker for u in block]))
        by_utterance.append(identify(extractor, summaries, [keys[u] for u in block]))
    speakers, heard = _joined(by_speaker), _joined(by_utterance)

    clips = sorted(hearing.speech, key=lambda clip: clip.speaker)
    rows = [(keys[c], c.speaker, c.name, c.start, duration([c])) for c in clips]
    columns = ["utterance", "speaker", "recording", "start", "duration"]
    utterances = pd.DataFrame(rows, columns=columns).set_index("utterance")
    unheard = utterances["speaker"].drop(heard.table.index)
    answers = speakers.table.loc[unheard, ["accent", "probability"]].assign(flags=NOT_HEARD)
    vectors = speakers.embeddings.loc[unheard].set_axis(unheard.index)
    found = Identified(
        speakers.table.join(speaker_facts(clips, []).filter(["sex"])).rename_axis("speaker"),
        utterances.join(pd.concat([heard.table, answers.set_axis(unheard.index)])),
        speakers.embeddings,
        pd.concat([heard.embeddings, vectors]).loc[utterances.index],
        speakers.probabilities,
        findings.skipped_table(),
    )
    return found, speakers.points


def listed_ids(hearing: Hearing, keys: dict[Clip, str], corpus: Path) -> pd.DataFrame:
    """The speaker and any duration of each id that a lab's scripts may look up.

    A Kaldi directory knows nothing of voices, so its divided recordings stand for their turns.
    """
    whole = [clip for clip in hearing.divided if clip.key]
    divided = {(clip.source, clip.name) for clip in whole}
    clips = [c for c in (*hearing.speech, *hearing.skipped) if (c.source, c.name) not in divided]
    rows = [(keys[c], c.speaker, duration([c]) or np.nan) for c in clips + whole]
    if (corpus / "wav.scp").exists():  # a faulty line gives no clip
        rows += [(key, speaker, np.nan) for key, speaker in read_speakers(corpus).items()]
    table = pd.DataFrame(rows, columns=["id", "speaker", "duration"])
    return table.drop_duplicates("id").set_index("id").query("speaker != ''")


def _blocks(clips: list[Clip]) -> Iterator[list[Clip]]:
    """Of whole speakers."""
    speakers = grouped(sorted(clips, key=lambda clip: clip.speaker), lambda clip: clip.speaker)
    return (list(chain(*block)) for block in in_batches(speakers.values(), len, BLOCK))


def _joined(blocks: list[Answers]) -> Answers:
    answers = Answers(*map(pd.concat, zip(*blocks, strict=True)))
    table = answers.table
    return answers._replace(table=table.assign(flags=flags(table), clarity=table.pop("clarity")))
