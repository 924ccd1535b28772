"""The recogniser's speed and word errors, beside whole padding and faster-whisper, on one core.

pip install faster-whisper
python benchmarks/recogniser.py CORPUS CLIPS

CORPUS is anything that a run reads, with a text. So many of its clips are drawn at random.
"""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from kaldialign import edit_distance

from accentkaldi.corpus.audio import cutting, signal
from accentkaldi.corpus.audio.decoding import open_audio
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Findings, Request
from accentkaldi.corpus.text.words import split_words
from accentkaldi.neural.hub import model_folder
from accentkaldi.neural.recogniser import PADDING_STRIDE, Recogniser
from accentkaldi.neural.recogniser_files import DEFAULT_RECOGNISER, FILES
from accentkaldi.pipeline.clips.speech_to_text import BATCH


def main(corpus: str, count: str) -> None:
    clips = random.Random(0).sample(list_corpus(Request(Path(corpus)), Findings()), int(count))
    pieces, texts = [], [split_words(clip.text) for clip in clips]
    for clip in clips:
        with open_audio(clip.source, cutting.LONGEST_SECONDS) as audio:
            *_, samples = next(cutting.pieces(clip, audio))
        pieces.append(samples * signal.SPEECH_LEVEL / signal.speech_level(samples, cutting.RATE))
    seconds = sum(map(len, pieces)) / cutting.RATE
    folder = model_folder(DEFAULT_RECOGNISER, (*FILES, "preprocessor_config.json"), "")
    recogniser = Recogniser(folder, "en")
    with TemporaryDirectory() as scratch:
        converter = TransformersConverter(str(folder), copy_files=["tokenizer.json"])
        converter.convert(scratch, quantization="int8", force=True)
        rival = WhisperModel(scratch, "cpu", cpu_threads=1)

    def ours(stride: int, size: int) -> list[str]:
        batches = (recogniser(pieces[n : n + size], stride) for n in range(0, len(pieces), size))
        return [" ".join(word for word, _ in own.words) for batch in batches for own in batch]

    def theirs() -> list[str]:
        options = {"language": "en", "beam_size": 1, "temperature": 0, "without_timestamps": True}
        return [" ".join(s.text for s in rival.transcribe(own, **options)[0]) for own in pieces]

    print(f"{count} clips, {seconds:.0f} s, {sum(map(len, texts))} words")
    for name, transcribe in {
        "accentkaldi": lambda: ours(PADDING_STRIDE, BATCH),
        "padded, one at a time": lambda: ours(1, 1),
        "faster-whisper": theirs,
    }.items():
        began = time.process_time()
        heard = map(split_words, transcribe())
        speed = seconds / (time.process_time() - began)
        errors = sum(edit_distance(a, b)["total"] for a, b in zip(texts, heard, strict=True))
        print(f"{name:22} {speed:5.1f} times real time, WER {errors / sum(map(len, texts)):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
