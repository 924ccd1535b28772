"""A reference in a notebook: fitted to some of the demo's speakers, saved, and measured against."""

from dataclasses import replace

import pandas as pd
import pytest

from accentkaldi import Parameters, Reference, UserError, open_run
from accentkaldi.files import read_json, write_json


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


def test_a_saved_reference_measures_exactly_as_it_did(results, reference, tmp_path):
    reference.save(tmp_path)
    a, b = (
        r.measure(results.corpus, results.speech) for r in (reference, Reference.load(tmp_path))
    )
    assert a.speakers["placed"].sum() == 16
    for table in ("speakers", "distances", "tokens", "group_probabilities"):
        pd.testing.assert_frame_equal(getattr(a, table), getattr(b, table), check_exact=True)


def test_nobodys_measure_depends_on_who_else_is_measured(results, reference):
    alone, together = (
        reference.measure(results.corpus, tokens).speakers.loc["english_m1"]
        for tokens in (results.speech.select(["english_m1"]), results.speech)
    )
    for column in ("x", "y", "strength", "group_probability"):
        assert alone[column] == pytest.approx(together[column], abs=1e-4, nan_ok=True)


def test_only_the_landmarks_labels_are_read(results, women, reference):
    table = results.corpus.speaker_table.copy()
    table.loc[table["sex"] == "male", "accent"] = "scottish"
    other = Reference.fit(replace(results.corpus, speaker_table=table), women, "accent")
    a, b = (r.measure(results.corpus, results.speech).speakers for r in (reference, other))
    pd.testing.assert_frame_equal(a, b)


def test_a_parameter_changes_the_fit(results, women):
    assert (
        Reference.fit(results.corpus, women, parameters=Parameters(axes=5)).space.axes.shape[1] == 5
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
