import subprocess

import numpy as np
import pandas as pd

from accentkaldi.asr.word_errors import phone_errors
from accentkaldi.cross_entropy.error_rates import cut_pieces, plan_folds


def test_no_model_sees_a_speaker_it_is_tested_on_and_all_are_one_size():
    cell = np.repeat([0, 1, 2], [14, 54, 18])
    fold, training = plan_folds(cell, np.random.default_rng(0))
    assert np.bincount(cell[fold >= 0]).tolist() == [14, 30, 18]
    assert (training.sum(-1) == 11).all()
    for number, models in enumerate(training):
        assert not models[:, fold == number].any()
        assert [set(cell[trainers]) for trainers in models] == [{0}, {1}, {2}]


def test_pieces_are_whole_words_of_one_speaker_and_about_five_seconds():
    tokens = pd.DataFrame({"speaker": ["a"] * 210 + ["b"] * 9, "start": 0, "end": 10})
    tokens = tokens.assign(utterance=tokens["speaker"], position=tokens.index // 3)
    piece = cut_pieces(tokens)
    assert piece.groupby(tokens["position"]).nunique().max() == 1
    assert piece.value_counts(sort=False).tolist() == [54, 51, 54, 51, 9]


def test_phone_errors_match_kaldis_compute_wer(tmp_path):
    rng = np.random.default_rng(1)
    pairs = [[list(rng.choice(list("ABC"), rng.integers(12))) for _ in "rh"] for _ in range(50)]
    for side in (0, 1):
        lines = (f"u{number} {' '.join(pair[side])}\n" for number, pair in enumerate(pairs))
        (tmp_path / str(side)).write_text("".join(lines))
    command = ["compute-wer", "ark:0", "ark:1"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert f"[ {sum(phone_errors(*pair) for pair in pairs)} /" in printed.stdout
