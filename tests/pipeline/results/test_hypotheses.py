import shutil

import pytest

from accentkaldi import demo
from accentkaldi.corpus.transcripts.hypotheses import read_hypotheses
from accentkaldi.files import read_json, read_table, write_table
from accentkaldi.pipeline.results.hypotheses import score_hypotheses
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings


def test_a_recogniser_that_fails_on_one_variant_is_found_out(demo_run, tmp_path):
    needed = paths.UTTERANCES, paths.SPEAKER_TABLE, paths.SPEAKERS, paths.TOKENS, paths.CONDITIONS
    for path in needed:
        (tmp_path / path).parent.mkdir(exist_ok=True)
        shutil.copy(demo_run / path, tmp_path / path)
    tokens, utterances = read_table(tmp_path / paths.TOKENS, ("heard",)), read_utterances(tmp_path)
    changed = tokens.query("phone == 'S'").sample(frac=0.3, random_state=0)
    tokens.loc[changed.index, ["heard", "heard_probability"]] = "SH", 1.0
    write_table(tmp_path / paths.TOKENS, tokens)
    failed = set(zip(changed["speaker"], changed["position"], strict=True))
    lines = [
        " ".join([u.name, *("x" if (u.speaker, n) in failed else w for n, w in enumerate(u.words))])
        for u in utterances
    ]
    (file := tmp_path / "heard").write_text("\n".join(lines))
    write_table(tmp_path / paths.HYPOTHESES, read_hypotheses(file, utterances, None, []))

    score_hypotheses(Settings(demo.AUDIO, tmp_path, hypotheses=file, group_by="accent"))
    folder, words = tmp_path / paths.WORD_ERRORS, len(utterances[0].words)
    speakers = read_table(tmp_path / paths.SPEAKERS).set_index("speaker")
    expected = changed.groupby("speaker")["position"].nunique() / words
    assert speakers["wer"][speakers["wer"] > 0].to_dict() == pytest.approx(expected.to_dict())
    assert speakers.drop(columns="wer").reset_index().equals(read_table(demo_run / paths.SPEAKERS))
    assert read_json(folder / "summary.json")["substitutions"] == len(failed)
    groups = read_table(folder / "groups.csv")
    assert groups["speakers"].tolist() == [8] * 4 and groups["errors"].sum() == len(failed)
    worst = read_table(folder / "variants.csv").iloc[0]
    assert (worst["phone"], worst["heard"], worst["errors"]) == ("S", "SH", worst["tokens"])
    assert worst["p_corrected"] < 0.01


def test_speakers_with_no_group_are_scored_by_the_predicted_one(demo_run, tmp_path):
    for path in (paths.UTTERANCES, paths.TOKENS, paths.CONDITIONS):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        shutil.copy(demo_run / path, tmp_path / path)
    speakers, utterances = read_table(demo_run / paths.SPEAKERS), read_utterances(tmp_path)
    write_table(tmp_path / paths.SPEAKER_TABLE, speakers[["speaker"]])
    predicted = ["north"] * 20 + ["south"] * 11 + [None]
    write_table(tmp_path / paths.SPEAKERS, speakers.assign(predicted_group=predicted))
    (file := tmp_path / "heard").write_text("".join(f"{u.name} please\n" for u in utterances))
    write_table(tmp_path / paths.HYPOTHESES, read_hypotheses(file, utterances, None, []))
    score_hypotheses(Settings(demo.AUDIO, tmp_path, hypotheses=file, group_by="accent"))
    groups = read_table(tmp_path / paths.WORD_ERRORS / "groups.csv").set_index("group")
    assert groups["speakers"].to_dict() == {"north": 20, "south": 11, "unknown": 1}
