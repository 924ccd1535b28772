"""Synthesise the demo corpus: `. ./path.sh && python local/make_demo.py`. Needs espeak-ng.

Every voice speaks every accent, so a method that follows the voice cannot find the accents.
"""

import random
import re
from collections import Counter

import espeak
import pandas as pd

from accentkaldi import demo

# Each accent's name in espeak-ng, and a latitude and longitude in its region.
ACCENTS = {
    "american": ("en-us", 40.0, -90.0),
    "english": ("en-gb-x-rp", 51.8, -1.0),
    "scottish": ("en-gb-scotland", 56.5, -4.0),
    "caribbean": ("en-029", 18.1, -77.3),
}
VOICES = ("f1", "f2", "f3", "f5", "m1", "m3", "m4", "m7")
SEXES = {"f": "female", "m": "male"}
REFERENCE_ACCENT = "american"

# Speakers of one accent differ: each makes two of these substitutions, half of the time.
HABITS = {"T": "f", "D": "d", "N": "n", "z": "s", "I": "i", "V": "U", "v": "w", "O:": "A:"}


def with_habits(speech: espeak.Speech, rng: random.Random) -> espeak.Speech:
    habits = dict(rng.sample(sorted(HABITS.items()), 2))
    return espeak.substitute(speech, lambda p: habits.get(p, p) if rng.random() < 0.5 else p)


def column_names(passage: str) -> list[str]:
    """The passage's words. One that repeats is numbered: the1, the2."""
    words = re.findall("[a-z]+", passage.lower())
    counts = Counter(words)
    return [w if counts[w] == 1 else f"{w}{words[: i + 1].count(w)}" for i, w in enumerate(words)]


def main() -> None:
    passage = " ".join(demo.OPTIONS["text"].read_text().split())
    speakers, transcripts = [], []
    for accent, (language, *place) in ACCENTS.items():
        for voice in VOICES:
            name = f"{accent}_{voice}"
            rng = random.Random(name)
            speech = with_habits(espeak.phonemes(passage, language), rng)
            speed, pitch = rng.randint(150, 180), rng.randint(40, 60)
            espeak.speak(speech, language, voice, demo.AUDIO / f"{name}.ogg", speed, pitch)
            scattered = (round(degrees + rng.uniform(-0.8, 0.8), 2) for degrees in place)
            speakers.append([name, accent, SEXES[voice[0]], voice, *scattered])
            transcripts.append([name, *espeak.transcribe(speech, language)])

    columns = ["speaker", "accent", "sex", "voice", "latitude", "longitude"]
    table = pd.DataFrame(speakers, columns=columns)
    table.to_csv(demo.OPTIONS["speakers"], index=False)
    references = table.loc[table["accent"] == REFERENCE_ACCENT, "speaker"]
    references.to_csv(demo.OPTIONS["reference_speakers"], index=False, header=False)
    ipa = pd.DataFrame(transcripts, columns=["speaker", *column_names(passage)])
    ipa.to_csv(demo.OPTIONS["ipa"], sep="\t", index=False)


if __name__ == "__main__":
    main()
