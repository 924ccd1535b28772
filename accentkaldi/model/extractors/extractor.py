"""An extractor is all that a reference has learnt, with no speaker in it. A run starts from one."""

from dataclasses import dataclass
from pathlib import Path

from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.classifier import AccentClassifier
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.sounds.variants import Variants

SHIPPED = {name: Path(__file__).with_name(name) for name in ("builtin", "open")}
BUILTIN = SHIPPED["builtin"]
OTHER = "other"  # an accent that is none of an extractor's groups


@dataclass(frozen=True, repr=False)
class Extractor:
    front_end: FrontEnd
    model: AccentModel
    scorer: StrengthScorer | None
    variants: Variants | None
    accents: AccentClassifier | None
    credit: str  # for the data behind it, if that is not the user's own

    @property
    def licence(self) -> str:
        """In one sentence, with which the credit starts."""
        return self.credit.partition("\n")[0] or "The extractor learnt only from your own data."
