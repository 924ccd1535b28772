"""An extractor is all that a reference has learnt, with no speaker in it. A run starts from one."""

from dataclasses import dataclass
from pathlib import Path

from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.classifier import AccentClassifier
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.sounds.variants import Variants

BUILTIN = Path(__file__).with_name("builtin")  # recipes/extractor makes it
OTHER = "other"  # an accent that is none of an extractor's groups


@dataclass(frozen=True, repr=False)
class Extractor:
    front_end: FrontEnd
    model: AccentModel
    scorer: StrengthScorer | None
    variants: Variants | None
    accents: AccentClassifier | None
    credit: str  # for the data behind it, if that is not the user's own
