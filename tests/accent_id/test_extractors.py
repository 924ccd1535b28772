"""The extractors that ship with the package."""

import re

import numpy as np
import pandas as pd
import pytest
import soundfile

import accentkaldi
from accentkaldi import Identifier, demo
from accentkaldi.files import read_arrays
from accentkaldi.model.extractors.extractor import SHIPPED
from accentkaldi.model.storage import schema

NATIVE = {"american", "british", "scottish", "irish", "australian"}
OPEN = {*NATIVE, "south_asian", "east_asian", "other"}
NAMES = {"open": OPEN, "builtin": OPEN | {"arabic", "romance", "slavic", "germanic"}}


@pytest.mark.parametrize("name", SHIPPED)
def test_it_is_small_holds_nobody_and_carries_its_credit(name):
    folder, extractor = SHIPPED[name], schema.load_extractor(SHIPPED[name])
    assert sum(file.stat().st_size for file in folder.iterdir()) < 10_000_000
    speaker = r"(english|arabic|mandarin|spanish)\d|\bp\d{3}\b|cell-"
    assert not re.search(speaker, (folder / "reference.json").read_text("utf-8"))
    for label, array in read_arrays(folder / "arrays.npz").items():
        assert extractor.model.factors.speakers not in array.shape, label
    assert set(extractor.back_end.names) == NAMES[name]
    assert extractor.credit == (folder / "NOTICE").read_text("utf-8").strip()
    assert ("NC" in extractor.credit) == ("Accent Archive" in extractor.credit) == (name != "open")


@pytest.mark.parametrize("name", SHIPPED)
def test_it_has_norms_of_ten_speakers_or_more(name):
    """recipes/norms/fit.py adds them, whenever an extractor has been fitted."""
    norms = schema.load_extractor(SHIPPED[name]).norms
    assert [own.accent for own in norms] == ["american", "british"]
    assert all(own.spreads["speakers"].min() >= 10 for own in norms)


@pytest.mark.parametrize("name", SHIPPED)
def test_it_tells_a_synthetic_american_from_a_synthetic_briton(identifier, voice, name):
    ours = Identifier(name, all_english=True, one_speaker=True)
    american, briton = (ours.identify(*voice(who, 8)) for who in ("american_m1", "english_m1"))
    # Neither sounds like a person, so the probabilities are flat: builtin's first ratio is 1.8.
    assert american.probabilities["american"] > 1.5 * briton.probabilities["american"]
    assert briton.probabilities["british"] > 2 * american.probabilities["british"]


@pytest.mark.parametrize("name", SHIPPED)
def test_it_names_real_speakers(identifier, shared, name):
    """No extractor has heard the learners. The back ends have heard the others."""
    ours, data = Identifier(name, all_english=True, one_speaker=True), shared / "data"
    vctk = pd.read_csv(data / "accents/vctk.csv").replace({"english": "british"})
    natives = (
        vctk[vctk["accent"].isin(["american", "british", "scottish"])].groupby("accent").head(2)
    )
    folders = {data / "accents/vctk" / speaker: accent for speaker, accent in natives.to_numpy()}
    folders |= dict.fromkeys(sorted((data / "speechocean762/WAVE").iterdir())[-3:], "east_asian")
    right = []
    for folder, accent in folders.items():
        samples = np.concatenate([soundfile.read(file)[0] for file in sorted(folder.iterdir())[:4]])
        found = ours.identify(samples[: 12 * 16000], 16000)
        right.append(found.accent == accent)
        assert accent in NATIVE or found.strength > 1.05
        # The two percentiles may tie only at 100.
        assert accent in NATIVE or found.native_percentile > min(
            max(found.learner_percentile, 50), 99
        )
    assert sum(right) >= 8, dict(zip(folders, right, strict=True))


def test_an_extractor_of_few_speakers_gives_no_accent_and_no_strength(identifier, tmp_path, capsys):
    recording, small = demo.AUDIO / "american_f1.ogg", tmp_path / "small"
    (small / "audio").mkdir(parents=True)
    for name in ("american_f1", "american_m1", "scottish_f1"):
        (small / f"audio/{name}.ogg").symlink_to(demo.AUDIO / f"{name}.ogg")
    (small / "standard.txt").write_text("american_f1\namerican_m1\n")
    options = {"text": demo.FOLDER / "passage.txt", "reference_speakers": small / "standard.txt"}
    options |= {"extractor": "none", "neural_model": "openai/whisper-tiny"}
    assert (
        accentkaldi.run(small / "audio", small / "run", **options)
        .speakers["strength"]
        .notna()
        .all()
    )
    options = {"extractor": small / "run", "neural_model": "openai/whisper-tiny"}
    ours = Identifier(**options, all_english=True, one_speaker=True)
    found = ours.identify(recording)
    assert found.accent is None and np.isnan(found.strength) and found.seconds > 5
    assert "has learnt from 3 speakers, and needs 100" in ours.extractor.lacks
