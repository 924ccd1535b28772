"""From clips to the utterances of a run: their words, their audio, and the band they share."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from accentkaldi.corpus.audio.bandwidth import choose_band
from accentkaldi.corpus.audio.convert import Converted, Converter, unused_notes
from accentkaldi.corpus.audio.sources import show_failures
from accentkaldi.corpus.kaldi_data import RETURNING, assign_shards, speaker_id, utterance_id
from accentkaldi.corpus.listing import Clip, Findings, check_size
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.utterances import Corpus, Text, Utterance
from accentkaldi.errors import UserError, first_few
from accentkaldi.grouping import grouped

MAX_WORDS_A_SECOND = 12


@dataclass(frozen=True)
class Script:
    """What the speakers say."""

    passage: Text | None  # for clips that have no text of their own
    vocabulary: Container[str] | None  # the words of the user's own lexicon

    def words(self, clip: Clip) -> Text | None:
        return self.passage if clip.text is None else split_words(clip.text, self.vocabulary)


def new_names(speakers: set[str], taken: set[str], findings: Findings) -> dict[str, str]:
    """For the speakers whose names are taken."""
    names: dict[str, str] = {}
    for speaker in sorted(speakers & taken):
        name = speaker
        while name in taken or name in speakers or name in names.values():
            name += RETURNING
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
    """Without a `rate`, the audio decides."""
    clips, words = {}, {}
    for clip in found:
        if spoken := script.words(clip):
            clips[utterance_id(clip)], words[utterance_id(clip)] = clip, spoken
        else:
            findings.skip(clip.label, "its text holds no words")

    check_size(sum(map(len, words.values())))
    audio, failed = {}, []
    for key, converted in converter.convert(clips, rate):
        if converted.too_long:
            findings.mistakes.append(f"{clips[key].label}: {converted.problem}.")
            if converter.folder:
                findings.stop_at_mistakes()
        elif problem := converted.problem or _too_short(converted, words[key]):
            findings.skip(clips[key].label, problem)
            failed.append((clips[key].source, problem))
        else:
            audio[key] = converted
    show_failures(failed)
    findings.notes += unused_notes((clips[key].source, one.unused) for key, one in audio.items())

    shared, keys = choose_band(clips, audio, rate, findings)
    usable = {key: clips[key] for key in keys}
    utterances = _utterances(usable, words, dict(converter.convert(usable, shared)))
    findings.notes += _duplicates(utterances)
    return Corpus(utterances, shared)


def _duplicates(utterances: list[Utterance]) -> list[str]:
    by_audio = grouped(utterances, lambda u: u.digest).values()
    speakers = ({u.speaker for u in same} for same in by_audio)
    pairs = sorted({" = ".join(sorted(names)) for names in speakers if len(names) > 1})
    note = (
        f"Some speakers have the very same audio: {first_few(pairs)}. Each counts as a person, "
        "which distorts strengths and clusters. Leave a copy out with --exclude NAME."
    )
    return [note] if pairs else []


def _too_short(audio: Converted, words: Text) -> str:
    if len(words) <= MAX_WORDS_A_SECOND * audio.duration:
        return ""
    return "it is far too short for its text, so it is truncated or of another text"


def _utterances(
    clips: dict[str, Clip], words: dict[str, Text], audio: dict[str, Converted]
) -> list[Utterance]:
    seconds: dict[str, float] = defaultdict(float)
    for key, clip in clips.items():
        if audio[key].problem:
            raise UserError(f"{clip.label} changed while it was being read. Start again.")
        seconds[speaker_id(clip)] += audio[key].duration
    shards = assign_shards(seconds)
    return [
        Utterance(
            id=key,
            speaker_id=speaker_id(clip),
            speaker=clip.speaker,
            name=clip.name,
            file=clip.source.label,
            start=clip.start,
            duration=audio[key].duration,
            words=words[key],
            digest=audio[key].digest,
            shard=shards[speaker_id(clip)],
            session=clip.session,
            segment=clip.segment,
            overlaps=clip.overlaps,
            automatic=clip.automatic,
            key=clip.key,
        )
        for key, clip in clips.items()
    ]
