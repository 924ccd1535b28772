"""The transcripts that belong to a recording, and the clips that they give."""

import json
import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from accentkaldi.corpus.audio.convert import MAX_RECORDING_SECONDS
from accentkaldi.corpus.audio.decoding import Unusable, open_audio
from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Clip, Request
from accentkaldi.corpus.spelling import composed, fold, read_text
from accentkaldi.corpus.text.words import split_words
from accentkaldi.corpus.transcripts.headings import without_headings
from accentkaldi.corpus.transcripts.labels import spoken_part
from accentkaldi.corpus.transcripts.nist import NIST, read_rows
from accentkaldi.corpus.transcripts.tiers import Voice, clips_of, find_voices, timed_words
from accentkaldi.corpus.transcripts.timed_files import (
    SUFFIXES,
    TABLES,
    TEXTS,
    naming,
    read_plain,
    read_tiers,
)
from accentkaldi.corpus.transcripts.turns import SPEECH, Tier, Turn
from accentkaldi.corpus.utterances import Text
from accentkaldi.errors import UserError, first_few

CONVERSIONS = {  # transcripts that are not read, and how to make them readable
    ".cha": "convert it with CLAN's chat2elan or chat2praat",
    **dict.fromkeys((".trs", ".exb", ".flextext"), "import it into ELAN, and save it as .eaf"),
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf", ".pdf"), "save it as plain text, .txt"),
    **dict.fromkeys((".ass", ".ssa", ".ttml", ".lrc"), "convert it to .srt with ffmpeg"),
}
KINDS = {suffix: rank for rank, suffix in enumerate((*SUFFIXES, *CONVERSIONS))}
# Three words, or times and a word. Checksums and tracks of pitch have neither.
WORDS = re.compile(r"[^\W\d]{2} [^\W\d]+ [^\W\d]|\d[\t ,;][\d.:]+[\t ,;][^\W\d]{2}|\d\t[^\W\d]{2}")
# Whisper writes these, and may end its last segment anywhere in the window that it hears at once.
OF_RECOGNISERS, WINDOW_SECONDS = (".json", ".srt", ".vtt", ".tsv"), 30
MOST_LISTS = 2000  # stray files that are searched for the names of recordings


def may_be_text(path: Path) -> bool:
    """By its extension or, failing that, by its first bytes."""
    if path.suffix.lower() in AUDIO_SUFFIXES or not path.is_file():
        return False
    if path.suffix.lower() not in KINDS:
        with suppress(OSError), path.open("rb") as stream:
            start = stream.read(2000)
            text = start.decode(json.detect_encoding(start), "replace")
            return "\0" not in text and bool(WORDS.search(text))
    return path.suffix.lower() in KINDS


def find_transcripts(
    recordings: list[Path], texts: list[Path]
) -> tuple[dict[Path, list[Path]], list[Path]]:
    """Those of each recording, and those of none.

    `a.wav` has `a.txt`, or else `a.wav.txt` or `a.en.txt`. That may lie in another folder, as
    `ann/txt/a.txt` does for `ann/wav/a.wav`, but not in one that holds only others' recordings.
    """
    top = len(Path(os.path.commonpath([p.parent for p in recordings + texts] or [Path()])).parts)

    def folders(path: Path) -> list[str]:
        return list(map(composed, path.parent.parts[top:]))

    known, index = {part for path in recordings for part in folders(path)}, defaultdict(list)
    stems = {composed(path.stem) for path in recordings}
    for path in sorted(set(texts).difference(recordings)):
        name = stem if (stem := composed(path.stem)) in stems else Path(stem).stem
        index[*(part for part in folders(path) if part in known), name].append(path)
    found = {}
    for recording in recordings:
        where, stem = folders(recording), composed(recording.stem)
        best: dict[str, dict[tuple[int, ...], list[Path]]] = {}
        names = {stem, re.sub(r"_mic\d$", "", stem)}  # as in VCTK
        for shared in (c for n in range(len(where) + 1) for c in combinations(where, n)):
            for path in (path for name in names for path in index.get((*shared, name), ())):
                is_spelt_out = path.stem.endswith(".normalized")  # as in LibriTTS
                named = composed(path.stem) != stem, not is_spelt_out
                rank = -len(shared), folders(path) != where, *named
                best.setdefault(path.suffix.lower(), {}).setdefault(rank, []).append(path)
        kinds = sorted(best, key=lambda kind: (KINDS.get(kind, len(KINDS)), kind))
        found[recording] = [path for kind in kinds for path in best[kind][min(best[kind])]]
    # Many may read one prompt, but times belong to one recording.
    uses = Counter(path for paths in found.values() for path in paths)
    usable = {path for path, count in uses.items() if count == 1 or path.suffix.lower() in TEXTS}
    found = {
        recording: [path for path in paths if path in usable] for recording, paths in found.items()
    }
    by_stem = (
        {fold(path.stem): path for path in recordings} if len(stems) == len(recordings) else {}
    )
    for path in sorted(path for path in set(texts) - usable if path.suffix.lower() in NIST):
        with suppress(UserError):  # one such file often has the turns of many recordings
            files = read_rows(read_text(path), path.suffix.lower())
            names = {fold(name) for file in files for name in (file, Path(file).stem)}
            for name in by_stem.keys() & names:
                found[by_stem[name]].append(path)
                usable.add(path)
    unpaired = sorted(set(texts) - usable - set(recordings))
    return {recording: paths for recording, paths in found.items() if paths}, unpaired


def find_near_misses(recordings: list[Path], unpaired: list[Path]) -> dict[Path, str]:
    """Recordings whose text seems to be in a file that none took, each with what to do."""
    whole: dict[Text, Path] = {_tokens(path.stem): path for path in unpaired}
    parts = {part: path for name, path in whole.items() for part in _stretches(name)}
    listed: dict[Text, Path] = {}
    for path in unpaired[:MOST_LISTS] if recordings else ():
        with path.open(encoding="utf-8", errors="replace") as stream:
            lines = stream.read(10**8).splitlines()
        prose = [line for line in lines if re.search(r"\w+ [^\W\d]+ \w+ \w|^SPEAKER ", line)]
        if len(prose) >= len(lines) / 2:
            cells = (cell for line in prose for cell in re.findall(r"[^\s,;|()\"]+", line)[:2])
            listed |= {_tokens(Path(cell).stem): path for cell in cells}
    found = {}
    for recording in recordings:
        name = _tokens(recording.stem)
        alike = [parts.get(name), *(whole.get(part) for part in _stretches(name))]
        if file := next(filter(None, alike), None):
            remedy = "give it the recording's name and put it beside it"
        elif file := listed.get(name):
            remedy = "save it as a manifest, with the headers path and text, and give that"
        if file:
            found[recording] = f"{file.name} may hold its text; {remedy}, or else move it away"
    return found


@dataclass
class TranscriptReader:
    """Collects what the user should know of many recordings' transcripts."""

    request: Request
    is_listed: Callable[[str], bool]  # in the speaker table
    annotations: set[str] = field(default_factory=set)  # the names of tiers
    unused: set[str] = field(default_factory=set)  # the names of files
    headings: set[str] = field(default_factory=set)  # the lines

    def clips(self, whole: Clip, files: list[Path]) -> list[Clip]:
        """A text is None only if no transcript has it, or if the passage stands for it."""
        tiers, faults = _read_all(files, Path(whole.source.file).name)
        plain = next((p for p in tiers if tiers[p] is None and self.request.needs_texts), None)
        timed = {path: _fitted(found, path, whole) for path, found in tiers.items() if found}
        voices, used = self._voices(whole, timed, plain)
        has_text = any(voice.has_text for voice in voices)
        given = plain or self.request.passage
        if voices and not has_text and given and len(voices) > 1:
            raise UserError(
                f"{used[0].name} has turns with no text, and {plain.name if plain else '--text'} a "
                "text with no times; type the text into the turns, or do without one of them"
            )
        if faults and self.request.needs_texts and not (has_text or plain or whole.text):
            raise faults[0]
        if voices and (not given or len(voices) > 1 or (has_text and not voices[0].words)):
            clips = clips_of(voices, whole)
        elif plain or whole.text or not tiers or not self.request.needs_texts:
            words = timed_words(voices[0].words, voices[0].phones) if voices else []
            used, whole = (
                [*used[: len(words)], *filter(None, [plain])],
                replace(whole, times=tuple(words)),
            )
            if plain:
                text, headings = without_headings(read_plain(plain))
                self.headings.update(headings)
                with naming(plain):
                    whole = replace(whole, text=spoken_part(text))
            clips = [whole]
        else:
            raise UserError(f"{min(tiers).name} has no tier of speech; add one, or move it away")
        if not self.request.ignore_texts:
            self.unused.update(path.name for path in files if path not in used)
        return clips

    def notes(self) -> list[str]:
        notes = {
            "These tiers are taken for annotations, and not for speakers": self.annotations,
            "These files are not used, as the text comes from another": self.unused,
            "These lines are taken for headings, and not for speech": self.headings,
        }
        return [f"{note}: {first_few(sorted(names))}." for note, names in notes.items() if names]

    def _voices(
        self, whole: Clip, timed: dict[Path, list[Tier]], plain: Path | None
    ) -> tuple[list[Voice], list[Path]]:
        """Those of the first file that has the text or, failing that, turns; and the files used."""

        def is_speaker(tier: str) -> bool:
            return self.is_listed(tier) or composed(tier) in composed(whole.name).split("/")

        given = self.request.passage or (split_words(read_plain(plain)) if plain and timed else ())
        found = {}
        for path, tiers in timed.items():
            with naming(path):
                found[path] = find_voices(tiers, is_speaker)
        for path in sorted(found, key=lambda p: not any(v.has_text for v in found[p][0])):
            (voices, left_out), used = found[path], [path]
            # Where the text is given too, tiers that do not hold it are someone's annotations.
            is_talk = len(voices) > 1 and (plain or not voices[0].has_text)
            if is_talk or any(voice.holds(given) for voice in voices):
                other = next((p for p in found if len(found[p][0]) > len(voices) == 1), None)
                if other:  # one file has the text, and another knows who speaks
                    who = list(map(_without_text, found[other][0]))
                    if len((both := find_voices(timed[path] + who, is_speaker))[0]) == len(who):
                        (voices, left_out), used = both, [path, other]
                self.annotations.update(left_out)
                return voices, used
        return [], []


def _without_text(voice: Voice) -> Tier:
    name, turns = voice.names[0], [turn._replace(text=SPEECH) for turn in voice.turns]
    channels = set(voice.channels.values())
    return Tier(name, turns, name, channel=channels.pop() if len(channels) == 1 else None)


def _fitted(tiers: list[Tier], path: Path, whole: Clip) -> list[Tier]:
    """A last turn ends with the recording, and a mono recording has mixed any stated channels."""
    last = max(turn.end for tier in tiers for turn in tier.turns)
    may_overshoot = last == math.inf or path.suffix.lower() in OF_RECOGNISERS
    if not may_overshoot and all(tier.channel is None for tier in tiers):
        return tiers
    needed = min(last, MAX_RECORDING_SECONDS) if may_overshoot else 1
    try:
        with open_audio(whole.source, needed) as audio:
            length, is_mono = audio.seconds, audio.channels == 1
    except Unusable as error:
        raise UserError(error) from None

    def fitted(turn: Turn) -> Turn:
        is_last = may_overshoot and turn.start < length < turn.end == last
        overshoots = is_last and last - turn.start <= WINDOW_SECONDS
        return turn._replace(end=length) if overshoots or turn.end == math.inf else turn

    return [
        replace(t, turns=list(map(fitted, t.turns)), channel=None if is_mono else t.channel)
        for t in tiers
    ]


def _read_all(
    files: list[Path], recording: str
) -> tuple[dict[Path, list[Tier] | None], list[UserError]]:
    """Each file's tiers, and what is wrong with those that may be no transcripts at all."""
    tiers, faults = {}, []
    for path in files:
        kind = path.suffix.lower()
        same = [other for other in files if other.suffix.lower() == kind]
        try:
            if kind in CONVERSIONS:
                raise UserError(f"{path.name} cannot be read; {CONVERSIONS[kind]}")
            if len(same) > 1:
                raise UserError(f"it has several transcripts ({first_few(same, 3)}); keep one")
            tiers[path] = read_tiers(path, recording)
        except UserError as fault:
            if (
                len(same) == 1
                and kind in SUFFIXES
                and kind not in (*TEXTS, *TABLES, ".stm", ".ctm")
            ):
                raise
            faults.append(fault)
    return tiers, faults


def _tokens(name: str) -> Text:
    """What stays the same when people type a file's name again."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", fold(name)))


def _stretches(name: Text) -> list[Text]:
    return [name[first:last] for first, last in combinations(range(len(name) + 1), 2)]
