import pytest
import soundfile

from accentkaldi import Identifier, UserError, demo


@pytest.fixture(scope="module")
def identifier():
    """Its threads must not outlive the module, since other tests fork."""
    try:
        return Identifier(threads=2)
    except UserError:
        pytest.skip("the default speech model could not be downloaded")


@pytest.fixture(scope="session")
def voice():
    """The first seconds of one of the demo's synthetic speakers, and their rate."""

    def read(name, seconds):
        samples, rate = soundfile.read(demo.AUDIO / f"{name}.ogg", dtype="float32")
        return samples[: round(seconds * rate)], rate

    return read


@pytest.fixture
def encoded(monkeypatch):
    """The seconds of each piece that this process encodes from now on."""
    from accentkaldi.neural.encoder import Encoder

    seconds, together = [], Encoder.together

    def spy(encoder, recordings):
        recordings = list(recordings)
        seconds.extend(len(samples) / rate for samples, rate in recordings)
        return together(encoder, recordings)

    monkeypatch.setattr(Encoder, "together", spy)
    return seconds
