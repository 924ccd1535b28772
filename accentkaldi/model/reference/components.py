"""What a reference consists of. docs/place.md lists the same for those who publish one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.back_end import BackEnd, embeddings
from accentkaldi.model.distance import Distances, Metric
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.groups import Groups
from accentkaldi.model.reference.speaker_map import SpeakerMap
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.sounds.description import Sounds


@dataclass(frozen=True, repr=False)
class Components:
    front_end: FrontEnd  # recordings to tokens
    model: AccentModel  # tokens to residuals and accents
    scorer: StrengthScorer | None  # residuals to strength; too few speakers give none
    metric: Metric  # accents to distances
    speaker_map: SpeakerMap  # distances to positions and clusters
    back_end: BackEnd | None  # that of the extractor which it started from, with its accents
    groups: Groups | None  # the user's own
    sounds: Sounds | None  # tokens to vowels and variants, if they had formants
    credit: str  # that of the extractor which it started from

    speakers: Speakers  # the training speakers
    distances: Distances  # between them
    strengths: pd.DataFrame  # theirs, with intervals, seconds and flags
    standard: pd.Index  # those whose speech is in the scorer's standard
    fewest_words: float  # a speaker who says fewer has too little speech
    audio_digests: dict[str, str]  # by which a training speaker is told from a namesake
    reference_speakers: tuple[str, ...]  # whom the user named
    speaker_table: pd.DataFrame  # of the user's columns, only the one that makes the groups
    evaluation: Evaluation

    @property
    def extractor(self) -> Extractor:
        """What holds for anyone, in any words."""
        variants = self.sounds.variants if self.sounds else None
        variants = variants and variants.for_strangers()
        norms = self.sounds.native_norms if self.sounds else ()
        parts = self.front_end, self.model, self.scorer, variants, self._back_end
        found = Extractor(*parts, self.credit, norms)
        return replace(found, scorer=None, back_end=None) if found.is_too_small else found

    def points(self, tokens: Tokens, owner: np.ndarray) -> np.ndarray:
        """What the back end takes, for each owner of the tokens."""
        if self.back_end:
            return self.back_end.points(tokens, owner)
        return self.model.factors.points(self.model.phones.residuals(tokens), owner)

    def embeddings(self, points: np.ndarray, names: pd.Index) -> pd.DataFrame:
        return embeddings(self._back_end, points, names)

    def accents(self, everyone: Speakers) -> pd.DataFrame | None:
        """The probability of each of the extractor's own accents, and of any other."""
        if not self.back_end:
            return None
        log_odds = self.back_end.log_odds(everyone.points)
        return self.back_end.probabilities(log_odds).set_axis(everyone.names)

    @property
    def _back_end(self) -> BackEnd | None:
        return self.groups.back_end if self.groups and self.groups.distinct else self.back_end
