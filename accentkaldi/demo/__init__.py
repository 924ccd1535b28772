"""A small corpus of synthetic speech, made by local/make_demo.py."""

from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
AUDIO = FOLDER / "audio"
OUT = Path("accentkaldi-demo")

# Keywords for Settings: every table, and no model to download.
OPTIONS: dict[str, Any] = {
    "text": FOLDER / "passage.txt",
    "speakers": FOLDER / "speakers.csv",
    "group_by": "accent",
    "show": ("voice", "latitude", "longitude"),
    "ipa": FOLDER / "ipa.tsv",
    "reference_speakers": FOLDER / "reference_speakers.txt",
    "features": "mfcc",
}
