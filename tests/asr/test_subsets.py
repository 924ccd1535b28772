import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi.asr.subsets import balanced_order, held_out
from accentkaldi.cli.commands.select import Candidates
from accentkaldi.cli.main import main
from accentkaldi.corpus.utterances import utterance_keys
from accentkaldi.files import read_table, write_table
from accentkaldi.store import paths
from accentkaldi.store.embeddings import write_embeddings
from accentkaldi.store.prepared import read_utterances, write_utterances


@pytest.fixture
def table():
    rows = [
        (accent, "fm"[speaker % 2], f"{accent}{speaker}", 1.0)
        for accent, speakers in (("common", 20), ("rare", 2))
        for speaker in range(speakers)
        for _ in range(30)
    ]
    return pd.DataFrame(rows, columns=["accent", "sex", "speaker", "duration"])


def test_a_balanced_subset_gives_equal_time_at_each_level(table):
    chosen = table.loc[balanced_order(table, ["accent", "speaker"], seed=0)[:80]]
    assert chosen["accent"].value_counts().to_list() == [40, 40]
    assert sorted(set(chosen["speaker"].value_counts())) == [2, 20]


@pytest.mark.parametrize(("seconds", "common"), [(40, 6), (30 + 230, 8), (1000, 10)])
def test_a_test_set_takes_few_speakers_from_training(table, seconds, common):
    speakers = held_out(table, seconds, seed=0).drop_duplicates("speaker")
    assert speakers["accent"].value_counts().to_dict() == {"common": common, "rare": 1}
    assert (speakers.query("accent == 'common'")["sex"] == "f").mean() == 0.5


def test_the_rest_holds_no_copy_of_a_chosen_speaker():
    utt2spk = pd.Series({"ann-1": "ann", "ann-2": "ann", "sp0.9-ann-1": "sp0.9-ann", "b-1": "b"})
    found = Candidates(pd.DataFrame(), pd.DataFrame(), pd.DataFrame(), utt2spk)
    assert list(found.rest(pd.Index(["ann-1"]))) == ["b-1"]


def test_a_seed_out_of_range_is_refused(tmp_path, capsys):
    assert main(["select", str(tmp_path), "--hours=1", "--balanced", "--seed=-1"]) == 1
    assert "--seed must be" in capsys.readouterr().err


def test_the_pieces_of_a_run_come_back_as_the_labs_utterances(demo_run, tmp_path, capsys):
    out = shutil.copytree(demo_run, tmp_path / "run", ignore=shutil.ignore_patterns("exp", "wav"))
    a, b, c = (replace(u, automatic=True, duration=20) for u in read_utterances(out)[:3])
    owners = [("lab-a", a), ("lab-a", a), ("both", a), ("both", b), ("", c), ("", c)]
    pieces = [
        replace(u, id=f"id{n}", key=key, segment=f"{u.name}-{n:07d}", start=20 * n)
        for n, (key, u) in enumerate(owners)
    ]
    write_utterances(out, pieces)
    keys = list(utterance_keys(pieces).values())
    listed = read_table(out / paths.UTTERANCE_RESULTS).head(6).assign(utterance=keys)
    write_table(out / paths.UTTERANCE_RESULTS, listed)
    write_embeddings(out / paths.UTTERANCE_EMBEDDINGS, pd.DataFrame(np.eye(6, 64), keys))
    assert Candidates.read(out).utterances["duration"].to_dict() == {"lab-a": 40, c.name: 40}
    assert main(["select", str(out), "--hours=1", "--balanced"]) == 0
    assert set(capsys.readouterr().out.split()) == {"lab-a", c.name}
