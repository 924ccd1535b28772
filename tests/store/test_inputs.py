"""Who counts in a comparison of groups, as read from a run's files."""

import pandas as pd

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import write_table
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_members
from accentkaldi.store.prepared import write_utterances
from accentkaldi.store.settings import Settings


def test_each_speaker_who_does_not_count_is_kept_with_the_reason(tmp_path):
    words = pd.Series({"ann": 40, "bo": 40, "cy": 2, "di": 40, "ed": 0, "flo": 2}, name="words")
    names = words.index.rename("speaker")
    digests = dict(zip(names, "abcaef", strict=True))
    write_utterances(tmp_path, [Utterance(n, n, n, n, n, 0, 9, (), digests[n], 1) for n in names])
    groups = pd.DataFrame({"speaker": names, "accent": [*"xxxyy", None]})
    write_table(tmp_path / paths.SPEAKER_TABLE, groups)
    tokens = pd.DataFrame({"speaker": names.repeat(words), "utterance": names.repeat(words)})
    tokens = tokens.assign(position=tokens.index, start=0, end=30)
    aligned = tokens[["speaker"]].drop_duplicates()
    for path, table in zip(paths.ALIGNED, (tokens, aligned, aligned), strict=True):
        write_table(tmp_path / path, table)

    members = read_members(Settings(tmp_path, tmp_path, group_by="accent"), names)
    assert list(members.group.index) == ["ann", "bo"]
    assert members.unused == {
        "x": ["cy says too little"],
        "y": ["di repeats another's audio", "ed could not be aligned"],
    }
