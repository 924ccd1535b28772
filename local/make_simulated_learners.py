"""Synthesise 12 voices in 8 vowel systems (Minematsu et al., tables 1 and 2). Needs espeak-ng.

Usage: python local/make_simulated_learners.py DIR
"""

import random
import subprocess
import sys
from pathlib import Path

import espeak

# Some of espeak-ng's voices are near twins, so each also gets a vocal tract, as a factor on all
# frequencies, and a microphone, as decibels of treble and of bass.
VOICES = {
    "A": ("m1", 0.97, 0, 0),
    "B": ("m2", 1.00, -9, 0),
    "C": ("m3", 1.04, 9, -9),
    "D": ("m4", 0.97, -9, 9),
    "E": ("m5", 0.97, 9, 0),
    "F": ("m6", 1.04, 0, 9),
    "G": ("m7", 1.00, 0, -9),
    "H": ("f1", 1.00, 0, 0),
    "I": ("f2", 0.97, 9, -9),
    "J": ("f3", 0.97, -9, 9),
    "K": ("f4", 1.00, 0, 0),
    "L": ("f5", 1.02, -9, 0),
}
# A word for each vowel: its phonemes in espeak-ng's names, the American vowel, and the vowel that
# stands for the Japanese one.
WORDS = {
    "pot": ("p '{} t", "0", "A:"),
    "bat": ("b '{} t", "a", "A:"),
    "but": ("b '{} t", "V", "A:"),
    "about": ("{} b 'aU t", "@", "A:"),
    "bird": ("b '{} d", "3:", "A:"),
    "bit": ("b '{} t", "I", "i"),
    "beat": ("b '{} t", "i:", "i"),
    "put": ("p '{} t", "U", "u"),
    "boot": ("b '{} t", "u:", "u"),
    "bet": ("b '{} t", "E", "e"),
    "bought": ("b '{} t", "O:", "o"),
}
# Whether each word has its American (A) or Japanese (J) vowel.
PATTERNS = (
    "JJJJJJJJJJJ",
    "AAAAAJJJJJJ",
    "JJJJJAAAAAA",
    "AAJJJAAJJAA",
    "JJAAAJJAAJJ",
    "AJAJAJJJJAA",
    "JAJAJAAAAJJ",
    "AAAAAAAAAAA",
)
READINGS = 2


def main(folder: Path) -> None:
    plain, audio = folder / "plain.wav", folder / "audio"
    audio.mkdir(parents=True, exist_ok=True)
    for number, pattern in enumerate(PATTERNS, 1):
        speech = [
            [frame.format(american if kind == "A" else japanese).split()]
            for kind, (frame, american, japanese) in zip(pattern, WORDS.values(), strict=True)
        ]
        for letter, (voice, tract, treble, bass) in VOICES.items():
            name = f"{letter}{number}"
            rng = random.Random(name)  # no one says a word twice in quite the same way
            speed, pitch = rng.randint(130, 150), rng.randint(45, 55)
            espeak.speak(speech * READINGS, "en-us", voice, plain, speed, pitch)
            effects = (
                f"gain -9 speed {tract} rate {espeak.SAMPLE_RATE} treble {treble} bass {bass} 500"
            )
            subprocess.run(
                ["sox", "-R", plain, audio / f"{name}.flac", *effects.split()], check=True
            )
    plain.unlink()
    (folder / "passage.txt").write_text(" ".join([*WORDS] * READINGS) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
