import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import accentkaldi
from accentkaldi import demo
from accentkaldi.cli.main import main
from accentkaldi.cross_entropy.group_lexicons import tokens_of_groups
from accentkaldi.cross_entropy.group_models import TrainingFrames, read_mixtures, train_model
from accentkaldi.cross_entropy.phone_loop import PhoneLoop
from accentkaldi.files import read_json, read_matrix, read_table, write_table
from accentkaldi.kaldi.lang import Lang
from accentkaldi.pipeline import runner
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.directory import stored_settings
from accentkaldi.store.inputs import read_alignments

PAIR = ["group_a", "group_b"]


@pytest.fixture
def copy(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "run", symlinks=True)


def regroup(out, change=lambda table: table, **options):
    """Redo the groups stage alone, with a changed speaker table; returns its notes."""
    table = read_table(out / "data/speakers.csv", text=None)
    write_table(out / "data/speakers.csv", change(table))
    runner.run_stage(Run(stored_settings(out, **options)), "groups")
    return " ".join(read_json(out / "exp/groups/evaluation.json")["notes"])


def distances(out):
    return read_table(out / "results/accent_distances.csv", tuple(PAIR)).set_index(PAIR)


def test_kaldi_trains_mixtures_as_large_as_the_data_allow_and_decodes_with_them(tmp_path):
    rng = np.random.default_rng(0)
    state = np.repeat(np.arange(6), [1000, 1000, 1000, 130, 30, 30])
    features = (rng.normal(size=(len(state), 4)) + 5 * state[:, None]).astype(np.float32)
    support = np.bincount(state).reshape(2, 3)
    entering = np.arange(len(state)) % 4 == 0
    train_model(
        TrainingFrames(np.array(["Z", "AA"]), features, state, entering, support), tmp_path, 0
    )
    mixtures = read_mixtures(tmp_path)
    assert (mixtures["AA"].weights > 0).sum(1).tolist() == [3, 1, 1]
    assert 15 < mixtures["Z"].weights.shape[1] <= 20
    mean = mixtures["AA"].weights[0] @ mixtures["AA"].means[0]
    np.testing.assert_allclose(mean, features[state == 3].mean(0), rtol=1e-4)
    said = np.tile(5.0 * np.repeat([3, 4, 5, 0, 1, 2, 0, 1, 2], 3), (4, 1)).T
    assert PhoneLoop(tmp_path).decode(said)[0] == ["AA", "Z", "Z"]


def test_the_demos_accents_are_apart_and_contributions_add_up(demo_run):
    table = distances(demo_run)
    assert len(table) == 6 and (table["adjusted"] > 0).all()
    assert (table["p_corrected"] < 0.05).any()
    for name in ("phones", "dimensions"):
        parts = read_table(demo_run / f"results/accents/{name}.csv")
        total = parts.groupby(PAIR)["contribution"].sum()
        np.testing.assert_allclose(total[table.index], table["adjusted"], rtol=1e-3)
    phones = read_table(demo_run / "results/accents/phones.csv")
    assert set(phones.dropna(subset="note")["phone"]) == {"R", "ER"}
    speakers = read_matrix(demo_run / "results/distances/cross_entropy.csv").to_numpy()
    assert (speakers == speakers.T).all() and ((speakers > 0) != np.eye(32)).all()


def test_kaldis_own_programs_read_a_groups_model(demo_run):
    folder = read_table(demo_run / "exp/groups/models.csv")["folder"][0]
    command = ["gmm-info", demo_run / folder / "final.mdl"]
    info = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "feature dimension 39" in info


def test_the_number_of_jobs_changes_nothing(demo_run, copy):
    (copy / "exp/stamps/groups.json").unlink()
    regroup(copy, nj=3)
    for name in ("results/accent_distances.csv", "results/accents/trees.json"):
        assert (copy / name).read_bytes() == (demo_run / name).read_bytes()


def test_odd_names_small_groups_and_empty_cells(copy):
    def change(table):
        names = {"american": "007", "english": "NA", "scottish": "=few", "caribbean": None}
        table["accent"] = table["accent"].map(names)
        table.loc[table.index[table["accent"] == "=few"][3:], "accent"] = None
        return table.drop(columns="sex")

    notes = regroup(copy, change)
    assert distances(copy).index.to_list() == [("007", "NA")]
    groups = read_table(copy / "results/accents/groups.csv").set_index("group")
    assert groups["used"].to_dict() == {"007": 8, "=few": 0, "NA": 8}
    assert "=few is left out" in notes and "unknown sex" in notes


def test_a_group_is_measured_in_the_phones_of_its_own_lexicon(demo_run, tmp_path):
    common = Lang.read(demo_run / "data/lang").lexicon
    without_r = {w: " ".join(f[0]).replace("AA R", "OH") for w, f in common.items()}
    lexicon = tmp_path / "english.txt"
    lexicon.write_text("".join(f"{w} {phones}\n" for w, phones in without_r.items()))
    corpus, out = tmp_path / "corpus", tmp_path / "out"
    corpus.mkdir()
    for file in [*demo.AUDIO.glob("[ae]*_f[123].ogg"), *demo.AUDIO.glob("[ae]*_m[134].ogg")]:
        shutil.copy(file, corpus)
    options = {name: demo.OPTIONS[name] for name in ("text", "speakers", "group_by")}
    lexicons = (f"english={lexicon}",)
    accentkaldi.run(corpus, out, features="mfcc", lexicon=lexicons, **options)

    unshared = read_table(out / "results/accents/unshared_phones.csv")
    assert ["OH", "american"] in unshared.to_numpy().tolist()
    assert distances(out)["adjusted"].item() > 0
    own = tokens_of_groups(out)
    vowels = own[own["phone"] == "OH"]
    assert vowels["speaker"].str.startswith("english").all()
    assert (vowels["end"] - vowels["start"]).median() > 8  # though no model of it was trained
    assert "OH" not in set(read_alignments(out).table["phone"])


def test_sex_can_be_the_grouping(copy):
    regroup(copy, group_by="Gender")
    assert distances(copy).loc[("female", "male"), "ci_low"] > 0


def test_groups_that_are_only_the_sexes_get_no_distance(copy):
    notes = regroup(copy, lambda table: table.assign(accent=table["sex"]))
    assert "(16 female) are unlike every other group's" in notes
    assert not (copy / "results/accent_distances.csv").exists()


def test_mismatch_tables_reach_the_report_and_never_go_stale(copy, capsys):
    def two_accents(table):
        return table.assign(accent=table["accent"].where(table["accent"].isin(kept)))

    kept = ["american", "scottish"]
    settings = stored_settings(copy)
    record = (copy / "run.json").read_bytes()
    regroup(copy, two_accents)
    (copy / "run.json").write_bytes(record)
    assert main(["mismatch", str(copy), "--min-speakers", "5"]) == 1
    assert "5 speakers" in capsys.readouterr().err
    assert main(["mismatch", str(copy)]) == 0

    rates = read_table(copy / "results/accents/mismatch.csv")
    assert len(rates) == 16 and (rates["speakers"] == 4).all()
    figures = read_json(copy / "results/evaluation.json")
    assert figures["accent_identification"]["value"] > 0.8
    matched, mismatched = (figures[f"phone_error_rate_{n}"] for n in ("matched", "other_both"))
    assert matched["value"] < mismatched["value"]
    confusions = pd.read_csv(copy / "results/accents/identification.csv")
    np.testing.assert_allclose(
        confusions.groupby(["test_group", "test_sex"]).percent.sum(), 100, 1e-4
    )

    runner.run_stage(Run(settings), "groups")
    assert (copy / "results/accents/mismatch.csv").exists()
    runner.run_stage(Run(replace(settings, group_by=None)), "groups")
    assert not (copy / "results/accents").exists()
