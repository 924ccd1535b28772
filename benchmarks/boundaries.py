"""Our phone boundaries against those of TextGrids.

    python benchmarks/boundaries.py NEW_FOLDER FOLDER... [--band narrow]

Each FOLDER has recordings, each beside a TextGrid with tiers of words and phones, as a language
of VoxAngeles does. It becomes a corpus of its own, whose lexicon has the phones of the tiers.
The tiers of one name are one speaker's, and each stretch between long pauses is an utterance.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from measure import accentkaldi

from accentkaldi.corpus.transcripts.tiers import named_kind, timed_words
from accentkaldi.corpus.transcripts.timed_files import read_tiers
from accentkaldi.corpus.utterances import FRAME_SECONDS, SpokenWord
from accentkaldi.files import write_text
from accentkaldi.phonetics.respelling import is_arpabet
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.prepared import read_utterances

PAUSE_SECONDS, MARGIN_SECONDS = 0.6, 0.3
AS_LETTERS = str.maketrans("0123456789", "abcdefghij")


def stretches(textgrid: Path) -> Iterator[tuple[str, list[SpokenWord]]]:
    tiers = {named_kind(tier.name): tier.turns for tier in read_tiers(textgrid)}
    for speaker in sorted({speaker for speaker, _ in tiers}):
        words = timed_words(tiers[speaker, "words"], tiers[speaker, "phones"])
        words = [word for word in words if word.phones]
        breaks = [
            i for i in range(1, len(words)) if words[i].start - words[i - 1].end > PAUSE_SECONDS
        ]
        for first, last in zip([0, *breaks], [*breaks, len(words)], strict=True):
            yield speaker.replace(" ", "") or "speaker", words[first:last]


def lay_out(folder: Path, corpus: Path) -> dict[str, list[np.ndarray]]:
    """Write the corpus and its lexicon. Returns the start and end of each phone, by word."""
    spans, spellings = {}, {}
    for audio in sorted([*folder.glob("*.wav"), *folder.glob("*.flac")]):
        samples, rate = soundfile.read(audio)
        for speaker, words in stretches(audio.with_suffix(".TextGrid")):
            name, start = f"{speaker}/{len(spans)}", max(words[0].start - MARGIN_SECONDS, 0)
            forms = [" ".join(p.rstrip("012") for p, _, _ in word.phones) for word in words]
            text = [
                spellings.setdefault(f, f"w{len(spellings)}".translate(AS_LETTERS)) for f in forms
            ]
            write_text(corpus / f"{name}.txt", " ".join(text))
            cut = slice(round(start * rate), round((words[-1].end + MARGIN_SECONDS) * rate))
            soundfile.write(corpus / f"{name}.wav", samples[cut], rate)
            spans[name] = [np.array([span for _, *span in word.phones]) - start for word in words]
    is_english = is_arpabet({phone for form in spellings for phone in form.split()})
    lines = (f"{word} {form.upper() if is_english else form}\n" for form, word in spellings.items())
    write_text(corpus.with_suffix(".txt"), "".join(lines))
    return spans


def errors(spans: dict[str, list[np.ndarray]], run: Path) -> np.ndarray:
    """In ms, of each boundary in each word that was found, its two ends included."""
    names, found = {u.id: u.name for u in read_utterances(run)}, []
    for (key, position), tokens in read_alignments(run).table.groupby(["utterance", "position"]):
        theirs = spans[names[key]][position]
        ours = FRAME_SECONDS * np.append(tokens["start"], tokens["end"].iloc[-1])
        found.append(ours - np.append(theirs[:, 0], theirs[-1, 1]))
    return 1000 * np.abs(np.concatenate(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    arguments, more = parser.parse_known_args()
    rows = {}
    for folder in arguments.folders:
        corpus, run = arguments.out / folder.name, arguments.out / f"{folder.name}_run"
        spans = lay_out(folder, corpus)
        options = ("--lexicon", corpus.with_suffix(".txt"), "--features", "mfcc", "--nj", 1, *more)
        accentkaldi("run", corpus, "--out", run, *options, "--stop-stage", 5)
        apart = errors(spans, run)
        total = sum(len(word) + 1 for words in spans.values() for word in words)
        rows[folder.name] = (
            len(apart) / total,
            apart.mean(),
            *(np.mean(apart <= ms) for ms in (25, 50)),
        )
    table = pd.DataFrame(rows, ["found", "mean error, ms", "within 25 ms", "within 50 ms"]).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
