"""The files of vowels and variants, on the demo's synthetic accents."""

from praatio import textgrid

from accentkaldi import demo, open_run
from accentkaldi.cli.main import main


def test_the_demos_accents_differ_as_they_were_made_to(demo_run):
    table = open_run(demo_run).group_differences
    found = table.set_index(["group_a", "group_b", "measure", "sound"])["direction"].dropna()
    assert found["american", "english", "variant", "r dropped"] == "rarer"
    assert found["american", "english", "f2", "BATH"] == "fronter"
    assert found["american", "caribbean", "variant", "θ as t"] == "rarer"


def test_tokens_and_textgrids_agree_on_what_was_heard(demo_run):
    own = open_run(demo_run).tokens.query("speaker == 'english_m1'")
    assert own.query("word == 'father'")["stress"].dropna().to_list() == [1, 0]
    assert own["f1"].count() > 0.7 * own["stress"].count()
    grid = textgrid.openTextgrid(str(demo_run / "results/textgrids/english_m1.TextGrid"), False)
    heard = [entry.label for entry in grid.getTier("heard phones").entries]
    assert "∅" in heard and heard == own["heard"].fillna("∅").to_list()


def test_one_recording_gets_its_vowels_and_is_told_how_to_get_more(tmp_path, caplog):
    recording, text = demo.AUDIO / "american_m1.ogg", demo.OPTIONS["text"]
    options = [recording, "--text", text, "--features", "mfcc", "--out", tmp_path, "--nj", 1]
    assert main(["run", *map(str, options)]) == 0
    assert "Make one with" in caplog.text
    vowels = open_run(tmp_path).vowels.set_index("vowel")
    assert vowels["f2"]["FLEECE"] > 1.5 * vowels["f2"]["THOUGHT"]
