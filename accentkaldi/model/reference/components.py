"""What a reference consists of. docs/place.md lists the same for those who publish one."""

from dataclasses import dataclass

import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.distance import Distances, Metric
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.groups import Groups
from accentkaldi.model.reference.speaker_map import SpeakerMap
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.sounds.description import Sounds


@dataclass(frozen=True, repr=False)
class Components:
    front_end: FrontEnd  # recordings to tokens
    model: AccentModel  # tokens to residuals and accents
    scorer: StrengthScorer | None  # residuals to strength; too few speakers give none
    metric: Metric  # accents to distances
    speaker_map: SpeakerMap  # distances to positions and clusters
    groups: Groups | None  # accents to groups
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
        accents = self.groups.by_vector if self.groups and self.groups.distinct else None
        variants = self.sounds.variants if self.sounds else None
        variants = variants and variants.for_strangers()
        scorer = self.scorer and (self.scorer.base or self.scorer)
        return Extractor(self.front_end, self.model, scorer, variants, accents, self.credit)

    def accents(self, everyone: Speakers) -> pd.DataFrame | None:
        """The probability of each of the extractor's own accents, and of any other."""
        return None
