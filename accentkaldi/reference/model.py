"""A Reference is fitted to some speakers, its landmarks. Anyone is then measured against them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.pooling import usual_errors
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.errors import UserError, first_few
from accentkaldi.reference import checks, measurement, saving
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.chart import Chart
from accentkaldi.reference.embedding import Embedder
from accentkaldi.reference.groups import Groups
from accentkaldi.reference.measurement import Compared, Measurement
from accentkaldi.reference.metric import BEST, Distances, Metric
from accentkaldi.reference.other_text import FEWEST_LANDMARKS, OtherText
from accentkaldi.reference.parameters import DEFAULTS, Parameters
from accentkaldi.reference.shortfall import Shortfall
from accentkaldi.reference.sounds import Sounds
from accentkaldi.reference.space import AccentSpace, PhoneTypes
from accentkaldi.reference.strength import Yardstick, typical_speakers, word_scores
from accentkaldi.tokens import flags
from accentkaldi.tokens.front_end import FrontEnd
from accentkaldi.tokens.table import NO_UNIT, Tokens


@dataclass(frozen=True, repr=False)
class Reference:
    """All that measuring new speech needs. It holds no audio, and no path."""

    front_end: FrontEnd  # recordings to tokens
    space: AccentSpace  # tokens to points
    shortfall: Shortfall  # which corrects the points of those who say little
    yardstick: Yardstick  # points to accent strength
    metric: Metric  # accents to distances
    chart: Chart  # distances to positions and clusters
    groups: Groups | None  # accents to groups
    other_text: OtherText | None  # all of that, for speech with other words
    embedder: Embedder  # tokens to vectors that other programs can use

    landmarks: Accents
    distances: Distances  # between the landmarks
    strengths: pd.DataFrame  # of the landmarks, with their intervals, seconds and flags
    errors: dict[str, float]  # how much one speaker's words differ in strength
    fewest_words: float  # a speaker who says fewer has too little speech
    audio_digests: dict[str, str]  # by which a landmark is told from a namesake
    reference_speakers: tuple[str, ...]  # strength is measured from these, if there are any
    speaker_table: pd.DataFrame  # of the user's columns, only the one that makes the groups
    self_check: list[dict[str, Any]]
    evaluation: Evaluation
    sounds: Sounds | None = None  # tokens to vowels and variants; a run of format 1 has none

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        tokens: Tokens,
        group_by: str | None = None,
        parameters: Parameters = DEFAULTS,
        space: AccentSpace | None = None,
    ) -> Self:
        """The speakers of the tokens become the landmarks. Nobody else's labels are read.

        Copies, and those who say too little, are left out. A `space` that is given is kept.
        """
        fewest = flags.fewest_words(tokens.word_counts)
        seed, evaluation = parameters.seed, Evaluation()
        tokens = tokens.select(flags.independent_speakers(corpus.utterances, tokens))
        names = tokens.speakers.index.rename(None)
        table = pd.DataFrame(corpus.speaker_table).reindex(names)
        if group_by and group_by not in table:
            raise UserError(f"The speaker table has no {group_by}. It has {first_few(table, 20)}.")

        space = space or AccentSpace.fit(tokens, parameters)
        shortfall = Shortfall.fit(space, tokens)
        points = shortfall.corrected(tokens, space.locate(tokens))
        landmarks = Accents.of(tokens, points, space.voice)

        named = names[names.isin(corpus.reference_speakers)]
        standard = names.isin(named) if len(named) else typical_speakers(landmarks)
        yardstick = Yardstick.fit(space, landmarks, tokens, points, standard, parameters)
        words = word_scores(
            tokens, yardstick.distances(landmarks, tokens, points, space.wear(tokens))
        )
        errors = usual_errors(words)
        strengths = measurement.strengths(words.assign(**errors), ["speaker"])
        faults = flags.flag_speakers(corpus.utterances, tokens, fewest)
        faults[flags.UNKNOWN_DISTANCES] = (landmarks.by_part.shared(landmarks.by_part) == 0).any(1)
        strengths["flags"] = flags.as_text(faults)
        strength = strengths["strength"][names]

        metric = Metric.fit(landmarks, corpus.transcripts, parameters, evaluation)
        distances, profiles = metric.compare(landmarks, known={})
        best, groups = distances[BEST], None
        if group_by:
            groups = Groups.fit(landmarks, best, table[group_by], parameters, evaluation)
        chart = Chart.fit(landmarks, profiles, best, parameters, evaluation)
        other_text = OtherText.fit(
            space, tokens, strength.to_numpy(), distances, groups, parameters
        )
        embedder = Embedder.fit(PhoneTypes.fit(tokens, parameters), tokens, parameters)

        checks.check_map(landmarks, chart.positions, best, evaluation)
        if transcripts := corpus.transcripts:
            checks.check_against_transcripts(
                names, distances, transcripts, metric.learned, evaluation
            )
        checks.check_strength(corpus, strength, seed, evaluation)
        sounds = (
            Sounds.fit(corpus, tokens, parameters, evaluation) if "f1" in tokens.table else None
        )
        return cls(
            *(tokens.front_end, space, shortfall, yardstick, metric, chart, groups, other_text),
            *(embedder, landmarks, distances, strengths.loc[names], errors, fewest),
            audio_digests=_audio_digests(corpus, names),
            reference_speakers=tuple(named),
            speaker_table=table[[group_by] if group_by else []],
            self_check=checks.self_check(best, table, tokens.speakers, landmarks.tempo, seed),
            evaluation=evaluation,
            sounds=sounds,
        )

    def measure(self, corpus: Corpus, tokens: Tokens) -> Measurement:
        """The speakers of the tokens, beside the landmarks. Those who are landmarks count once.

        No speaker's distances to the landmarks depend on who else is measured, so a corpus of any
        size can be measured a part at a time.
        """
        if tokens.front_end != self.front_end:
            raise UserError(
                "These tokens were not made by the reference's aligner and features, so they "
                "cannot be compared with it. Take them from its run, or from `place`."
            )
        is_other = self._say_other_words(tokens)
        compared = self._compare(
            corpus, tokens, ~is_other[tokens.speaker] & (tokens.unit != NO_UNIT)
        )
        if self.other_text and is_other.any():
            rows = is_other[tokens.speaker]
            theirs = tokens.where(rows)
            compared = self.other_text.complete(compared, rows, theirs, self.space.project(theirs))
        return measurement.tabulate(self, corpus, tokens, compared)

    def save(self, folder: str | Path) -> None:
        """Write a folder that can be copied or published, and that `place` takes."""
        saving.save(self, Path(folder))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        return saving.load(cls, Path(folder))

    def __repr__(self) -> str:
        return f"<accentkaldi reference of {len(self.landmarks.names)} speakers>"

    def _compare(self, corpus: Corpus, tokens: Tokens, rows: np.ndarray) -> Compared:
        """Unit by unit, on the tokens of a mask."""
        own, is_new = tokens.where(rows), self._are_new(corpus, tokens)
        points = self.shortfall.corrected(own, self.space.locate(own))
        new = Accents.of(tokens.within(rows), points, self.space.voice).select(is_new)
        everyone, distances = self.landmarks.followed_by(new), self.distances
        if is_new.any():
            distances = self.metric.compare(everyone, self.distances)[0]
        scores = np.full(len(rows), np.nan)
        scores[rows] = self.yardstick.distances(everyone, own, points, self.space.wear(own))
        errors = pd.DataFrame(self.errors, everyone.names)
        groups = self.groups.predict(everyone, distances[BEST]) if self.groups else None
        return Compared(everyone, distances, scores, errors, groups, np.zeros(len(errors), bool))

    def _are_new(self, corpus: Corpus, tokens: Tokens) -> np.ndarray:
        names = tokens.speakers.index
        digests = _audio_digests(corpus, names)
        if namesakes := [n for n in names if self.audio_digests.get(n, digests[n]) != digests[n]]:
            raise UserError(
                f"The reference has other recordings under these names: {first_few(namesakes)}. "
                "Rename the new speakers, as `place` does."
            )
        return ~names.isin(self.landmarks.names)

    def _say_other_words(self, tokens: Tokens) -> np.ndarray:
        """Whether each speaker says far fewer of the landmarks' common words than they did."""
        familiar = tokens.table["word"].isin(self.yardstick.familiar) & (tokens.unit != NO_UNIT)
        share = np.bincount(tokens.speaker, familiar) / np.bincount(tokens.speaker)
        other = share < self.yardstick.familiar_share / 2
        other &= ~tokens.speakers.index.isin(self.landmarks.names)
        if (
            not self.other_text
            and (lost := np.bincount(tokens.speaker, tokens.unit != NO_UNIT) == 0).any()
        ):
            raise UserError(
                f"{first_few(tokens.speakers.index[lost])} say none of the reference's words. To "
                f"measure other text, a reference needs {FEWEST_LANDMARKS} speakers and two words."
            )
        return other & bool(self.other_text)


def _audio_digests(corpus: Corpus, names: pd.Index) -> dict[str, str]:
    digests = {name: hashlib.sha1() for name in names}
    for utterance in corpus.utterances:
        if utterance.speaker in digests:
            digests[utterance.speaker].update(utterance.digest.encode())
    return {name: digest.hexdigest()[:16] for name, digest in digests.items()}
