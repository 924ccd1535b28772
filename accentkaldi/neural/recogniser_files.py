"""Find the files of the Whisper that transcribes. Imports no torch."""

import json
from pathlib import Path

from accentkaldi.errors import UserError
from accentkaldi.neural.hub import model_folder

DEFAULT_RECOGNISER = "openai/whisper-base"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
LANGUAGES = {"cmn": "zh", "nb": "no", "jv": "jw"}  # where espeak-ng's codes are not Whisper's
REMEDY = (
    "It transcribes recordings with no text. Name another with --recogniser, or give them a text."
)


def find_recogniser(source: str, language: str) -> tuple[Path, str]:
    """Its folder, and its code for the language. `source` is a folder, NAME or NAME@REVISION."""
    folder = model_folder(source, FILES, REMEDY)
    complete = all((folder / file).is_file() for file in FILES)
    if not complete or json.loads((folder / FILES[0]).read_bytes()).get("model_type") != "whisper":
        raise UserError(f"{source} is not a Whisper with {', '.join(FILES)}. {REMEDY}")
    code = language.partition("-")[0]
    code = LANGUAGES.get(code, code)
    if f'"<|{code}|>"'.encode() not in (folder / FILES[1]).read_bytes():
        raise UserError(f"{source} cannot transcribe the language {language}. {REMEDY}")
    return folder, code
