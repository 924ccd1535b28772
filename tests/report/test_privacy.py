"""Which columns of the speaker table the page may hold."""

import json
import re
from dataclasses import replace

import pandas as pd

from accentkaldi.corpus.listing import EXCLUDED, Findings
from accentkaldi.files import read_table, write_json, write_table
from accentkaldi.pipeline.stages.report import STAGE
from accentkaldi.pipeline.stages.tables import read_tables
from accentkaldi.report.privacy import redacted, shared_columns
from accentkaldi.store.results import Results
from accentkaldi.store.settings import Settings

TABLE = {
    "accent": list("abababab"),
    "sex": ["female"] * 4 + ["male"] * 4,
    "age": ["19", "23", "31", "38", "44", "52", "67", "70"],
    "home_town": ["Leeds", "Leeds", "York", "York", "York", "Hull", None, "Stoke-on-Trent"],
    "diagnosis": ["aphasia", "dysarthria"] * 4,
    "score": [f"17.{number}31" for number in range(8)],
    "lat": [52 + number for number in range(8)],
    "lon": list(range(8)),
}


def test_no_file_of_the_report_holds_a_column_that_no_option_names(made_up, tmp_path):
    names = list("stuvwxyz")
    run = made_up(tmp_path / "run", names, match=("age",), show=("Home Town",))
    write_table(run.out / "data/speakers.csv", pd.DataFrame({"speaker": names, **TABLE}))
    STAGE.run(run)
    results = Results(run.settings)
    assert list(shared_columns(results)) == ["accent", "sex", "age", "home_town"]
    files = [results.report, *results.folder.glob("exports/*"), *run.out.rglob("*.svg")]
    held = " ".join(file.read_text("utf-8") for file in files)
    assert "Stoke-on-Trent" in held and '"geography":null' in held
    assert not re.search(r'aphasia|dysarthria|"17\.\d31"', held)
    assert not list(results.folder.glob("figures/geography.*"))


def test_a_column_to_show_must_exist(tmp_path):
    settings, findings = Settings(tmp_path, tmp_path, show=("town",)), Findings()
    read_tables(settings, {"ann"}, pd.DataFrame({"age": ["19"]}, ["ann"]), None, findings)
    assert findings.mistakes == ["--show town: the speaker table has no such column. It has age."]


def test_folders_are_taken_out_of_notes_and_phonemes_are_not(tmp_path):
    results = Results(Settings(tmp_path / "corpus", tmp_path / "run"))
    note = "The group /u/fronting of /srv/list.csv and /srv/me/tapes has no /r/."
    assert redacted(note, results) == "The group /u/fronting of list.csv and tapes has no /r/."


def test_those_left_out_are_counted_and_not_named(made_up, tmp_path, undrawn):
    run = made_up(tmp_path / "run", ["ann1", "ann12", "bo"], exclude=("ann_1x", "zoë"))
    skipped = {"file": ["ann_1x.wav", "talk.wav [Zoë]"], "reason": EXCLUDED}
    write_table(run.out / "results/skipped.csv", pd.DataFrame(skipped))
    note = "t.csv names speakers with no recording: Ann 1x, ZOË.wav, zoëlla."
    write_json(run.out / "data/tables.json", {"notes": [note]})
    STAGE.run(run)
    page = Results(run.settings).report.read_text("utf-8")
    assert "--exclude left out 2" in page and "zoëlla" in page
    assert not re.search(r"(?i)ann.1x|zoë\b|talk\.wav", page)


def test_the_page_of_place_holds_only_the_earlier_speakers_groups(made_up, tmp_path, undrawn):
    names = [f"s{n}" for n in range(12)]
    old, new = made_up(tmp_path / "old", names[:11]), made_up(tmp_path / "new", names, placed=1)
    write_json(old.out / "run.json", {"accentkaldi": ""})
    table = read_table(old.out / "data/speakers.csv").assign(diagnosis=["aphasia"] * 10 + ["none"])
    write_table(old.out / "data/speakers.csv", table)
    write_table(new.out / "data/speakers.csv", pd.DataFrame({"speaker": ["s11"]}))
    STAGE.run(replace(new, base=old.out))
    page = Results(new.settings).report.read_text("utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert "aphasia" not in page and "diagnosis" not in page and data["geography"] is None
    assert [own["cells"] for own in data["speakers"][:11]] == [[g] for g in table["accent"]]
    assert ["strength" in own for own in data["speakers"]] == [False] * 11 + [True]
    assert all(set(own["numbers"][:11]) == {None} for own in data["columns"] if "numbers" in own)
