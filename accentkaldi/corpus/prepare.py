"""From clips to the utterances of a run: their words, their audio, and the band they share."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from accentkaldi.corpus.convert import NARROW, WIDE, Converted, Converter
from accentkaldi.corpus.kaldi_data import assign_shards, speaker_id, utterance_id
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.text import Words, split_words
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.errors import UserError, first_few

STRAY_SHARE = 0.1  # up to this share of narrowband audio is skipped, to keep the rest wide
MAX_WORDS_A_SECOND = 12
MOST_WORDS = 5_000_000  # about 500 hours; a row for each phone is held in memory
NO_TEXT = "it has no text; give --text FILE, or put a .txt or .lab of the same name beside it"


@dataclass(frozen=True)
class Script:
    """What the speakers say."""

    passage: Words | None  # for clips that have no text of their own
    vocabulary: Container[str] | None  # the words of the user's own lexicon

    def words(self, clip: Clip) -> Words | None:
        return self.passage if clip.text is None else split_words(clip.text, self.vocabulary)


def new_names(speakers: set[str], taken: set[str], findings: Findings) -> dict[str, str]:
    """For the speakers whose names are taken."""
    names: dict[str, str] = {}
    for speaker in sorted(speakers & taken):
        name = speaker
        while name in taken or name in speakers or name in names.values():
            name += "_new"
        names[speaker] = name
    if names:
        findings.notes.append(f"Renamed, as the run has their names: {first_few(names.values())}.")
    return names


def prepare(
    found: list[Clip],
    script: Script,
    converter: Converter,
    findings: Findings,
    rate: int | None = None,
) -> Corpus:
    """`rate` is that of a reference; without it, the audio decides."""
    clips, words = {}, {}
    for clip in found:
        if spoken := script.words(clip):
            clips[utterance_id(clip)], words[utterance_id(clip)] = clip, spoken
        else:
            findings.skip(clip.label, NO_TEXT if spoken is None else "its text holds no words")

    if (total := sum(map(len, words.values()))) > MOST_WORDS:
        raise UserError(
            f"The corpus has {total:,} words, and the limit is {MOST_WORDS:,}. A few minutes of "
            "each speaker are enough, so run on a part of their recordings."
        )
    widest = {}
    for key, converted in converter.convert(clips, rate):
        if converted.too_long:
            findings.mistakes.append(f"{clips[key].label}: {converted.problem}.")
            if converter.folder:
                findings.stop_at_mistakes()
        elif problem := converted.problem or _too_short(converted, words[key]):
            findings.skip(clips[key].label, problem)
        else:
            widest[key] = converted.widest

    narrow = {key for key in widest if widest[key] == NARROW}
    shared = rate or (NARROW if len(narrow) > STRAY_SHARE * len(widest) else WIDE)
    _explain_band([clips[key] for key in narrow], len(widest), shared, bool(rate), findings)
    usable = {key: clips[key] for key in sorted(widest) if widest[key] >= shared}
    utterances = _utterances(usable, words, dict(converter.convert(usable, shared)))
    findings.notes += _copies(utterances)
    return Corpus(utterances, shared)


def _copies(utterances: list[Utterance]) -> list[str]:
    speakers = defaultdict(set)
    for utterance in utterances:
        speakers[utterance.digest].add(utterance.speaker)
    copies = sorted({" = ".join(sorted(names)) for names in speakers.values() if len(names) > 1})
    note = (
        f"Some speakers have the very same audio: {first_few(copies)}. Each counts as a person, "
        "which distorts strengths and clusters. Leave a copy out with --exclude NAME."
    )
    return [note] * bool(copies)


def _too_short(audio: Converted, words: Words) -> str:
    if len(words) <= MAX_WORDS_A_SECOND * audio.duration:
        return ""
    return "it is far too short for its text, so it is truncated or of another text"


def _explain_band(
    narrow: list[Clip], total: int, rate: int, placing: bool, findings: Findings
) -> None:
    if rate == WIDE:
        others = "the run" if placing else "the rest of the corpus"
        remedy = "make the run from 8 kHz copies" if placing else "convert all to 8 kHz"
        reason = f"it is narrowband (as at 8 kHz), and {others} is wideband; to use it, {remedy}"
        for clip in narrow:
            findings.skip(clip.label, reason)
    elif len(narrow) < total:
        cause = "The run is" if placing else f"Of {total} utterances, {len(narrow)} came as"
        findings.notes.append(
            f"{cause} narrowband audio, so all are analysed at 8 kHz, in the band up to 4 kHz "
            "that they share. Otherwise bandwidth would pass for accent."
        )


def _utterances(
    clips: dict[str, Clip], words: dict[str, Words], audio: dict[str, Converted]
) -> list[Utterance]:
    seconds: dict[str, float] = defaultdict(float)
    for key, clip in clips.items():
        if audio[key].problem:
            raise UserError(f"{clip.label} changed while it was being read. Start again.")
        seconds[speaker_id(clip.speaker)] += audio[key].duration
    shards = assign_shards(seconds)
    return [
        Utterance(
            id=key,
            speaker_id=speaker_id(clip.speaker),
            speaker=clip.speaker,
            name=clip.name,
            file=clip.source.label,
            start=clip.start,
            duration=audio[key].duration,
            words=words[key],
            digest=audio[key].digest,
            shard=shards[speaker_id(clip.speaker)],
            session=clip.session,
            overlaps=clip.overlaps,
        )
        for key, clip in clips.items()
    ]
