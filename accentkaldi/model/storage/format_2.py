"""A reference of format 2, which holds no token: it is refitted to tokens that stand in for them.

It stored each speaker's mean point for each unit, on its own axes. Those axes are kept, and tokens
are made whose residuals on them have the stored means and lengths.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from accentkaldi.analysis.profiles import directions
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.files import read_json
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.axes import Projection
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.reference.components import Components
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.storage.records import ARRAYS, DESCRIPTION, Reader
from accentkaldi.model.tokens.front_end import FrontEnd, SpeechModel
from accentkaldi.model.tokens.table import Tokens, group_means, is_passage
from accentkaldi.phonetics.sound_changes import Change
from accentkaldi.sounds.calibration import Calibration
from accentkaldi.sounds.description import Sounds
from accentkaldi.sounds.listed_forms import ListedForms
from accentkaldi.sounds.signed_differences import Norms
from accentkaldi.sounds.variants import Variants

PAIRS_OF_TOKENS = 4  # for each phone of a speaker, where texts differ

Stored = dict[str, Any]
Fitted = TypeVar("Fitted", bound=Components)


def refit(fit: Callable[..., Fitted], folder: Path) -> Fitted:
    """`fit` is `Reference.fit`."""
    old = _with_arrays(
        read_json(folder / DESCRIPTION)["contents"], "reference", Reader(folder / ARRAYS)
    )
    front_end, speakers = _front_end(old["front_end"]), old["landmarks"]
    names, units = pd.Index(speakers["names"]), pd.DataFrame(**speakers["units"])
    parameters = Parameters(**{k: old["metric"]["parameters"][k] for k in ("clusters", "seed")})
    phones = _phone_model(old["space"], units["phone"].to_list(), front_end)
    tokens = _tokens(old["space"], speakers, units, front_end)
    if is_passage(units):
        phones = PhoneModel.on_axes(phones.projection, tokens, parameters, centred=True)
    table = pd.DataFrame(**old["speaker_table"])
    words = ("word",) * (tokens.table["position"].max() + 1)
    corpus = Corpus(
        [Utterance(n, n, n, n, n, 0, 1, words, n, 1) for n in names],
        front_end.rate,
        speaker_table=table,
        reference_speakers=tuple(old["reference_speakers"]),
        transcripts=_transcripts(old["metric"]["transcriber"], units),
    )
    model = AccentModel.on_phones(phones, tokens, parameters)
    found = fit(corpus, tokens, next(iter(table), None), parameters, model)
    kept = pd.DataFrame(**old["strengths"])[["seconds", "flags"]]
    return replace(
        found,
        front_end=front_end,
        sounds=old.get("sounds") and _sounds(old["sounds"], front_end),
        strengths=found.strengths.assign(**kept),
        fewest_words=old["fewest_words"],
        audio_digests=old["audio_digests"],
    )


def _with_arrays(value: Any, name: str, arrays: Reader) -> Any:
    """An array's place in the JSON held its own path."""
    if isinstance(value, dict):
        return {key: _with_arrays(item, f"{name}.{key}", arrays) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_arrays(item, f"{name}.{n}", arrays) for n, item in enumerate(value)]
    return arrays.array(name) if value == name else value


def _front_end(old: Stored) -> FrontEnd:
    aligner = {name: file.tobytes() for name, file in old["aligner"].items()}
    model, text = old["speech_model"], old["text"]
    parts: Stored = {"speech_model": model and SpeechModel(**model), "text": text and tuple(text)}
    parts["aligner"] = aligner
    return FrontEnd(**old | parts)


def _phone_model(space: Stored, unit_phones: list[str], front_end: FrontEnd) -> PhoneModel:
    phone, phones = pd.factorize(pd.Index(unit_phones, object))
    means, durations = (
        group_means(space[name][: len(phone)], phone, len(phones))
        for name in ("means", "log_durations")
    )
    cepstra = dict(zip(phones, means, strict=True)) if front_end.features == "mfcc" else {}
    projection = Projection(space["axes"], 0 * means[0], cepstra)
    effects = np.vstack([np.c_[means @ space["axes"], durations], space["context_effects"]])
    contexts = phones.append(pd.Index(space["contexts"], object))
    effects, ones = np.pad(effects, ((0, 0), (0, 1))).astype(np.float32), np.ones(len(contexts))
    return PhoneModel(projection, phones, contexts, effects, ones, True, {})


def _tokens(space: Stored, speakers: Stored, units: pd.DataFrame, front_end: FrontEnd) -> Tokens:
    speaker, unit = np.nonzero(speakers["spoken"])
    points, axes = speakers["coordinates"].astype(np.float32), space["axes"]
    if space.get("room") is not None:
        points = np.linalg.solve(space["room"].swapaxes(1, 2), points.transpose(1, 2, 0))
        points = points.transpose(2, 0, 1)
    points, slots = points[speaker, unit], units["slot"].to_numpy()[unit]
    if not is_passage(units):  # a point is a mean, so pairs of tokens lie on either side of it
        scatter = speakers["scatter"][speaker, unit].astype(np.float32)
        radius = np.linalg.norm(points, axis=1) * np.sqrt(scatter**2 - 1)
        others = np.random.default_rng(0).integers(len(points), size=(PAIRS_OF_TOKENS, len(points)))
        away = directions(points)[others] * radius[:, None]
        points = (points + np.vstack([away, -away])).swapaxes(0, 1).reshape(-1, points.shape[1])
        speaker, unit = (column.repeat(2 * PAIRS_OF_TOKENS) for column in (speaker, unit))
        slots = pd.Series(speaker).groupby(speaker).cumcount().to_numpy()
    longer, inverse = points[:, -1:], np.linalg.pinv(axes)
    if front_end.features == "mfcc":
        vectors = space["means"][unit] + points[:, :-1] / np.exp(longer / 4) @ inverse
    else:  # what lies off the axes only brings the vector to length 1
        vectors = (space["means"][unit] @ axes + points[:, :-1]) @ inverse
        rest = np.sqrt((1 - np.square(vectors).sum(1)).clip(0))
        vectors += np.outer(rest, null_space(axes.T)[:, :1].sum(1))
    names = pd.Index(speakers["names"])
    table = units.iloc[unit].reset_index(drop=True)
    table = table.assign(
        word=table["word"] if is_passage(units) else "",
        **{"utterance": names[speaker], "speaker": names[speaker], "position": slots, "unit": unit},
        **{"start": 0, "end": np.exp(space["log_durations"][unit] + longer[:, 0])},
    )
    return Tokens(table, units, pd.DataFrame({"pitch": 1, "snr_db": 0}, names), vectors, front_end)


def _transcripts(old: Stored | None, units: pd.DataFrame) -> WordDistances | None:
    """They were kept for each item, and are wanted for each slot."""
    if not old:
        return None
    words, slots = old["words"], units["slot"].unique().clip(0)
    item = pd.Index(slots).get_indexer(pd.RangeIndex(slots.max() + 1))
    forms = np.where(item >= 0, words["forms"][:, item], -1)
    return WordDistances(words["speakers"], forms, [words["tables"][n] for n in item])


def _sounds(old: Stored, front_end: FrontEnd) -> Sounds:
    variants, forms = old["variants"], old["listed_forms"]
    if variants:
        changes = [
            Change(**change | {"only": tuple(change["only"])}) for change in variants["changes"]
        ]
        lessons, names = variants["lessons"], [change.name for change in changes]
        variants = Variants(
            _phone_model(variants["types"]["space"], variants["types"]["phones"], front_end),
            changes, variants["weights"], variants["odds"],
            [Calibration(changes=names, **lessons)] if lessons else [],
            variants["thresholds"],
        )  # fmt: skip
    if forms:
        listed = {word: list(map(tuple, said)) for word, said in forms["forms"].items()}
        forms = ListedForms(forms["phones"], listed)
    effects, measures = (pd.DataFrame(**old[name]) for name in ("vowel_effects", "measures"))
    norms = old["norms"] and Norms(inflation=old["norms"].pop("widening"), **old["norms"])
    return Sounds(old["word_classes"], variants, forms, effects, measures, norms)
