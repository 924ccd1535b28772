"""Find the files of the Whisper that transcribes. Imports no torch."""

from pathlib import Path

from accentkaldi.errors import UserError
from accentkaldi.files import read_json
from accentkaldi.neural import download

FILES = ("config.json", "tokenizer.json", "model.safetensors")
LANGUAGES = {"cmn": "zh", "nb": "no", "jv": "jw"}  # where espeak-ng's codes are not Whisper's
REMEDY = "Name another with --recogniser, or give the recordings a text."


def find_recogniser(source: str, language: str) -> tuple[Path, str]:
    """Its folder, and its code for the language. `source` is a folder, NAME or NAME@REVISION."""
    folder = Path(source).resolve() if Path(source).is_dir() else _download(source)
    complete = all((folder / file).is_file() for file in FILES)
    if not complete or read_json(folder / FILES[0]).get("model_type") != "whisper":
        raise UserError(f"{source} is not a Whisper with {', '.join(FILES)}. {REMEDY}")
    code = language.partition("-")[0]
    code = LANGUAGES.get(code, code)
    tokens = {token["content"] for token in read_json(folder / FILES[1])["added_tokens"]}
    if f"<|{code}|>" not in tokens:
        raise UserError(f"{source} cannot transcribe the language {language}. {REMEDY}")
    return folder, code


def _download(source: str) -> Path:
    name, _, revision = source.partition("@")
    try:
        return download.snapshot(name, revision or None, FILES, FILES)
    except Exception as error:  # the Hub's client and its HTTP library share no base class
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Some recordings have no text, and {name} could not be downloaded to transcribe "
            f"them ({reason}) {REMEDY}"
        ) from None
