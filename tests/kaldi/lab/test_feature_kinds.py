import pytest

from accentkaldi.errors import UserError
from accentkaldi.files import write_text
from accentkaldi.kaldi.lab.directory import check_feature_kind


@pytest.mark.parametrize(
    ("files", "is_refused"),
    [
        ({}, False),
        ({"conf/plp.conf": ""}, True),
        ({"exp/tri/plp.conf": ""}, True),
        ({"data/train/feats.scp": "u plp/raw_plp_train.1.ark:2"}, True),
        ({"conf/plp.conf": "", "data/train/feats.scp": "u raw_mfcc_train.1.ark:2"}, False),
        ({"conf/plp.conf": "", "exp/tri/mfcc.conf": ""}, False),
    ],
)
def test_a_plp_system_is_refused_by_name(tmp_path, files, is_refused):
    for name, text in {"conf/mfcc.conf": "", "exp/tri/tree": "", **files}.items():
        write_text(tmp_path / name, text)
    try:
        check_feature_kind(tmp_path / "exp/tri")
    except UserError as error:
        assert is_refused and "PLP" in str(error)
    else:
        assert not is_refused
