"""A Reference is fitted to some speakers, its landmarks. Anyone is then measured against them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from accentkaldi.analysis import projection
from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.strength import mean_distance
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.errors import UserError, first_few
from accentkaldi.reference import checks, measurement, saving
from accentkaldi.reference.accents import Accents
from accentkaldi.reference.chart import Chart
from accentkaldi.reference.groups import Groups
from accentkaldi.reference.measurement import Measurement
from accentkaldi.reference.metric import ACOUSTIC, BEST, Distances, Metric
from accentkaldi.reference.parameters import DEFAULTS, Parameters
from accentkaldi.reference.space import AccentSpace
from accentkaldi.tokens.front_end import FrontEnd
from accentkaldi.tokens.table import Tokens


@dataclass(frozen=True, repr=False)
class Reference:
    """All that measuring new speech needs. It holds no audio, and no path."""

    front_end: FrontEnd  # recordings to tokens
    space: AccentSpace  # tokens to accents
    metric: Metric  # accents to distances
    chart: Chart  # distances to positions and clusters
    groups: Groups | None  # accents to groups

    landmarks: Accents
    distances: Distances  # between the landmarks
    audio_digests: dict[str, str]  # by which a landmark is told from a namesake
    reference_speakers: tuple[str, ...]  # strength is measured from these, or else from all
    speaker_table: pd.DataFrame  # of the user's columns, only the one that makes the groups
    self_check: list[dict[str, Any]]
    evaluation: Evaluation

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        tokens: Tokens,
        group_by: str | None = None,
        parameters: Parameters = DEFAULTS,
    ) -> Self:
        """The speakers of the tokens become the landmarks. Nobody else's labels are read."""
        space = AccentSpace.fit(tokens, parameters)
        landmarks = space.accents(tokens, space.locate(tokens))
        return cls.fit_in(space, landmarks, corpus, tokens, group_by, parameters)

    @classmethod
    def fit_in(
        cls,
        space: AccentSpace,
        landmarks: Accents,
        corpus: Corpus,
        tokens: Tokens,
        group_by: str | None,
        parameters: Parameters,
    ) -> Self:
        """The rest of `fit`, once the landmarks lie in an accent space. It needs no vectors."""
        names, seed, evaluation = landmarks.names, parameters.seed, Evaluation()
        table = pd.DataFrame(corpus.speaker_table).reindex(names)
        if group_by and group_by not in table:
            raise UserError(f"The speaker table has no {group_by}. It has {first_few(table, 20)}.")

        metric = Metric.fit(landmarks, corpus.transcripts, parameters, evaluation)
        distances, profiles = metric.compare(landmarks, known={})
        best = distances[BEST]
        groups = (
            Groups.fit(landmarks, table[group_by], parameters, evaluation) if group_by else None
        )
        chart = Chart.fit(landmarks, profiles, best, parameters, evaluation)

        checks.check_map(landmarks, chart.positions, best, evaluation)
        if transcripts := corpus.transcripts:
            checks.check_against_transcripts(
                names, distances, transcripts, metric.learned, evaluation
            )
        checks.check_strength(corpus, pd.DataFrame(best, names, names), seed, evaluation)
        return cls(
            *(tokens.front_end, space, metric, chart, groups, landmarks, distances),
            audio_digests=_audio_digests(corpus, names),
            reference_speakers=tuple(names[names.isin(corpus.reference_speakers)]),
            speaker_table=table[[group_by] if group_by else []],
            self_check=checks.self_check(best, table, tokens.speakers, landmarks.tempo, seed),
            evaluation=evaluation,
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
        points = self.space.locate(tokens)
        new = self.space.accents(tokens, points).select(self._are_new(corpus, tokens))
        everyone, known = self.landmarks.followed_by(new), len(self.landmarks.names)
        matrices = self.metric.compare(everyone, self.distances)[0] if len(new.names) else None
        matrices = matrices or self.distances
        square = {k: pd.DataFrame(m, everyone.names, everyone.names) for k, m in matrices.items()}
        distances = square.pop(BEST)

        reference = everyone.names.isin(self.reference_speakers or self.landmarks.names)
        positions, clusters = self.chart.place(matrices[BEST])
        parts = measurement.describe_parts(everyone, reference, known)
        neighbours = measurement.list_neighbours(distances)
        # A landmark keeps the nearest speaker that they had when the reference was fitted.
        own = measurement.list_neighbours(distances.iloc[:known, :known])
        nearest = pd.concat([own, neighbours]).groupby("speaker")["neighbour"].first()
        words = measurement.furthest(parts["deviation"], list(everyone.parts["label"]))
        speakers = pd.DataFrame(index=everyone.names.rename("speaker")).assign(
            cluster=clusters,
            x=positions[:, 0],
            y=positions[:, 1],
            strength=mean_distance(distances, everyone.names[reference]),
            nearest=nearest,
            placed=np.arange(len(distances)) >= known,
            words=words if everyone.one_passage else "",
            phones=measurement.furthest(parts["phone_deviation"], everyone.phones),
        )
        probabilities = self.groups.probabilities(everyone) if self.groups else None
        if probabilities is not None:
            speakers["predicted_group"] = probabilities.idxmax(axis="columns")
            speakers["group_probability"] = probabilities.max(axis="columns")
        return Measurement(
            speakers,
            distances,
            {self.front_end.features: square.pop(ACOUSTIC), **square},
            neighbours,
            probabilities,
            measurement.list_tokens(corpus, tokens, points, everyone, reference),
            parts,
            self._summary(positions, matrices[BEST]),
        )

    def save(self, folder: str | Path) -> None:
        """Write a folder that can be copied or published, and that `place` takes."""
        saving.save(self, Path(folder))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        return saving.load(cls, Path(folder))

    def __repr__(self) -> str:
        return f"<accentkaldi reference of {len(self.landmarks.names)} speakers>"

    def _are_new(self, corpus: Corpus, tokens: Tokens) -> np.ndarray:
        names = tokens.speakers.index
        digests = _audio_digests(corpus, names)
        if namesakes := [n for n in names if self.audio_digests.get(n, digests[n]) != digests[n]]:
            raise UserError(
                f"The reference has other recordings under these names: {first_few(namesakes)}. "
                "Rename the new speakers, as `place` does."
            )
        return ~names.isin(self.landmarks.names)

    def _summary(self, positions: np.ndarray, distances: np.ndarray) -> dict[str, Any]:
        landmarks, chart = self.landmarks, self.chart
        first_new = len(landmarks.names) % len(distances)  # or 0, if there is nobody new
        return {
            "reference": list(self.reference_speakers),
            "parts": {
                "kind": "word" if landmarks.one_passage else "phone",
                "labels": list(landmarks.parts["label"]),
                "slots": list(landmarks.parts["slot"]),
            },
            "phones": landmarks.phones,
            "projection": {
                "faithfulness": projection.faithfulness(positions, distances, first_new),
                "neighbours_kept": projection.neighbours_kept(positions, distances),
            },
            "tree": {"linkage": chart.linkage, "support": chart.support},
            "clusters": chart.descriptions,
            "self_check": self.self_check,
            "method": self.front_end.features,
            "learned": self.metric.learned,
        }


def _audio_digests(corpus: Corpus, names: pd.Index) -> dict[str, str]:
    digests = {name: hashlib.sha1() for name in names}
    for utterance in corpus.utterances:
        if utterance.speaker in digests:
            digests[utterance.speaker].update(utterance.digest.encode())
    return {name: digest.hexdigest()[:16] for name, digest in digests.items()}
