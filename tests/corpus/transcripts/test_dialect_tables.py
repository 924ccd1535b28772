"""Tables as Gabmap takes them."""

import unicodedata

import numpy as np
import pytest

from accentkaldi.corpus.transcripts.ipa import read_ipa
from accentkaldi.errors import UserError
from accentkaldi.metrics.transcript_distance import between_sets
from accentkaldi.structures.ipa_words import measure_words


def distances(tmp_path, text, encoding="utf-8"):
    (tmp_path / "table.txt").write_text(text, encoding)
    return measure_words(read_ipa(tmp_path / "table.txt", None), None, None)[0].mean()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_cell_may_hold_several_responses(tmp_path, encoding):
    cells = ["suːla", "soːɽe", "suːla / suːla", "suːla / soːɽe", "soːɽe/suːla / "]
    rows = [f"place {n}\t{cell}\t{cell}" for n, cell in enumerate(cells)]
    text = "\n".join(["# Sun, by place", "# a, b, c", "\tsola\tname", *rows])
    found = distances(tmp_path, text, encoding)
    assert found[0, 1] > 0.5
    assert found[0, 2:] == pytest.approx([0, found[0, 1] / 2, found[0, 1] / 2])
    assert found[3, 4] == 0


def test_the_nearest_shares_pair_first():
    points = np.array([0, 1, 10.0])
    found = between_sets([(0, 1, 2), (0, 1), (0, 0, 1), (2,)], abs(points[:, None] - points))
    assert found[0] == pytest.approx([0, (9 + 10) / 6, 10 / 3, (10 + 9) / 3])
    assert found[1, 2] == pytest.approx(1 / 6)
    assert (found == found.T).all()


def test_the_notation_of_the_linguistic_atlas(tmp_path, caplog):
    atlas = "\tall at once\tbed\nA\tɔ·ɫ$ət$wʌ˄nts\tbɛ{ə}d\nB\tɔɫ$ɪt$wʌnts\tbɛ˅d\n"
    ipa = "\tall at once\tbed\nA\tɔˑɫ ət wʌ̝nts\tbɛə̆d\nB\tɔɫ ɪt wʌnts\tbɛ̞d\n"
    assert distances(tmp_path, atlas)[0, 1] == distances(tmp_path, ipa)[0, 1] > 0
    assert "not IPA" not in caplog.text


def test_x_sampa(tmp_path):
    (tmp_path / "a.txt").write_text('\tpeer\tred\nA\t"p_hI@ / "pI:\\r\\\tr`E_r_Fd_0\nB\tpi@`\tNA\n')
    (tmp_path / "b.txt").write_text("\tpeer\tred\nA\tpʰɪə / pɪˑɹ\tɽɛ̝\u0302d̥\nB\tpiɚ\t\n")
    assert read_ipa(tmp_path / "a.txt", None).equals(read_ipa(tmp_path / "b.txt", None))


def test_names_and_facts_are_not_read_as_x_sampa(tmp_path):
    (tmp_path / "a.txt").write_text("sex\tspeaker\tred\tbed\nF\tZoë_1\tr\\Ed\tbEd\n")
    assert read_ipa(tmp_path / "a.txt", None).to_numpy().tolist() == [["Zoë_1", "ɹɛd", "bɛd"]]


def test_a_stray_bracket_does_not_make_a_table_a_running_transcript(tmp_path):
    rows = [f"p{n}\teɡz\tbɛd" for n in range(12)]
    assert distances(tmp_path, "\n".join(["\teggs\tbed", "a\te[ɡ z\tb ɛ]d", *rows])).shape[0] == 13


def test_a_place_in_two_unicode_forms_is_one(tmp_path):
    names = [unicodedata.normalize(form, "Tromsö") for form in ("NFC", "NFD")]
    with pytest.raises(UserError, match="two different transcripts"):
        distances(tmp_path, "\tsola\tog\n{}\tsula\to\n{}\tsola\to\n".format(*names))
