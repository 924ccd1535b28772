"""The folder of an extractor or of an accent model, in any format."""

from pathlib import Path
from typing import Any

from accentkaldi.model.accent_model import AccentModel
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.storage import format_3, records


def is_extractor(description: dict[str, Any]) -> bool:
    return "variants" in description["contents"]


def load_extractor(folder: Path) -> Extractor:
    with records.reading(folder) as description:
        if description["format"] == 3:
            return format_3.extractor(folder, description)
    return records.load(Extractor, folder)


def load_model(folder: Path) -> AccentModel:
    with records.reading(folder) as description:
        if description["format"] == 3:
            return format_3.model(folder, description)
    return records.load(AccentModel, folder)


def save_extractor(extractor: Extractor, folder: Path) -> None:
    records.save(extractor, folder, extractor.credit)
