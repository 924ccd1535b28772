"""A Reference is an extractor, adapted to some speakers, and those speakers.

Anyone is then measured against them.
"""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.corpus.utterances import Corpus
from accentkaldi.errors import UserError, first_few
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.back_end import BackEnd
from accentkaldi.model.distance import BEST, Metric
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.groups import Groups
from accentkaldi.model.parameters import DEFAULTS, Parameters
from accentkaldi.model.reference import checks
from accentkaldi.model.reference.components import Components
from accentkaldi.model.reference.measurement import Measurement, score_words, strengths, tabulate
from accentkaldi.model.reference.speaker_map import SpeakerMap
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.storage import format_2, format_3, records, schema
from accentkaldi.model.strength import StrengthScorer
from accentkaldi.model.tokens import flags
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.sounds.description import Sounds

FEWEST_WITH_NAMED = 3  # speakers, for strength from reference speakers that the user names
FEWEST_TO_HALVE = 40  # speakers; with fewer, the typical half is a matter of chance


class Reference(Components):
    """All that measuring new speech needs. It holds no audio, and no path."""

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        tokens: Tokens,
        group_by: str | None = None,
        parameters: Parameters = DEFAULTS,
        model: AccentModel | None = None,
    ) -> Self:
        """The speakers of the tokens become the training speakers. Nobody else's labels are read.

        Duplicates, and those who say too little, are left out. It starts from the extractor that
        the tokens' run started from. A `model` that is given is kept as it is.
        """
        fewest, evaluation = flags.fewest_words(tokens.word_counts), Evaluation()
        tokens = tokens.select(flags.independent_speakers(corpus.utterances, tokens))
        names = tokens.speakers.index.rename(None)
        table = pd.DataFrame(corpus.speaker_table).reindex(names)
        if group_by and group_by not in table:
            raise UserError(f"The speaker table has no {group_by}. It has {first_few(table, 20)}.")

        start = schema.load_extractor(tokens.extractor) if tokens.extractor else None
        model = model or fit_model(tokens, start, parameters)
        back_end = start.back_end if start else None
        speakers = _with_points(model.measure(tokens)[1], back_end, tokens)
        named = names.isin(corpus.reference_speakers)
        scorer, standard = _scorer(model, tokens, speakers, named, start, parameters, evaluation)
        strength = strengths(score_words(scorer, standard, tokens)[1], "speaker", names)
        strength["flags"] = flags.as_text(flags.flag_speakers(corpus.utterances, tokens, fewest))

        metric = Metric.fit(speakers, back_end, corpus.transcripts, parameters, evaluation)
        distances, profiles = metric.compare(speakers, known={})
        groups = None
        if group_by:
            column, share = table[group_by], metric.acoustic.share
            groups = Groups.fit(back_end or model, speakers, column, share, parameters, evaluation)
        speaker_map = SpeakerMap.fit(speakers, profiles, distances[BEST], parameters, evaluation)
        checks.check_map(speaker_map.positions, distances[BEST], evaluation)
        if corpus.transcripts:
            checks.check_against_transcripts(
                names, distances, corpus.transcripts, metric.learned, evaluation
            )
        checks.check_strength(corpus, strength["strength"], parameters.seed, evaluation)
        sounds, earlier = None, start.variants if start else None
        norms = start.norms if start else ()
        if "f1" in tokens.table:
            sounds = Sounds.fit(
                corpus, tokens, model.phones, earlier, parameters, evaluation, norms
            )

        units = tokens.units if tokens.one_passage else tokens.units.assign(word="")
        return cls(
            front_end=tokens.front_end.with_words(tokens.shared_words),
            model=model,
            scorer=scorer,
            metric=metric,
            speaker_map=speaker_map,
            back_end=back_end,
            groups=groups,
            sounds=sounds,
            credit=start.credit if start else "",
            speakers=replace(speakers, units=units),
            distances=distances,
            strengths=strength,
            standard=standard,
            fewest_words=fewest,
            audio_digests=_audio_digests(corpus, names),
            reference_speakers=tuple(names[named]),
            speaker_table=table[[group_by] if group_by else []],
            evaluation=evaluation,
        )

    def measure(self, corpus: Corpus, tokens: Tokens) -> Measurement:
        """The speakers of the tokens, beside the training speakers, who count only once.

        No speaker's distances to the training speakers depend on who else is measured, so a corpus
        of any size can be measured a shard at a time.
        """
        if not tokens.front_end.matches(self.front_end):
            raise UserError(
                "These tokens were not made by the reference's aligner and features, so they "
                "cannot be compared with it. Take them from its run, or from `place`."
            )
        names = tokens.speakers.index
        digests = _audio_digests(corpus, names)
        if namesakes := [n for n in names if self.audio_digests.get(n, digests[n]) != digests[n]]:
            raise UserError(
                f"The reference has other recordings under these names: {first_few(namesakes)}. "
                "Rename the new speakers, as `place` does."
            )
        speakers = _with_points(self.model.measure(tokens)[1], self.back_end, tokens)
        everyone = self.speakers.followed_by(speakers.select(~names.isin(self.speakers.names)))
        return tabulate(self, corpus, tokens, everyone)

    def save(self, folder: str | Path) -> None:
        """Write a folder that can be copied or published, and that `place` takes."""
        records.save(self, Path(folder), self.credit)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with records.reading(Path(folder)) as description:
            if schema.is_extractor(description):
                raise UserError(f"{folder} holds no speakers. Give it to --extractor.")
            if description["format"] == 2:
                return format_2.refit(cls.fit, Path(folder))
            if description["format"] == 3:
                return cls(**vars(format_3.reference(Path(folder), description)))
        return records.load(cls, Path(folder))

    def __repr__(self) -> str:
        return f"<accentkaldi reference of {len(self.speakers.names)} speakers>"


def fit_model(tokens: Tokens, start: Extractor | None, parameters: Parameters) -> AccentModel:
    return start.model.adapted(tokens, parameters) if start else AccentModel.fit(tokens, parameters)


def _with_points(speakers: Speakers, back_end: BackEnd | None, tokens: Tokens) -> Speakers:
    """An extractor's back end knows the extractor's factors, and not those adapted to a corpus."""
    return (
        replace(speakers, points=back_end.points(tokens, tokens.speaker)) if back_end else speakers
    )


def _scorer(
    model: AccentModel,
    tokens: Tokens,
    speakers: Speakers,
    named: np.ndarray,
    start: Extractor | None,
    parameters: Parameters,
    evaluation: Evaluation,
) -> tuple[StrengthScorer | None, pd.Index]:
    """And the speakers whose speech is its standard: the `named`, or else the typical half."""
    names, standard = speakers.names, named
    if not (named.any() and len(names) >= FEWEST_WITH_NAMED):
        if named.any():
            note = f"--reference-speakers needs {FEWEST_WITH_NAMED} speakers in all, so is unused."
            evaluation.notes.append(note)
        if start and start.scorer:
            return start.scorer.spelt_for(tokens), names[:0]
        if len(names) < FEWEST_TO_HALVE:
            evaluation.notes.append(
                f"Nobody has a strength: with no extractor, that needs {FEWEST_TO_HALVE} speakers, "
                "or --reference-speakers."
            )
            return None, names[:0]
        lengths = speakers.filled.mean_lengths()
        standard = lengths <= np.median(lengths)
    earlier, names = start.scorer if start else None, names[standard]
    return StrengthScorer.fit(model.phones, tokens, names, earlier, parameters), names


def _audio_digests(corpus: Corpus, names: pd.Index) -> dict[str, str]:
    digests = {name: hashlib.sha1() for name in names}
    for utterance in corpus.utterances:
        if utterance.speaker in digests:
            digests[utterance.speaker].update(utterance.digest.encode())
    return {name: digest.hexdigest()[:16] for name, digest in digests.items()}
