"""`enroll`, on a few seconds of the demo's synthetic voices."""

import pandas as pd
import pytest
import soundfile

from accentkaldi import Identifier, UserError
from accentkaldi.cli.main import main
from accentkaldi.model.storage import schema

VOICES = [f"{accent}_{name}" for accent in ("american", "scottish") for name in ("f1", "f2", "m1")]


@pytest.fixture(scope="module")
def command(identifier, voice, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for name in [*VOICES, "english_f1"]:
        (accent := folder / name.partition("_")[0].replace("scottish", "our town")).mkdir(
            exist_ok=True
        )
        soundfile.write(accent / f"{name}.wav", *voice(name, 5))
    return ["enroll", str(folder), "--layout", "{accent}/{speaker}", "--nj", "1"]


def test_it_teaches_the_labs_accents_and_keeps_the_credit(command, voice, tmp_path, capsys, caplog):
    assert main([*command, "--group-by", "Accent", "--out", str(tmp_path)]) == 0
    assert "english has 1" in caplog.text and "our town: " in capsys.readouterr().out
    named = pd.read_csv(tmp_path / "enrolled.csv", index_col="speaker")["named"]
    assert sorted(named.dropna().index) == VOICES and pd.isna(named["english_f1"])
    for other in ("identify", "run"):
        assert main([other, command[1], "--out", str(tmp_path)]) == 1
        assert "holds the results of `enroll`" in capsys.readouterr().err
    assert "Speech Accent Archive" in (tmp_path / "NOTICE").read_text()
    assert "scottish_f1" not in (tmp_path / "reference.json").read_text()

    ours = Identifier(tmp_path, threads=1, all_english=True)
    american, scottish = (ours.identify(*voice(name, 5)) for name in ("american_m3", "scottish_m3"))
    assert list(american.probabilities) == ["american", "our town", "other"]
    assert american.probabilities["american"] > american.probabilities["our town"]
    assert scottish.probabilities["our town"] > scottish.probabilities["american"]
    theirs = Identifier(all_english=True).identify(*voice("american_m3", 5))  # of the same factors
    with pytest.raises(UserError, match="own extractor"):
        ours.similarity(american, theirs)
    assert main(["place", str(tmp_path), command[1], "--out", str(tmp_path.parent / "new")]) == 1
    assert "holds no speakers" in capsys.readouterr().err


def test_many_speakers_refit_the_back_end(command, identifier, tmp_path, monkeypatch):
    for module in ("cli.commands.enroll", "model.back_end"):
        monkeypatch.setattr(f"accentkaldi.{module}.SPEAKERS_TO_REFIT", len(VOICES))
    assert main([*command, "--group-by", "accent", "--out", str(tmp_path)]) == 0
    before, after = identifier.extractor.back_end, schema.load_extractor(tmp_path).back_end
    assert after.plda.between != pytest.approx(before.plda.between)
    assert list(after.names) == ["american", "our town"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--group-by", "dialect"], "has no dialect. It has accent"),
        (["--group-by", "take", "--layout", "{accent}/{speaker}_{take}"], "needs an accent with 3"),
    ],
)
def test_too_little_is_refused_before_any_work(command, tmp_path, capsys, options, message):
    assert main([*command, *options, "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("label", "message"), [("other", "besides other"), ("unknown", "Rename that dialect")]
)
def test_a_label_that_means_something_else_is_refused(command, tmp_path, capsys, label, message):
    pd.DataFrame({"speaker": VOICES, "dialect": label}).to_csv(
        table := tmp_path / "s.csv", index=False
    )
    options = ["--speakers", str(table), "--group-by", "dialect", "--out", str(tmp_path / "out")]
    assert main([*command, *options]) == 1 and message in capsys.readouterr().err
