"""Which columns of the speaker table the page may hold."""

import pandas as pd

from accentkaldi.files import write_table
from accentkaldi.report.privacy import shared_columns, without_paths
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
    assert without_paths(note, results) == "The group /u/fronting of list.csv and tapes has no /r/."
