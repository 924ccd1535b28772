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
