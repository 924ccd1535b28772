"""Format 3 had other corrections for new words and poor recordings, and no back end.

What was learnt is kept. The distances, the map and the groups are fitted again to its speakers.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from accentkaldi.analysis.profiles import TINY, norms
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.distance import BEST, AcousticDistance, Metric
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.groups import Groups
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.reference.components import Components
from accentkaldi.model.reference.speaker_map import SpeakerMap
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.storage.records import ARRAYS, Reader
from accentkaldi.model.transcript_model import TranscriptModel

Stored = dict[str, Any]

RENAMED = {"trust": "reliability", "leanings": "changes"}
PRIOR_TOKENS, SATURATION = 3, 2  # which were not stored


def model(folder: Path, description: Stored) -> AccentModel:
    reader, old = _open(folder, description)
    found: AccentModel = reader.read(AccentModel, _model(old))
    return found


def extractor(folder: Path, description: Stored) -> Extractor:
    reader, old = _open(folder, description)
    found: Extractor = reader.read(Extractor, old | _shared_parts(old, reader))
    return found


def reference(folder: Path, description: Stored) -> Components:
    reader, old = _open(folder, description)
    later = {"metric": None, "groups": None, "speakers": None}
    found: Components = reader.read(Components, old | _shared_parts(old, reader) | later)
    if old["scorer"] and old["scorer"]["base"]:  # its standard is then the extractor's alone
        found = replace(found, standard=found.standard[:0])
    speakers, evaluation = _speakers(old, found.model, reader), replace(found.evaluation, notes=[])
    parameters = Parameters(**{k: old["metric"]["parameters"][k] for k in ("clusters", "seed")})
    learnt = reader.read(TranscriptModel | None, old["metric"]["transcript_model"])
    learnt = learnt and learnt.refitted(speakers, parameters)
    metric = Metric(parameters, AcousticDistance.fit(speakers, None, parameters), learnt)
    distances, profiles = metric.compare(speakers, known={})
    speaker_map = SpeakerMap.fit(speakers, profiles, distances[BEST], parameters, evaluation)
    groups = None
    if not found.speaker_table.columns.empty:
        column, share = found.speaker_table.iloc[:, 0], metric.acoustic.share
        groups = Groups.fit(found.model, speakers, column, share, parameters, evaluation)
    refitted: Stored = {"metric": metric, "distances": distances, "speaker_map": speaker_map}
    return replace(found, speakers=speakers, groups=groups, **refitted)


def _open(folder: Path, description: Stored) -> tuple[Reader, Stored]:
    """An array's place in the JSON held its shape, and is given its name."""
    reader = Reader(folder / ARRAYS)
    names = {member.removesuffix(".npy") for member in reader.archive.namelist()}

    def named(value: Any, name: str) -> Any:
        if name in names:
            reader.array(name)
            return name
        if isinstance(value, list):
            return [named(item, f"{name}.{n}") for n, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        parts = {key: named(item, f"{name}.{key}") for key, item in value.items()}
        is_record = "new_words" in parts or "folds" in parts  # and not a user's own names
        return {RENAMED.get(key, key) if is_record else key: part for key, part in parts.items()}

    contents = named(description["contents"], "")
    reader.check(description)
    return reader, contents


def _shared_parts(old: Stored, reader: Reader) -> Stored:
    scorer = old["scorer"] and _scorer(old["scorer"]["base"] or old["scorer"], reader)
    return {"model": _model(old["model"]), "scorer": scorer, "back_end": None}


def _model(old: Stored) -> Stored:
    nuisance = old["nuisance"]
    return old | {"pitch": {"contexts": nuisance["contexts"], "slopes": nuisance["voice"]}}


def _scorer(old: Stored, reader: Reader) -> Stored:
    """The weights are those that agree with its corrections in known words and in unseen ones."""
    distance, (noise, _, per_noise, _) = old["distance"], old["degradation"]
    usual, span, added, _ = old["novelty"][0]
    per_unseen = (1 + usual + span) * added / span
    constant = -old["weights"][0] - per_unseen * usual - per_noise * noise
    reader.arrays["weights"] = np.array([constant, per_unseen, 0, per_noise])
    reader.arrays["axes"] = reader.array(distance["axes"]) / SATURATION
    standard = distance["standard"] | {"prior": PRIOR_TOKENS}
    sizes = {"axes": "axes", "weight": distance["accent_weight"], "scale": distance["usual"][""]}
    return old | {"distance": distance | sizes | {"standard": standard}, "weights": "weights"}


def _speakers(old: Stored, model: AccentModel, reader: Reader) -> Speakers:
    """Their mean residuals had passed through a filter for each phone, which is undone."""
    stored = old["speakers"]
    columns = [reader.array(stored[name]) for name in ("vectors", "variance", "novelty")]
    reader.arrays["points"] = np.column_stack(columns)
    speakers: Speakers = reader.read(Speakers, stored | {"points": "points"})
    filters, rows = (
        reader.array(old["model"]["nuisance"]["room"]),
        model.phones.rows_of(speakers.units),
    )
    filtered = speakers.coordinates.astype(np.float32)
    points = filtered.copy()
    for phone, inverse in enumerate(np.linalg.inv(filters)):
        points[:, rows == phone] @= inverse
    lengths = speakers.lengths * (norms(points) + TINY) / (norms(filtered) + TINY)
    return replace(
        speakers, coordinates=points.astype(np.float16), lengths=lengths.astype(np.float16)
    )
