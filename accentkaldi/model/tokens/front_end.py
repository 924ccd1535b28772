"""How recordings became tokens. New speech must go the same way to be comparable."""

from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import Self

from accentkaldi.model.tokens.phone_classifier import PhoneClassifier

MODEL, LEXICON = "mono/final.mdl", "mono/lexicon.txt"  # end the names of two of the aligner's files


@dataclass(frozen=True)
class SpeechModel:
    name: str = field(compare=False)  # NAME@COMMIT on the Hugging Face Hub, or a folder's own name
    on_hub: bool = field(compare=False)
    digest: str  # of its files
    layer: int
    eight_bits: bool


@dataclass(frozen=True, repr=False, eq=False)
class FrontEnd:
    rate: int = 0  # of the audio
    language: str = "en"
    features: str = ""  # as --features names them
    speech_model: SpeechModel | None = None
    aligner: dict[str, bytes] = field(default_factory=dict)  # the Kaldi model and lexicon, as files
    # What most utterances say, and so what new speakers read, and whether --text gave it.
    text: tuple[str, ...] | None = None
    text_for_all: bool = False
    classifier: PhoneClassifier | None = None  # finds tokens where there is no text

    def matches(self, other: Self) -> bool:
        """Whether the tokens of the two can be compared."""
        ours, theirs = (
            (f.rate, f.language, f.features, f.speech_model, f.aligner.get(f._file(MODEL)))
            for f in (self, other)
        )
        return ours == theirs

    def with_words(self, words: Set[str]) -> Self:
        """With no other word in the aligner's lexicon. New speech brings its own."""
        lines = self.aligner.get(name := self._file(LEXICON), b"").splitlines(keepends=True)
        kept = b"".join(line for line in lines if line.split()[0].decode() in words)
        return replace(self, aligner=self.aligner | {name: kept}) if lines else self

    def _file(self, end: str) -> str:
        return next((name for name in self.aligner if name.endswith(end)), "")
