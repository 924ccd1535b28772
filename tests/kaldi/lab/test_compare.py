import subprocess

import numpy as np
import pytest

from accentkaldi.cli.main import main
from accentkaldi.cross_entropy.compare import compare_systems
from accentkaldi.errors import UserError
from accentkaldi.files import read_table
from accentkaldi.kaldi.lab.monophones import read_monophones


def kaldi(directory, command):
    subprocess.run(command, shell=True, cwd=directory, check=True, capture_output=True)


def flat_system(directory, recipe, mean, shared):
    """Every state is the Gaussian N(mean, 1) in two dimensions."""
    (directory / "frames").write_text(f"x [ {mean - 1} {mean - 1}\n {mean + 1} {mean + 1} ]\n")
    sets = f"--shared-phones={recipe}/sets.int" if shared else ""
    topology = recipe / "data/lang/topo"
    kaldi(directory, f"gmm-init-mono {sets} --train-feats=ark:frames {topology} 2 final.mdl tree")
    (directory / "final.occs").unlink(missing_ok=True)
    return directory


@pytest.mark.parametrize("shared", [True, False])
def test_the_closed_form_whether_or_not_positions_share_states(recipe, copy_system, shared):
    a = flat_system(copy_system("mono", "a"), recipe, 0, True)
    b = flat_system(copy_system("mono", "b"), recipe, 3, shared)
    table = compare_systems(a, b)
    states, dimensions, nats = 3, 2, 3**2 / 2
    np.testing.assert_allclose(table["bits"], states * dimensions * nats / np.log(2), rtol=1e-4)
    assert table["probability"].sum() == pytest.approx(1)
    assert {"AH", "S"} < set(table["phone"]) and table["phone"].str.fullmatch("[A-Z]{1,2}").all()


def test_phones_weigh_as_much_as_they_were_heard(recipe):
    system = read_monophones(recipe / "exp/mono")
    table = compare_systems(recipe / "exp/mono", recipe / "exp/mono").set_index("phone")
    assert (table["bits"] == 0).all()
    assert table["probability"].idxmax() == max(system.frames, key=system.frames.get)
    assert table["probability"].max() > 3 * table["probability"].min()


def test_the_command_prints_and_saves_a_symmetric_distance(copy_system, tmp_path, capsys):
    a, b = copy_system("mono", "a"), copy_system("mono", "b")
    kaldi(b, "gmm-mixup --mix-up=400 --perturb-factor=0.5 final.mdl final.occs final.mdl")
    command = ["compare", str(a), str(b), "--out", str(tmp_path / "phones.csv")]
    assert main(command) == 0
    total = compare_systems(b, a)["contribution"].sum()
    assert total > 0.01 and f"{total:.3f} bits" in capsys.readouterr().out
    assert read_table(tmp_path / "phones.csv")["contribution"].sum() == pytest.approx(total, 1e-4)
    assert main(command) == 1


def test_systems_that_cannot_be_compared_are_refused(recipe, copy_system):
    mono, other = recipe / "exp/mono", copy_system("mono")
    with pytest.raises(UserError, match="Give a monophone system"):
        compare_systems(mono, recipe / "exp/tri")
    (other / "cmvn_opts").write_text("--norm-vars=true\n")
    with pytest.raises(UserError, match="--norm-vars=false, and the second --norm-vars=true"):
        compare_systems(mono, other)
    (other / "cmvn_opts").unlink()
    scaled = f"apply-cmvn --norm-vars=true ark:{recipe}/cmvn.ark ark:{recipe}/mfcc.ark ark:-"
    start = f"gmm-init-mono --train-feats=ark:- {recipe}/data/lang/topo 30 final.mdl tree"
    kaldi(other, f"rm final.occs; {scaled} | add-deltas ark:- ark:- | {start}")
    with pytest.raises(UserError, match="differ in scale"):
        compare_systems(mono, other)
    with pytest.raises(UserError, match="30 and 2 features"):
        compare_systems(mono, flat_system(other, recipe, 0, True))
