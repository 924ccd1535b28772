"""How recordings became tokens. New speech must go the same way to be comparable."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SpeechModel:
    name: str = field(compare=False)  # NAME@COMMIT on the Hugging Face Hub, or a folder's own name
    on_hub: bool = field(compare=False)
    digest: str  # of its files
    layer: int
    eight_bits: bool


@dataclass(frozen=True, repr=False)
class FrontEnd:
    rate: int = 0  # of the audio
    language: str = "en"
    features: str = ""  # as --features names them
    speech_model: SpeechModel | None = None
    aligner: dict[str, bytes] = field(
        default_factory=dict
    )  # the Kaldi models and lexicon, as files
    # What most utterances say, and so what new speakers read, and whether --text gave it.
    text: tuple[str, ...] | None = field(default=None, compare=False)
    text_for_all: bool = field(default=False, compare=False)
