import numpy as np
import pytest

from accentkaldi.accent_id import saved

PIECE = {
    "seconds": np.array(2.5),
    "unused": np.array((), str),
    "turns": np.array([]),
    "codes": np.array(["en", "haw"]),
    "one": np.ones(1, int),
    "evidence": np.arange(6, dtype=np.float32).reshape(2, 3).T,
    "no rows": np.zeros((0, 3)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pieces", [[], [{}], [{}, PIECE, {}], 960 * [PIECE]], ids=len)
def test_pieces_come_back_as_they_were(pieces, tmp_path):
    """Four hours are cut into at most 960."""
    saved.save(tmp_path / "clip.npy", pieces)
    for found, piece in zip(saved.load(tmp_path / "clip.npy"), pieces, strict=True):
        assert list(found) == list(piece)
        for name, array in piece.items():
            np.testing.assert_array_equal(found[name], array, strict=True)
