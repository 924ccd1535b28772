"""Format 4: the name and shape of everything that a reference or an extractor stores.

A keyword here is a stored name. To rename an attribute, keep the keyword and give it
(new name, schema). Axes with one name have one length throughout a folder.
"""

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.analysis.group_prediction import GroupClassifier
from accentkaldi.analysis.kernel_ridge import KernelRidge
from accentkaldi.metrics.transcript_distance import WordDistances
from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.axes import Projection
from accentkaldi.model.back_end import BackEnd
from accentkaldi.model.distance import Emphasis, Metric
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.factors import FactorModel
from accentkaldi.model.groups import Groups
from accentkaldi.model.nuisance import Nuisance
from accentkaldi.model.odds import Odds
from accentkaldi.model.parameters import Parameters
from accentkaldi.model.plda import Plda
from accentkaldi.model.reference.components import Components
from accentkaldi.model.reference.speaker_map import SpeakerMap
from accentkaldi.model.residuals import NewWords, PhoneModel
from accentkaldi.model.speakers import Speakers
from accentkaldi.model.standard import AccentDirection, Standard, TokenDistance
from accentkaldi.model.storage import records
from accentkaldi.model.storage.records import Array, Each, File, Plain, Record
from accentkaldi.model.strength import Distortion, StrengthScorer
from accentkaldi.model.tokens.front_end import FrontEnd, SpeechModel
from accentkaldi.model.tokens.phone_classifier import PhoneClassifier
from accentkaldi.model.transcript_model import TranscriptModel
from accentkaldi.phonetics.sound_changes import Change
from accentkaldi.sounds.calibration import Calibration
from accentkaldi.sounds.description import Sounds
from accentkaldi.sounds.listed_forms import ListedForms
from accentkaldi.sounds.signed_differences import Norms
from accentkaldi.sounds.variants import Variants

TEXT, NUMBER, COUNT, SWITCH = map(Plain, (str, float, int, bool))
TUPLE, LIST, DICT, TABLE = map(Plain, (tuple, list, dict, pd.DataFrame))
Names, Table = partial(Plain, pd.Index), partial(Plain, pd.DataFrame)

FRONT_END = Record(
    FrontEnd,
    rate=COUNT,
    language=TEXT,
    features=TEXT,
    speech_model=Record(
        SpeechModel, name=TEXT, on_hub=SWITCH, digest=TEXT, layer=COUNT, eight_bits=SWITCH
    ),
    aligner=Each(File()),
    text=TUPLE,
    text_for_all=SWITCH,
    classifier=Record(
        PhoneClassifier,
        phones=Names("classes"),
        weights=Array("width classes"),
        biases=Array("classes"),
        aligns=SWITCH,
    ),
)


def _phone_model(prefix: str) -> Record:
    """Several parts keep one of their own, whose axes have names of their own."""
    return Record(
        PhoneModel,
        projection=Record(
            Projection,
            axes=Array(f"width {prefix}axes"),
            degradation=Array("width"),
            cepstra=Each(Array("width")),
        ),
        phones=Names(f"{prefix}phones"),
        contexts=Names(f"{prefix}contexts"),
        effects=Array(f"{prefix}contexts _"),
        trust=Array(f"{prefix}contexts"),
        new_words=Record(
            NewWords,
            centre=Array("_"),
            contexts=COUNT,
            usual=NUMBER,
            shrinkage=NUMBER,
            inflation=NUMBER,
        ),
        centred=SWITCH,
        spelling=DICT,
    )


def _factor_model(prefix: str) -> Record:
    return Record(
        FactorModel,
        loadings=Array(f"{prefix}phones {prefix}axes _"),
        sizes=Array(f"{prefix}factors"),
        weights=Array(f"{prefix}phones"),
        noise=NUMBER,
        correlation=NUMBER,
        speakers=COUNT,
    )


MODEL = Record(
    AccentModel,
    phones=_phone_model(""),
    factors=_factor_model(""),
    nuisance=Record(
        Nuisance, room=Array("_ _ _"), contexts=Names("voices"), voice=Array("voices _")
    ),
    variance=NUMBER,
    sensitivities=DICT,
)


def _scorer(prefix: str, base: Record | Plain) -> Record:
    distortion = Plain(lambda values: Distortion(*values))
    return Record(
        StrengthScorer,
        distance=Record(
            TokenDistance,
            phones=_phone_model(prefix),
            standard=Record(
                Standard, contexts=Names(f"{prefix}standards"), sums=Array(f"{prefix}standards _")
            ),
            axes=Array(f"{prefix}dimensions {prefix}dimensions"),
            accent_weight=NUMBER,
            usual=DICT,
        ),
        degradation=distortion,
        novelty=Each(distortion),
        direction=Record(
            AccentDirection,
            weights=Array(f"{prefix}phones {prefix}dimensions"),
            slopes=Array(f"{prefix}phones"),
            offset=NUMBER,
            strong=NUMBER,
        ),
        mispronunciation=NUMBER,
        errors=DICT,
        base=base,
        weights=TUPLE,
    )


SCORER = _scorer("scorer_", _scorer("base_", TEXT))  # a base has no base
VARIANTS = Record(
    Variants,
    phones=_phone_model("variant_"),
    changes=Each(Record(Change, name=TEXT, heard=DICT, kind=TEXT, where=TEXT, only=TUPLE)),
    weights=Array("changes _ _"),
    odds=Array("changes"),
    calibrations=Each(
        Record(Calibration, folds=DICT, leanings=LIST, places=DICT, weights=Each(Array("_ _")))
    ),
    thresholds=DICT,
)
PARAMETERS = Record(Parameters, **{f.name: Plain(lambda n: n) for f in fields(Parameters)})


def _back_end(accents: str) -> Record:
    return Record(
        BackEnd,
        phones=_phone_model("back_end_"),
        factors=_factor_model("back_end_"),
        plda=Record(
            Plda,
            centre=Array("back_end_factors"),
            scales=Array("back_end_factors"),
            mean=Array("back_end_factors"),
            transform=Array("back_end_factors back_end_factors"),
            between=Array("back_end_factors"),
            freedom=NUMBER,
        ),
        names=Names(accents),
        means=Array(f"{accents} back_end_factors"),
        errors=Array(accents),
        calibration=Record(Odds, sharpness=NUMBER, limit=NUMBER, slope=NUMBER, clarity=NUMBER),
        novelty=NUMBER,
        parameters=PARAMETERS,
    )


EXTRACTOR = Record(
    Extractor,
    front_end=FRONT_END,
    model=MODEL,
    scorer=SCORER,
    variants=VARIANTS,
    back_end=_back_end("accents"),
    credit=TEXT,
)

METRIC = Record(
    Metric,
    parameters=PARAMETERS,
    emphasis=Record(
        Emphasis,
        share=NUMBER,
        exponent=NUMBER,
        typical=Array("factors"),
        scale=NUMBER,
        by_length=Array("_"),
        powers=Array("_"),
    ),
    transcript_model=Record(
        TranscriptModel,
        transcribed=Array("transcribed"),
        words=Record(
            WordDistances,
            speakers=Plain(list, "transcribed"),
            forms=Array("transcribed _"),
            tables=Each(Array("_ _")),
        ),
        ridges=Each(Record(KernelRidge, inverse=Array("ridge ridge"))),
        weights=Each(Array("speakers _")),
        out_of_fold=Array("transcribed transcribed"),
        improves_map=SWITCH,
    ),
)
SOUNDS = Record(
    Sounds,
    word_classes=DICT,
    variants=VARIANTS,
    listed_forms=Record(ListedForms, phones=LIST, forms=Each(Each(TUPLE))),
    vowel_effects=TABLE,
    measures=Table("measures"),
    norms=Record(
        Norms,
        mean=Array("measures"),
        variance=Array("measures"),
        speakers=Array("measures"),
        token_variance=Array("measures"),
        noise_share=Array("measures"),
        inflation=NUMBER,
    ),
)
BY_ITEMS = Record(GroupClassifier, coefficients=Array("members groups"), offsets=Array("groups"))
SPEAKER_MAP = Record(
    SpeakerMap,
    positions=Array("speakers _"),
    clusters=Array("speakers"),
    linkage=Array("branches _"),
    support=Array("branches"),
    descriptions=LIST,
)
SPEAKERS = Record(
    Speakers,
    names=Names("speakers"),
    units=Table("units"),
    points=Array("speakers _"),
    vectors=Array("speakers factors"),
    variance=Array("speakers"),
    tempo=Array("speakers"),
    coordinates=Array("speakers units dimensions"),
    lengths=Array("speakers units"),
    spoken=Array("speakers units"),
)
REFERENCE = Record(
    Components,
    front_end=FRONT_END,
    model=MODEL,
    scorer=SCORER,
    metric=METRIC,
    speaker_map=SPEAKER_MAP,
    back_end=_back_end("accents"),
    groups=Record(
        Groups,
        back_end=_back_end("groups"),
        by_items=BY_ITEMS,
        weight=NUMBER,
        members=Array("members"),
        out_of_fold=Array("members groups"),
        distinct=SWITCH,
    ),
    sounds=SOUNDS,
    credit=TEXT,
    speakers=SPEAKERS,
    distances=Each(Array("speakers speakers")),
    strengths=Table("speakers"),
    standard=Names(),
    fewest_words=NUMBER,
    audio_digests=DICT,
    reference_speakers=TUPLE,
    speaker_table=Table("speakers"),
    evaluation=Record(Evaluation, scores=DICT, notes=LIST),
)


EXTRACTOR_3 = EXTRACTOR.changed(
    lambda accents, **parts: Extractor(back_end=None, **parts), accents=records.UNUSED
)


def is_extractor(description: dict[str, Any]) -> bool:
    return "variants" in description["contents"]


def load_extractor(folder: Path) -> Extractor:
    """One of format 3, which lies in a run, has a classifier where a back end now is."""
    with records.reading(folder) as description:
        is_old = description["format"] == 3
    extractor: Extractor = records.load(EXTRACTOR_3 if is_old else EXTRACTOR, folder)
    return extractor


def save_extractor(extractor: Extractor, folder: Path) -> None:
    records.save(extractor, EXTRACTOR, folder, extractor.credit)
