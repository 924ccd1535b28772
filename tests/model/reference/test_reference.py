"""A reference in a notebook: fitted to some of the demo's speakers, saved, and measured against."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi import Parameters, Reference, UserError, open_run
from accentkaldi.files import read_arrays, read_json, write_arrays, write_json


@pytest.fixture(scope="module")
def results(demo_run):
    return open_run(demo_run)


@pytest.fixture(scope="module")
def women(results):
    return results.speech.select([name for name in results.speakers.index if "_f" in name])


@pytest.fixture(scope="module")
def reference(results, women):
    return Reference.fit(results.corpus, women, "accent")


def test_a_run_is_fit_and_then_measure(results):
    fitted = Reference.fit(results.corpus, results.speech, "accent")
    measured = fitted.measure(results.corpus, results.speech)
    assert measured.distances.to_numpy() == pytest.approx(results.distances.to_numpy(), abs=1e-4)
    assert not measured.speakers["placed"].any()


def test_a_saved_reference_measures_as_it_did(results, reference, tmp_path):
    reference.save(tmp_path)
    a, b = (
        r.measure(results.corpus, results.speech) for r in (reference, Reference.load(tmp_path))
    )
    assert a.speakers["placed"].sum() == 16
    for table in ("speakers", "distances", "tokens", "group_probabilities"):
        pd.testing.assert_frame_equal(getattr(a, table), getattr(b, table), rtol=0, atol=1e-6)


def test_nobodys_measure_depends_on_who_else_is_measured(results, reference):
    alone, together = (
        reference.measure(results.corpus, tokens).speakers.loc["english_m1"]
        for tokens in (results.speech.select(["english_m1"]), results.speech)
    )
    for column in ("x", "y", "strength", "group_probability"):
        assert alone[column] == pytest.approx(together[column], abs=1e-4, nan_ok=True)


def test_only_the_training_speakers_labels_are_read(results, women, reference):
    table = results.corpus.speaker_table.copy()
    table.loc[table["sex"] == "male", "accent"] = "scottish"
    other = Reference.fit(replace(results.corpus, speaker_table=table), women, "accent")
    a, b = (r.measure(results.corpus, results.speech).speakers for r in (reference, other))
    pd.testing.assert_frame_equal(a, b)


def test_a_parameter_changes_the_fit(results, women):
    assert (
        Reference.fit(
            results.corpus, women, parameters=Parameters(axes=5)
        ).model.phones.projection.axes.shape[1]
        == 5
    )


def test_tokens_from_another_aligner_and_namesakes_are_refused(results, women, reference):
    with pytest.raises(UserError, match="not made by the reference's aligner"):
        reference.measure(
            results.corpus, replace(women, front_end=replace(women.front_end, rate=1))
        )
    others = [replace(utterance, digest="other") for utterance in results.corpus.utterances]
    with pytest.raises(UserError, match="other recordings under these names: american_f1"):
        reference.measure(replace(results.corpus, utterances=others), women)


def test_a_missing_damaged_or_later_reference_is_named(reference, tmp_path):
    with pytest.raises(UserError, match="not a reference"):
        Reference.load(tmp_path)
    reference.save(tmp_path)
    arrays, description = tmp_path / "arrays.npz", tmp_path / "reference.json"
    arrays.write_bytes(arrays.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        Reference.load(tmp_path)
    write_json(description, read_json(description) | {"format": 99})
    with pytest.raises(UserError, match="Upgrade"):
        Reference.load(tmp_path)


def changed_arrays(change):
    def damage(folder, _):
        arrays = read_arrays(folder / "arrays.npz")
        write_arrays(folder / "arrays.npz", **change(arrays))

    return damage


def changed_contents(change):
    def damage(folder, _):
        description = read_json(folder / "reference.json")
        change(description["contents"])
        write_json(folder / "reference.json", description)

    return damage


VECTORS = ".speakers.vectors"
DAMAGE = {
    "another's arrays": lambda folder, other: shutil.copy(other / "arrays.npz", folder),
    "no arrays": lambda folder, _: (folder / "arrays.npz").unlink(),
    "cut short": lambda folder, _: (folder / "reference.json").write_text('{"format": 3, "con'),
    "a list": lambda folder, _: (folder / "reference.json").write_text("[]"),
    "an array lost": changed_arrays(lambda own: {k: v for k, v in own.items() if k != VECTORS}),
    "another shape": changed_arrays(lambda own: own | {VECTORS: own[VECTORS][1:]}),
    "other values": changed_arrays(lambda own: own | {VECTORS: -own[VECTORS]}),
    "a part lost": changed_contents(lambda own: own.pop("speaker_map")),
    "other names": changed_contents(lambda own: own["speakers"]["names"].reverse()),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_any_damage_is_found_on_loading(demo_run, reference, tmp_path, kind):
    reference.save(tmp_path)
    DAMAGE[kind](tmp_path, demo_run / "reference")
    with pytest.raises(UserError, match="damaged"):
        Reference.load(tmp_path)


def test_an_array_that_nothing_names_is_never_read(reference, tmp_path):
    reference.save(tmp_path)
    arrays = read_arrays(tmp_path / "arrays.npz")
    np.savez(tmp_path / "arrays.npz", **arrays, unused=np.array([print], object))
    assert len(Reference.load(tmp_path).speakers.names) == 16


def test_a_reference_holds_what_the_manual_lists_and_no_other_column(demo_run, results, checkout):
    section = (checkout / "docs/place.md").read_text().split("## What a reference holds")[1]
    first_cells = re.findall(r"^\| (`.*?) \|", section.split("\n## ")[0], re.MULTILINE)
    listed = re.findall(r"`(\w+)`", " ".join(first_cells))
    contents = read_json(demo_run / "reference/reference.json")["contents"]
    assert sorted(listed) == sorted(contents)
    saved = json.dumps(contents)
    assert [column for column in results.speaker_table if f'"{column}"' in saved] == ["accent"]
