"""Fixtures for all tests. The demo's own files are `accentkaldi.demo.AUDIO` and `OPTIONS`."""

from pathlib import Path

import pytest

from accentkaldi.cli.main import main

CHECKOUT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A finished run of the demo. Tests share it, so they must not change it."""
    out = tmp_path_factory.mktemp("demo") / "run"
    assert main(["demo", "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="session")
def shared():
    """Real recordings and transcripts, which are not part of the project."""
    folder = CHECKOUT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs real recordings in ../shared/data, beside the checkout")
    return folder


@pytest.fixture(scope="session")
def valid_data_dir():
    """Check the rules of Kaldi's validate_data_dir.sh, and return the tables by their names."""

    def check(folder):
        rows = {
            file.name: [line.split(None, 1) for line in file.read_text("utf-8").splitlines()]
            for file in folder.iterdir()
        }
        pairs = [tuple(row) for row in rows["utt2spk"]]
        # Python orders strings as LC_ALL=C orders their UTF-8.
        assert pairs and pairs == sorted(pairs) == sorted(pairs, key=lambda pair: pair[::-1])
        assert pairs == [(key, name) for name, keys in rows["spk2utt"] for key in keys.split()]
        utterances, speakers = (sorted(set(column)) for column in zip(*pairs, strict=True))
        for name, table in rows.items():
            by_speaker = name.startswith("spk2") or name == "cmvn.scp"
            assert [key for key, _ in table] == (speakers if by_speaker else utterances), name
        assert {sex for _, sex in rows.get("spk2gender", ())} <= {"m", "f"}
        assert all(float(seconds) > 0 for _, seconds in rows["utt2dur"])
        assert not {"<s>", "</s>", "#0"} & {w for _, text in rows["text"] for w in text.split()}
        return {name: dict(table) for name, table in rows.items()}

    return check
