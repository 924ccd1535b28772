"""The extractor that a run starts from, and the speech model that goes with it."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

from accentkaldi.corpus.text.lexicon import read_lexicon as read_dictionary
from accentkaldi.errors import UserError
from accentkaldi.files import has_record
from accentkaldi.model.extractors.extractor import SHIPPED, Extractor
from accentkaldi.model.storage import records, schema
from accentkaldi.model.tokens.front_end import SpeechModel
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, Checkpoint, find_checkpoint
from accentkaldi.phonetics.inventory import Inventory
from accentkaldi.sounds.sites import is_english
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_lexicon
from accentkaldi.store.migration import open_reference
from accentkaldi.store.prepared import read_band
from accentkaldi.store.settings import Settings

log = logging.getLogger(__name__)

LEAST_KNOWN = 0.6  # the share of the lexicon's phones that must be English ones


def open_extractor(name: str | Path) -> Extractor:
    """One that ships with the package, or that of a run, a reference or an enrolment."""
    folder = SHIPPED[str(name)] if name in SHIPPED else Path(name)
    if not has_record(folder):
        with records.reading(folder) as description:
            if schema.is_extractor(description):
                return schema.load_extractor(folder)
    return open_reference(folder).extractor


def choose_extractor(settings: Settings) -> None:
    """Copy it into the run, which then stands alone. The lang directory must have been made."""
    if settings.uses_model:
        chosen_checkpoint(settings)  # a model that cannot be had should stop the run early
    if settings.extractor == "none":
        return
    shipped = settings.extractor in (None, *SHIPPED)
    extractor = open_extractor(settings.extractor or "builtin")
    obstacle = _other_features(settings, extractor)
    if shipped and not _is_english(settings):
        obstacle = "it knows only English, in ARPAbet or IPA phones"
    if not obstacle:
        log.info("  Starting from the extractor %s", settings.extractor or "builtin")
        schema.save_extractor(extractor, settings.out / paths.EXTRACTOR)
    elif settings.extractor:
        raise UserError(f"--extractor {settings.extractor} cannot be used: {obstacle}.")


def read_extractor(out: Path) -> Extractor | None:
    folder = out / paths.EXTRACTOR
    return schema.load_extractor(folder) if (folder / records.ARRAYS).exists() else None


def chosen_checkpoint(settings: Settings) -> Checkpoint:
    """Fetch the model if need be, or raise UserError."""
    source = settings.neural_model or DEFAULT_MODELS[settings.features]
    return _find(str(source), settings.neural_layer)


def checkpoint_of(settings: Settings, extractor: Extractor | None) -> Checkpoint | None:
    """The run's speech model, in the arithmetic that its extractor was made with."""
    if not settings.uses_model:
        return None
    found = chosen_checkpoint(settings)
    model = extractor.front_end.speech_model if extractor else None
    return replace(found, eight_bits=model.eight_bits) if model else found


def checkpoint_for(model: SpeechModel, given: str | Path | None) -> Checkpoint:
    """A reference's speech model. Only a default one is fetched unless the user names it."""
    is_default = model.on_hub and model.name.partition("@")[0] in DEFAULT_MODELS.values()
    if not given and not is_default:
        kind = "the speech model" if model.on_hub else "the speech model in a folder named"
        raise UserError(
            f"The reference was made with {kind} {model.name}. "
            "If you trust that model, give it as --neural-model."
        )
    found = _find(str(given or model.name), model.layer)
    if found.digest != model.digest:
        raise UserError(
            f"The model {given or model.name} has changed since the reference was made, or is "
            f"another. Give --neural-model the files of {model.name}, or make the reference again."
        )
    return replace(found, eight_bits=model.eight_bits)


_find = cache(find_checkpoint)


def _other_features(settings: Settings, extractor: Extractor) -> str:
    """Why the run's tokens would not be like the extractor's, if they would not."""
    theirs = extractor.front_end
    if model := theirs.speech_model:
        ours = chosen_checkpoint(settings) if settings.uses_model else None
        same = ours and (ours.digest, ours.layer) == (model.digest, model.layer)
        return "" if same else f"it needs --neural-model {model.name} --neural-layer {model.layer}"
    if settings.uses_model or read_band(settings.out)[0] != theirs.rate:
        return f"it needs --features mfcc, and audio that is analysed at {theirs.rate} Hz"
    return ""


def _is_english(settings: Settings) -> bool:
    lexicon = read_lexicon(settings.out) or {}
    phones = [phone for forms in lexicon.values() for form in forms for phone in form]
    english = Inventory.of(phones).english
    return (
        settings.language.partition("-")[0] == "en"
        and sum(phone in english for phone in phones) >= LEAST_KNOWN * len(phones)
        and is_english(lexicon.keys(), read_dictionary(None))
    )
