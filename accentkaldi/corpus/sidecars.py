"""The transcript that lies beside a recording, and the clips that it gives."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from accentkaldi.corpus.labels import spoken_part
from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.spelling import composed
from accentkaldi.corpus.text import Words, read_text, split_words
from accentkaldi.corpus.tiers import clips_of, find_voices, timed_words
from accentkaldi.corpus.timed_files import READERS, read_tiers
from accentkaldi.errors import UserError, first_few

CONVERSIONS = {  # transcripts that are not read, and how to make them readable
    ".cha": "convert it with CLAN's chat2elan or chat2praat",
    **dict.fromkeys((".trs", ".exb", ".flextext"), "import it into ELAN, and save it as .eaf"),
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf", ".pdf"), "save it as plain text, .txt"),
    **dict.fromkeys((".ass", ".ssa", ".sbv", ".ttml", ".lrc"), "convert it to .srt with ffmpeg"),
    **dict.fromkeys(
        (".json", ".xml", ".csv", ".tsv", ".xlsx", ".stm", ".ctm", ".par", ".wrd", ".words"),
        "save it as a .txt with a speaker, a start, an end and the text on each line, between "
        "tabs; or, if it is no transcript, move it away",
    ),
}
CHAPTER = ".trans.txt"  # LibriSpeech's: a line for each recording in its folder

Files = dict[str, list[Path]]  # by extension


def find_transcripts(
    recordings: list[Path], paths: Iterable[Path]
) -> tuple[dict[Path, Files], list[Path]]:
    """Those of each recording, and those of none.

    `a.wav` has `a.txt`; failing that `a.wav.txt` or `a.en.srt`; failing that an `a.txt` in another
    folder, if only one recording has that name.
    """
    by_stem = {composed(str(path.with_suffix(""))): path for path in recordings}
    counts = Counter(composed(path.stem) for path in recordings)
    by_name = {composed(p.stem): p for p in recordings if counts[composed(p.stem)] == 1}
    ranked: dict[Path, dict[int, Files]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    unpaired = []
    for path in paths:
        suffix, stem = path.suffix.lower(), Path(composed(str(path))).with_suffix("")
        if suffix in READERS or suffix in CONVERSIONS:
            owners = [by_stem.get(str(stem)), by_stem.get(str(stem.with_suffix("")))]
            owners.append(by_name.get(stem.name) if suffix in READERS else None)
            if owner := next(filter(None, owners), None):
                ranked[owner][owners.index(owner)][suffix].append(path)
            elif suffix in READERS and suffix != ".txt":
                unpaired.append(path)
    found = {}
    for recording, ranks in ranked.items():
        readable = [rank for rank, files in ranks.items() if files.keys() & READERS.keys()]
        found[recording] = ranks[min(readable or ranks)]
    return found, unpaired


def chapter_texts(paths: Iterable[Path]) -> dict[Path, str]:
    """By the recording's path without its extension."""
    return {
        path.parent / name: "".join(text)
        for path in paths
        if path.name.endswith(CHAPTER)
        for name, *text in (
            line.split(None, 1) for line in read_text(path).split("\n") if line.strip()
        )
    }


@dataclass
class TranscriptReader:
    """Collects what the user should know of many recordings' transcripts."""

    passage: Words | None
    is_listed: Callable[[str], bool]  # in the speaker table
    annotations: set[str] = field(default_factory=set)  # the names of tiers
    unused: set[str] = field(default_factory=set)  # the names of files

    def clips(self, whole: Clip, files: Files) -> list[Clip]:
        """Its text is None only if it has no transcript, or if the passage stands for it."""
        readable = [_only(files[suffix]) for suffix in READERS if suffix in files]
        if self.passage:
            readable = [path for path in readable if not _is_plain(path)]
        tiers = {path: read_tiers(path) for path in readable}
        plain = next((path for path in readable if tiers[path] is None), None)
        given = self.passage or (split_words(read_text(plain)) if plain else ())

        def is_speaker(tier: str) -> bool:
            return self.is_listed(tier) or composed(tier) in composed(whole.name).split("/")

        for path in readable:
            voices, annotations = find_voices(tiers[path] or [], is_speaker)
            # Where the text is given too, tiers that do not hold it are someone's annotations.
            if voices and ((plain and len(voices) > 1) or any(v.holds(given) for v in voices)):
                self.annotations.update(annotations)
                if not given or len(voices) > 1 or (voices[0].text and not voices[0].words):
                    return clips_of(voices, whole)
                whole = replace(whole, times=tuple(timed_words(voices[0].words, voices[0].phones)))
                break
            if tiers[path] is not None:
                self.unused.add(path.name)
        if self.passage:
            return [whole]
        if plain:
            return [replace(whole, text=spoken_part(read_text(plain), plain.name))]
        if readable:
            raise UserError(f"{readable[0].name} has no tier of speech; add one, or move it away")
        for suffix in files if whole.text is None else ():
            raise UserError(f"{files[suffix][0].name} cannot be read; {CONVERSIONS[suffix]}")
        return [whole]

    def notes(self) -> list[str]:
        notes = {
            "These tiers are taken for annotations, and not for speakers": self.annotations,
            "These files mark no utterances of the text, and are not used": self.unused,
        }
        return [f"{note}: {first_few(sorted(names))}." for note, names in notes.items() if names]


def _only(paths: list[Path]) -> Path:
    if len(paths) > 1:
        raise UserError(f"it has several transcripts ({first_few(map(str, paths), 3)}); keep one")
    return paths[0]


def _is_plain(path: Path) -> bool:
    """Quick, and blind to encoding: a passage takes the place of such a file, unread."""
    return path.suffix.lower() in (".txt", ".lab") and not re.search(rb"\d\t\d", path.read_bytes())
