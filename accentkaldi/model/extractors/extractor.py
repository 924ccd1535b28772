"""An extractor is all that a reference has learnt, with no speaker in it. A run starts from one."""

from dataclasses import dataclass
from pathlib import Path

from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.back_end import BackEnd
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.sounds.native_norms import NativeNorms
from accentkaldi.sounds.variants import Variants

SHIPPED = {name: Path(__file__).with_name(name) for name in ("builtin", "open")}
BUILTIN = SHIPPED["builtin"]
# With fewer, a model knows too few voices and words to judge a stranger who has no text.
SPEAKERS_TO_GENERALISE = 100


@dataclass(frozen=True, repr=False)
class Extractor:
    front_end: FrontEnd
    model: AccentModel
    scorer: StrengthScorer | None
    variants: Variants | None
    back_end: BackEnd | None
    credit: str  # for the data behind it, if that is not the user's own
    norms: tuple[NativeNorms, ...] = ()  # of vowels, variants and timing, for each accent

    @property
    def vectors_by(self) -> BackEnd | AccentModel:
        """Whose phones and factors give the points of a back end."""
        return self.back_end or self.model

    @property
    def is_too_small(self) -> bool:
        return self.model.factors.speakers < SPEAKERS_TO_GENERALISE

    @property
    def lacks(self) -> str:
        """Why it gives no accent or no strength, if so."""
        if self.is_too_small:
            heard = self.model.factors.speakers
            return (
                f"No accent and no strength is given: the extractor has learnt from {heard} "
                f"speakers, and needs {SPEAKERS_TO_GENERALISE}. For English, make the run with "
                "--extractor open, or give that to `accentkaldi enroll`."
            )
        return "" if self.back_end else "No accent is named, as the extractor knows no groups."

    @property
    def licence(self) -> str:
        """In one sentence, with which the credit starts."""
        return self.credit.partition("\n")[0] or "The extractor learnt only from your own data."
