"""Which columns of the speaker table the page may hold."""

import json
import re
from dataclasses import replace

import pandas as pd

from accentkaldi.corpus.listing import EXCLUDED
from accentkaldi.files import read_table, write_json, write_table
from accentkaldi.pipeline.stages.report import STAGE
from accentkaldi.report.privacy import redacted, shared_columns
from accentkaldi.store.results import Results

KEPT = {
    "accent": list("abcdefgh"),  # the user asked for it, though no two are alike
    "age": ["19", "23", "31", "38", "44", "52", "67", "70"],
    "town": ["Leeds", "Leeds", "York", "York", "York", "Hull", None, "Stoke-on-Trent"],
    "shift": ["/u/fronting", "/o/fronting"] * 4,
}
LEFT_OUT = {
    "contact": ["ann@example.org", "bob@example.org"] * 4,
    "participant_id": [str(number) for number in range(8)],
    "number": [f"0770090012{number}" for number in range(8)],
    "who": ["Ann Ash", "Bo Berg", "Cy Cole", "Di Dent", "Ed Eng", "Flo Fox", "Gil Gow", "Hu Ho"],
    "history": ["none"] * 7 + ["lives with her mother at 12 Elm Road since May"],
    "tape": ["/home/ann/one.wav", "C:\\tapes\\two.wav"] * 4,
    "corpus": ["pilot"] * 8,
}


def test_only_columns_that_group_or_rank_are_shared(made_up, tmp_path):
    names = list("stuvwxyz")
    run = made_up(tmp_path / "run", names)
    write_table(run.out / "data/speakers.csv", pd.DataFrame({"speaker": names, **KEPT, **LEFT_OUT}))
    results = Results(run.settings)
    assert list(shared_columns(results)) == list(KEPT)
    assert list(shared_columns(results)["shift"]) == KEPT["shift"]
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
