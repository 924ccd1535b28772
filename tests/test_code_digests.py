import shutil

import pytest

from accentkaldi import code_digests
from accentkaldi.pipeline.stages import NAMES, stage_named


def forget():
    code_digests._module_file.cache_clear()
    code_digests.code_used_by.cache_clear()


def digests(package, monkeypatch):
    monkeypatch.setattr(code_digests, "PACKAGE", package)
    forget()
    found = {name: stage_named(name).code for name in NAMES}
    forget()
    return found


@pytest.mark.parametrize(
    ("pattern", "stale", "spared"),
    [
        ("report/page/static/*.css", {"report"}, set(NAMES) - {"report"}),
        ("kaldi/viterbi.py", {"train"}, {"mfcc"}),
        ("kaldi/english_model/8000/final.mdl", {"train", "align"}, set()),
        ("model/factors.py", {"vectors", "speaker_map"}, {"mfcc", "train", "structure"}),
    ],
)
def test_a_stage_depends_on_the_code_that_it_uses(tmp_path, monkeypatch, pattern, stale, spared):
    ignored = shutil.ignore_patterns("__pycache__", "audio")
    old, new = (
        shutil.copytree(code_digests.PACKAGE, tmp_path / name, ignore=ignored) for name in "ab"
    )
    with next(new.glob(pattern)).open("ab") as file:
        file.write(b"\n")
    before, after = digests(old, monkeypatch), digests(new, monkeypatch)
    changed = {name for name in NAMES if before[name] != after[name]}
    assert changed >= stale and not changed & spared
