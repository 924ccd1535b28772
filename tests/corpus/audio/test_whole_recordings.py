"""Every track, channel and second of a recording is heard, or is named as unused."""

import io
import subprocess

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from accentkaldi.corpus.audio import signal
from accentkaldi.corpus.audio.decoding import Audio, Unusable, is_audio, open_audio
from accentkaldi.corpus.listing import Source

RATE = 16000
TIME = np.arange(4 * RATE) / RATE
RANDOM = np.random.default_rng(0)
STEADY = {
    "silence": 0 * TIME,
    "hum": 0.5 * np.sin(2 * np.pi * 50 * TIME),
    "noise": RANDOM.normal(0, 0.2, len(TIME)),
    "time code": RANDOM.choice([-0.5, 0.5], len(TIME) // 4).repeat(4),
    "chords": 0.5 * np.sin(2 * np.pi * 220 * (2 + TIME // 0.5) * TIME) * np.exp(-2 * (TIME % 0.5)),
}
PICTURE = "-f lavfi -i color=s=16x16:r=5:d=4"


def start_of(speech, samples):
    """In seconds. It must be there whole."""
    first = max(correlate(samples, speech).argmax() - len(speech) + 1, 0)
    there = np.pad(samples, (0, len(speech)))[first:][: len(speech)]
    assert np.corrcoef(there, speech)[0, 1] > 0.9
    return first / RATE


@pytest.fixture(autouse=True)
def sources(tmp_path, voices):
    for name, samples in zip("ab", voices, strict=True):
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)


@pytest.mark.parametrize("suffix", "wav flac mp3 ogg opus m4a aac webm aiff au caf ts".split())  # noqa: SIM905
@pytest.mark.parametrize("second", ["", "-ar 48000 -ac 2"])
def test_joined_files_are_heard_to_the_end(tmp_path, ffmpeg, heard, voices, suffix, second):
    parts = ffmpeg(f"-i a.wav a2.{suffix}"), ffmpeg(f"-i b.wav {second} b2.{suffix}")
    (tmp_path / "both").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples, unused = heard(tmp_path / "both")
    assert [start_of(voice, samples) for voice in voices] == pytest.approx([0, 4], abs=0.2)
    assert not unused


def test_joined_mp3s_with_no_tags_at_a_variable_rate(tmp_path, ffmpeg, heard, voices):
    parts = [ffmpeg(f"-i {name}.wav -q:a 2 -id3v2_version 0 {name}.mp3") for name in "ab"]
    (tmp_path / "both").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples, _ = heard(tmp_path / "both")
    assert [start_of(voice, samples) for voice in voices] == pytest.approx([0, 4], abs=0.2)


@pytest.mark.parametrize("seam", [b"data" + (8 * RATE).to_bytes(4, "little"), b"Loud0987"])
def test_a_wav_file_that_goes_on_after_its_stated_end(tmp_path, heard, voices, seam):
    first, second = ((tmp_path / f"{name}.wav").read_bytes() for name in "ab")
    (tmp_path / "both").write_bytes(first + seam + second[44:])
    assert start_of(voices[1], heard(tmp_path / "both")[0]) == pytest.approx(4, abs=0.001)


def test_a_joined_file_that_is_no_audio_is_named(tmp_path, heard):
    whole = (tmp_path / "a.wav").read_bytes()
    (tmp_path / "both").write_bytes(whole + whole[:12] + b"?" * 1000)
    samples, unused = heard(tmp_path / "both")
    assert len(samples) == 4 * RATE and "part 2" in unused


@pytest.mark.parametrize("options", ["-b:a 64k", "-q:a 2", "-q:a 2 -write_xing 0"])
def test_an_mp3_gives_the_samples_of_the_ffmpeg_program(ffmpeg, heard, options):
    mp3 = ffmpeg(f"-i a.wav {options} a.mp3")
    expected = soundfile.read(ffmpeg("-i a.mp3 -c:a pcm_f32le back.wav"))[0]
    np.testing.assert_allclose(heard(mp3)[0], expected, atol=1e-4)


def test_a_gap_in_the_timestamps_is_silence(ffmpeg, heard, voices):
    samples, _ = heard(ffmpeg("-i a.wav -af asetpts=PTS+gte(T\\,2)*3/TB -c:a flac gap.mkv"))
    assert start_of(voices[0][-RATE:], samples) == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize("suffix", ["mp3", "flac", "aiff", "mka", "m4a"])
def test_a_file_that_lacks_its_end_is_refused_or_named(ffmpeg, heard, suffix):
    file = ffmpeg(f"-stream_loop 4 -i a.wav -movflags faststart whole.{suffix}")
    whole = file.read_bytes()
    assert not heard(file)[1]
    file.write_bytes(whole[: len(whole) * 93 // 100])
    assert "breaks off early, at 18." in heard(file)[1]
    file.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(Unusable, match=r"truncated: (9|10)\.\d s of 20\.\d s"):
        heard(file)


def test_a_clock_that_starts_late_is_no_missing_time(ffmpeg, heard):
    samples, unused = heard(ffmpeg("-i a.wav -c:a flac -output_ts_offset 100 a.mka"))
    assert (len(samples), unused) == (4 * RATE, "")


def test_damage_in_the_middle_is_named_and_keeps_the_times(ffmpeg, heard, voices):
    whole = (file := ffmpeg("-i a.wav -movflags faststart a.m4a")).read_bytes()
    third = len(whole) // 3
    file.write_bytes(whole[:third] + b"\x55" * third + whole[2 * third :])
    samples, unused = heard(file)
    assert "damaged" in unused
    assert start_of(voices[0][-RATE // 2 :], samples) == pytest.approx(3.5, abs=0.01)


@pytest.mark.parametrize("kind", STEADY)
def test_the_track_with_speech_is_heard(tmp_path, ffmpeg, heard, voices, kind):
    soundfile.write(tmp_path / "other.wav", STEADY[kind], RATE)
    tracks = "-i other.wav -i a.wav -map 0 -map 1 -map 2 -c:a flac -disposition:a:0 default"
    samples, unused = heard(ffmpeg(f"{PICTURE} {tracks} screen.mkv"))
    assert start_of(voices[0], samples) == 0
    assert "only sound track 2 of 2" in unused


@pytest.mark.parametrize("default", [0, 1])
def test_of_two_tracks_with_speech_the_default_is_heard(ffmpeg, heard, voices, default):
    flags = f"-disposition:a:{default} default -disposition:a:{1 - default} 0"
    samples, unused = heard(ffmpeg(f"-i a.wav -i b.wav -map 0 -map 1 {flags} -c:a flac two.mka"))
    assert start_of(voices[default], samples) == 0
    assert f"only sound track {default + 1} of 2" in unused


@pytest.mark.parametrize("kind", STEADY)
def test_a_channel_without_speech_is_left_out_and_named(tmp_path, heard, voices, kind):
    soundfile.write(tmp_path / "camera.wav", np.c_[STEADY[kind], voices[0]], RATE)
    samples, unused = heard(tmp_path / "camera.wav")
    np.testing.assert_allclose(samples, voices[0], atol=1e-4)
    assert "channel 0" in unused and "channel 1" not in unused
    np.testing.assert_allclose(heard(tmp_path / "camera.wav", 0)[0], STEADY[kind], atol=1e-4)


@pytest.mark.parametrize("coding", ["a.m4a", "-c:a pcm_s24le a.mov", "a.opus"])
def test_eight_channels_with_speech_in_the_centre(ffmpeg, heard, voices, coding):
    samples, _ = heard(ffmpeg(f"-i a.wav -af pan=7.1|FC=c0 {coding}"))
    assert start_of(voices[0], samples) == 0


def test_a_quieter_speaker_who_seldom_talks_keeps_her_channel(tmp_path, heard, voices):
    his = np.tile(voices[0], 10)
    hers = np.pad(voices[1] / 4, (len(his) - 4 * RATE, 0)) + RANDOM.normal(0, 1e-3, len(his))
    soundfile.write(tmp_path / "call.wav", np.c_[his, hers], RATE)
    samples, unused = heard(tmp_path / "call.wav")
    np.testing.assert_allclose(samples, (his + hers) / 2, atol=1e-4)
    assert not unused


def test_a_run_names_what_it_does_not_hear_once_and_again_from_its_cache(corpus, caplog):
    for name in "ab":
        corpus.add(f"{name}.wav", np.c_[corpus.speech(4, seed=ord(name)), STEADY["time code"]])
    for _ in range(2):
        corpus.prepare()
        [note] = corpus.audio["notes"]
        assert "a.wav" in note and "b.wav, channel 1" in note


def test_an_archive_as_espnet_writes_it(tmp_path, heard, voices):
    archive, offsets = b"", []
    for voice in voices:
        soundfile.write(flac := io.BytesIO(), voice, RATE, format="FLAC")
        offsets.append(len(archive := archive + b"key "))
        archive += b"AUDIO\3" + len(flac.getvalue()).to_bytes(3, "little") + flac.getvalue()
    (tmp_path / "data.ark").write_bytes(archive)
    for voice, offset in zip(voices, offsets, strict=True):
        np.testing.assert_allclose(heard(tmp_path / "data.ark", offset=offset)[0], voice, atol=1e-4)


def test_the_decoder_says_what_is_audio(tmp_path, ffmpeg, checkout):
    for name in ("a.wv", "a.mka", "a.ac3", "a.w64"):
        assert is_audio(ffmpeg(f"-i a.wav {name}").rename(tmp_path / "notes.txt")), name
    (tmp_path / "random.mp3").write_bytes(RANDOM.bytes(100_000))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    others = ffmpeg(f"{PICTURE} mute.mp4"), checkout / "README.md", checkout / "docs/report.png"
    assert not any(
        map(is_audio, [*others, tmp_path, tmp_path / "random.mp3", tmp_path / "list.wav"])
    )


def test_tags_that_are_not_utf_8(ffmpeg, heard):
    file = ffmpeg("-i a.wav -metadata title=JosX a.aiff")
    file.write_bytes(file.read_bytes().replace(b"JosX", "José".encode("latin-1")))
    assert len(heard(file)[0]) == 4 * RATE


def test_little_more_than_is_asked_for_is_decoded(ffmpeg):
    with open_audio(Source(str(ffmpeg("-i a.wav a.m4a"))), 1) as audio:
        assert 1 < audio.seconds < 2.5 and not audio.unused


@pytest.mark.parametrize(("rate", "new_rate"), [(44100, 16000), (16000, 8000), (11025, 16000)])
def test_resampling_gives_the_samples_of_sox_with_no_seams(rate, new_rate):
    noise = RANDOM.normal(0, 0.1, 21 * rate).astype("<f4")
    command = f"sox -t f32 -r {rate} -c 1 - -t f32 - rate -h -b 98 {new_rate}".split()
    expected = np.frombuffer(subprocess.check_output(command, input=noise.tobytes()), "<f4")
    found = Audio.of(noise, rate).read(0, 21, new_rate)[:, 0]
    assert np.std(found - expected) < 0.003 * np.std(expected)
    np.testing.assert_allclose(found, signal.resample(noise, rate, new_rate), atol=1e-5)
