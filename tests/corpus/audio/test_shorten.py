"""Streams of every command of the format. FFmpeg decodes the same streams as linear samples."""

import numpy as np
import pytest
import soundfile

from accentkaldi.corpus.audio import shorten
from accentkaldi.corpus.audio.decoding import Unusable, open_audio
from accentkaldi.corpus.listing import Source

SIZE, LINEAR = 64, 5


def rice(value, width):
    return "0" * (value >> width) + "1" + format(value % 2**width + 2**width, "b")[1:]


def long(value):
    return rice(value.bit_length(), 2) + rice(value, value.bit_length())


def signed(values, width):
    return "".join(rice(2 * v if v >= 0 else 2 * ~v + 1, width + 1) for v in map(int, values))


def block(command, errors, weights=()):
    if command == shorten.ZEROS:
        return rice(command, 2)
    filter = rice(len(weights), 2) + signed(weights, 5) if weights else ""
    return rice(command, 2) + rice(2, 3) + filter + signed(errors, 2)


def sphere(path, kind, blocks, count, channels=2, means=4):
    bits = "".join(map(long, (kind, channels, SIZE, 3, means, 0))) + blocks + rice(shorten.QUIT, 2)
    bits += "0" * (-len(bits) % 32)
    coding = f"{'pcm' if kind == LINEAR else 'ulaw'},embedded-shorten-v2.00"
    fields = [
        f"channel_count -i {channels}",
        f"sample_count -i {count}",
        "sample_rate -i 8000",
        f"sample_n_bytes -i {2 if kind == LINEAR else 1}",
        f"sample_coding -s{len(coding)} {coding}",
    ]
    head = "\n".join(["NIST_1A", "   1024", *fields, "end_head\n"]).ljust(1024).encode()
    path.write_bytes(head + shorten.MAGIC + int(bits, 2).to_bytes(len(bits) // 8, "big"))
    with open_audio(Source(str(path)), 60) as audio:
        return audio.read(0, audio.seconds, 8000)


def from_mu_law(tmp_path, codes):
    (tmp_path / "raw").write_bytes(np.array(codes, np.uint8).tobytes())
    return soundfile.read(
        tmp_path / "raw", samplerate=8000, channels=1, subtype="ULAW", format="RAW"
    )[0]


def test_every_predictor_agrees_with_ffmpeg(tmp_path):
    random, blocks = np.random.default_rng(0), ""
    for command in [
        0,
        1,
        shorten.LPC,
        0,
        shorten.ZEROS,
        2,
        0,
        shorten.ZEROS,
        3,
        shorten.LPC,
        0,
    ] * 2:
        for offset in (-5, 3):  # of each channel, so that the running means matter
            errors = random.integers(-3, 4, SIZE)
            errors = np.diff(np.pad(errors, (command % 7, 0)), command % 7) + offset * (not command)
            blocks += block(command, errors, (20, -9, 3) if command == shorten.LPC else ())
    blocks += rice(shorten.BLOCK_SIZE, 2) + long(10) + 2 * block(1, [1] * 10)
    count = 22 * SIZE + 10
    values = np.rint(sphere(tmp_path / "linear", LINEAR, blocks, count) * 2**15).astype(int)
    assert values.shape == (count, 2) and 10 < abs(values).max() < 128
    expected = from_mu_law(tmp_path, np.where(values < 0, values + 128, 255 - values).ravel())
    found = sphere(tmp_path / "mu", shorten.TWO_ZEROS, blocks, count)
    np.testing.assert_array_equal(found.ravel(), expected)


@pytest.mark.parametrize(
    ("shift", "codes"),
    [
        (0, [255, 254, 253, 252, 251, 250, 249]),
        (2, [255, 251, 247, 243, 239, 237, 235]),
        (5, [255, 231, 219, 211, 205, 201, 197]),
        (9, [255, 175, 159, 151, 143, 139, 135]),
    ],
)
def test_a_shift_leaves_out_the_finer_steps(tmp_path, shift, codes):
    """The codes are those of shorten's own table."""
    start = rice(shorten.SHIFT, 2) + rice(shift, 2) + rice(shorten.BLOCK_SIZE, 2) + long(14)
    blocks = start + block(0, [*range(7), *range(-1, -8, -1)])
    found = sphere(tmp_path / "a", shorten.TWO_ZEROS, blocks, 14, channels=1, means=0)
    expected = from_mu_law(tmp_path, codes + [code - 128 for code in codes])
    np.testing.assert_array_equal(found[:, 0], expected)


def test_a_stream_that_ends_early_is_truncated(tmp_path):
    with pytest.raises(Unusable, match="truncated"):
        sphere(tmp_path / "a", shorten.TWO_ZEROS, 2 * block(0, [1] * SIZE), 80000)
