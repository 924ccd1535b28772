"""What a reader must know to repeat a run: the band of its audio, and its speech model."""

from pathlib import Path

from accentkaldi.files import read_json
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_band
from accentkaldi.store.results import Results


def analysis_rate(results: Results) -> str:
    rate, highest = (f"{hertz / 1000:g}\xa0kHz" for hertz in read_band(results.directory))
    return f"The audio was analysed at {rate}, which leaves out any sound above {highest}."


def speech_model(results: Results) -> str:
    """Such as: layer 9 of the model openai/whisper-small@COMMIT. Empty for MFCCs."""
    if results.map["method"] == "mfcc":
        return ""
    used = read_json(results.directory / paths.SPEECH_MODEL)
    source = Path(used["source"])
    return f"layer {used['layer']} of the model {source.name if source.is_absolute() else source}"
