"""The stage on the demo: whole, on a few of its speakers, and with new speakers placed."""

import shutil

import numpy as np
import pandas as pd
import pytest

from accentkaldi import demo, open_run
from accentkaldi.cli.commands import place
from accentkaldi.cli.main import main
from accentkaldi.files import read_json, read_matrix, read_table, write_table
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages import speaker_map, vectors
from accentkaldi.store.directory import stored_settings
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.stamps import Stamps

ORIGINAL = "scottish_f2"


def speaker_table(out):
    return read_table(out / "results/speakers.csv").set_index("speaker")


def accent(names):
    return pd.Series(names).str.split("_").str[0].to_numpy()


def redo(demo_run, out, speakers=None, one_passage=True):
    shutil.copytree(demo_run, out, ignore=shutil.ignore_patterns("results", "reference"))
    aligned = read_alignments(out)
    aligned = aligned.select(speakers or aligned.speakers.index)
    tokens, units = aligned.table, aligned.units
    if not one_passage:
        units = units.drop_duplicates("phone").assign(slot=-1)
        tokens = tokens.assign(unit=pd.Index(units["phone"]).get_indexer(tokens["phone"]))
    write_table(out / "exp/ali/tokens.csv", tokens)
    write_table(out / "exp/ali/units.csv", units)
    write_table(out / "exp/ali/speakers.csv", aligned.speakers.reset_index())
    for stage in (vectors, speaker_map):
        stage.STAGE.run(Run(stored_settings(demo_run, out=out)))
    return out


def test_the_demo_is_mapped_by_accent_and_not_by_voice(demo_run):
    table = speaker_table(demo_run)
    assert (accent(table["nearest"]) == accent(table.index)).mean() > 0.9
    assert (table["predicted_group"] == accent(table.index)).mean() > 0.9
    summary = read_json(demo_run / "results/map/map.json")
    explained = {check["column"]: check["explained"] for check in summary["self_check"]}
    assert explained["accent"] > 5 * explained["sex"]


def test_strength_is_the_mean_distance_of_the_tokens_and_1_for_the_reference(demo_run):
    results, reference = open_run(demo_run), list(open_run(demo_run).corpus.reference_speakers)
    strength = results.speakers["strength"]
    expected = results.tokens.groupby("speaker")["distance"].mean()
    assert strength.to_numpy() == pytest.approx(expected[strength.index], abs=1e-3)
    assert strength[reference].mean() == pytest.approx(1, abs=0.01)
    assert strength[reference].max() < strength.drop(reference).median()
    assert results.utterances.set_index("speaker")["strength"].to_dict() == pytest.approx(
        strength.to_dict()
    )


def test_the_same_input_gives_the_same_bytes(demo_run, tmp_path):
    out = redo(demo_run, tmp_path / "again")
    for name in ("speaker_distances.csv", "speakers.csv", "speaker_open/best.csv", "map/map.json"):
        assert (out / "results" / name).read_bytes() == (demo_run / "results" / name).read_bytes()


def test_phone_types_are_enough_to_find_the_accents(demo_run, tmp_path):
    table = speaker_table(redo(demo_run, tmp_path / "types", one_passage=False))
    assert (accent(table["nearest"]) == accent(table.index)).mean() > 0.8
    assert table["words"].isna().all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_speakers_get_every_table_and_a_note_on_what_needs_more(demo_run, tmp_path, count):
    names = ["american_f1", "scottish_m1", "scottish_m3"][:count]
    out = redo(demo_run, tmp_path / "few", names)
    distances = read_matrix(out / "results/speaker_distances.csv").to_numpy()
    assert ((distances > 0) == ~np.eye(count, dtype=bool)).all()
    assert np.isfinite(speaker_table(out)[["x", "y"]]).all(axis=None)
    assert speaker_table(out)["strength"].notna().all() == (
        count == 3
    )  # one is a reference speaker
    notes = " ".join(read_json(out / "exp/speaker_map/evaluation.json")["notes"])
    assert "No group is predicted" in notes and "distance is not predicted" in notes


@pytest.fixture(scope="module")
def placed(demo_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("place")
    shutil.copytree(demo_run / "reference", folder / "base")
    (folder / "new").mkdir()
    recording = next(demo.AUDIO.glob(f"{ORIGINAL}.*"))
    shutil.copy(recording, folder / "new" / f"007{recording.suffix}")
    assert (
        main(["place", *map(str, (folder / "base", folder / "new", "--out", folder / "out"))]) == 0
    )
    return folder / "out"


def test_placed_speakers_are_found_as_the_runs_were_and_keep_their_rows(demo_run, tmp_path):
    (tmp_path / "new/march").mkdir(parents=True)
    for name in ("american_f1", "english_m1"):
        shutil.copy(demo.AUDIO / f"{name}.ogg", tmp_path / "new/march")
    (tmp_path / "t.csv").write_text("speaker,age\namerican_f1,30\nenglish_m1,40\n")
    place.main(demo_run, tmp_path / "new", tmp_path / "out", speakers=tmp_path / "t.csv")
    table = read_table(tmp_path / "out/data/speakers.csv").set_index("speaker")
    assert table["age"].to_dict() == {"american_f1_new": 30, "english_m1_new": 40}
    # A whole run, unlike its reference alone, brings its speakers' tokens and columns.
    results = open_run(tmp_path / "out")
    assert results.tokens["speaker"].nunique() == results.speaker_table["sex"].count() + 2 == 34
    assert results.tokens["utterance"].notna().all()
    assert list(results.embeddings.index) == list(table.index)
    for name in ("embeddings/speakers.scp", "kaldi/spk2strength"):
        assert (results.folder / name).read_text().split()[::2] == ["american_f1", "english_m1"]


def test_a_reference_holds_no_path_and_no_unused_column(demo_run, placed, checkout):
    saved = b"".join(file.read_bytes() for file in (demo_run / "reference").iterdir())
    assert bytes(demo_run.parent) not in saved and bytes(checkout) not in saved
    latitudes = open_run(demo_run).speaker_table["latitude"]
    assert not any(f'"{latitude}"'.encode() in saved for latitude in latitudes)
    assert list(open_run(placed).speaker_table) == ["accent"]
    assert set(open_run(placed).tokens["speaker"]) == {"007"}


def test_placing_moves_nothing(demo_run, placed):
    for name in ("speaker_distances", "distances/mfcc", "distances/predicted_ipa"):
        before, after = (read_matrix(out / f"results/{name}.csv") for out in (demo_run, placed))
        pd.testing.assert_frame_equal(after.iloc[:-1, :-1], before, check_exact=True)
    pd.testing.assert_frame_equal(speaker_table(placed)[:-1], speaker_table(demo_run))


def test_a_placed_copy_is_measured_like_its_original(placed):
    table = speaker_table(placed)
    copy, original = table.loc["007"], table.loc[ORIGINAL]
    assert copy["placed"] and (copy["nearest"], copy["predicted_group"]) == (ORIGINAL, "scottish")
    distances = read_matrix(placed / "results/speaker_distances.csv")
    typical = distances[ORIGINAL].median()
    assert distances.loc["007", ORIGINAL] < 0.1 * typical
    assert copy["cluster"] == original["cluster"]
    for column in ("x", "y", "strength"):
        assert copy[column] == pytest.approx(original[column], abs=0.02 * typical)


def test_another_match_makes_the_differences_between_groups_stale(demo_run):
    def is_current(**options):
        run = Run(stored_settings(demo_run, **options))
        return run.is_current(speaker_map.STAGE, Stamps(demo_run))

    assert is_current() and not is_current(match=("age",))
