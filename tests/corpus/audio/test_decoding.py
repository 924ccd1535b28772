import struct
import subprocess

import numpy as np
import pytest
import scipy.signal
import soundfile

from accentkaldi.corpus.audio import convert
from accentkaldi.corpus.utterances import wav_file
from accentkaldi.errors import UserError
from accentkaldi.store.paths import WAVS


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2))


def onset(samples):
    return np.argmax(abs(samples) > 0.03) / 16000


def test_every_format_is_read_with_its_times(corpus):
    for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW"):
        corpus.add(f"{subtype}.wav", subtype=subtype)
    corpus.add("loud_float.wav", corpus.speech() * 32768, subtype="FLOAT")
    corpus.add("extensible.WAV", format="WAVEX", subtype="PCM_24", rate=48000)
    corpus.add("flac.FLAC", format="FLAC", rate=44100)
    corpus.add("big_endian.wav", endian="BIG")
    corpus.add("sphere.sph", format="NIST")
    corpus.add("vorbis.ogg", format="OGG")
    corpus.add("flac_called_wav.wav", format="FLAC")
    corpus.add("wav_called_mp3.mp3")
    corpus.add("no_extension")
    corpus.add_encoded("mp3.mp3", "-ar", "44100")
    corpus.add_encoded("opus.opus")
    corpus.add_encoded("m4a.m4a")
    corpus.add_encoded("m4a_called_mp3.mp3", "-f", "mp4", "-c:a", "aac")

    utterances = corpus.prepare()

    assert (len(utterances), corpus.skipped) == (19, {})
    for name, utterance in utterances.items():
        info, samples = (
            soundfile.info(wav_file(corpus.out / WAVS, utterance.id)),
            corpus.samples(utterance),
        )
        assert (info.samplerate, info.channels, info.subtype) == (16000, 1, "PCM_16")
        assert utterance.duration == pytest.approx(2, abs=0.07), name
        assert onset(samples) == pytest.approx(0.25, abs=0.008), name
        assert level_db(samples[5000:11000]) == pytest.approx(-26, abs=1), name
        assert abs(samples).max() > 0.12, f"{name} was clipped"


@pytest.mark.parametrize("length", [0, 1000, 1001, 200_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wrong_length_in_the_header_loses_nothing(corpus, length):
    whole = corpus.add("right.wav").read_bytes()
    corpus.write("wrong.wav", whole[:40] + struct.pack("<I", length) + whole[44:])
    utterances = corpus.prepare()
    assert utterances["wrong"].digest == utterances["right"].digest


def test_tags_after_the_audio_are_not_audio(corpus):
    whole = corpus.add("plain.wav").read_bytes()
    corpus.write("tagged.wav", whole + b"LIST" + struct.pack("<I", 400) + b"x" * 400)
    utterances = corpus.prepare()
    assert utterances["tagged"].digest == utterances["plain"].digest


def test_stereo_keeps_the_speech(corpus):
    speech = corpus.speech()
    pairs = {"left": (speech, 0 * speech), "right": (0 * speech, speech), "anti": (speech, -speech)}
    for name, pair in {**pairs, "both": (speech, speech)}.items():
        corpus.add(f"{name}.wav", np.stack(pair, 1))
    for utterance in corpus.prepare().values():
        assert abs(np.corrcoef(corpus.samples(utterance), speech)[0, 1]) > 0.999
    assert len(corpus.utterances) == 4


def test_gain_and_added_silence_change_nothing(corpus):
    speech, silence = corpus.speech(), np.zeros(160_000)
    corpus.add("plain.wav", speech)
    corpus.add("quiet.wav", speech / 30)
    corpus.add("padded.wav", np.concatenate([silence, speech, silence]))
    found = {name: corpus.samples(u) for name, u in corpus.prepare().items()}
    assert level_db(found["quiet"]) == pytest.approx(level_db(found["plain"]), abs=0.05)
    assert level_db(found["padded"][160_000:-160_000]) == pytest.approx(
        level_db(found["plain"]), abs=0.2
    )


def test_bad_files_are_skipped_with_their_reasons(corpus, caplog):
    wav = corpus.add("good.wav").read_bytes()
    flac = corpus.add(".whole.flac", corpus.speech(6), format="FLAC").read_bytes()
    mp3 = corpus.add(".whole.mp3", corpus.speech(6), format="MP3").read_bytes()
    for name, whole in {"cut.wav": wav, "cut_flac.flac": flac, "cut_mp3.mp3": mp3}.items():
        corpus.write(name, whole[: len(whole) // 2])
    corpus.write("empty.wav", b"")
    corpus.write("page.mp3", "<html>Not found</html>")
    corpus.add("zeros.wav", np.zeros(32000))
    corpus.add("header.wav", np.zeros(0))
    corpus.add("blip.wav", corpus.speech()[4000:6000])
    corpus.add("low.wav", rate=4000)
    (corpus.folder / "link.wav").symlink_to("nowhere.wav")

    with caplog.at_level("INFO"):
        assert list(corpus.prepare()) == ["good"]

    expected = dict.fromkeys(["cut.wav", "cut_flac.flac", "cut_mp3.mp3", "blip.wav"], "truncated")
    expected |= {"empty.wav": "empty", "page.mp3": "not audio", "zeros.wav": "silent"}
    expected |= {"header.wav": "not audio", "low.wav": "4000 Hz", "link.wav": "no such file"}
    assert corpus.skipped.keys() == expected.keys()
    for name, reason in expected.items():
        assert reason in corpus.skipped[name]
        assert name in caplog.text


def test_nothing_usable_is_an_error(corpus):
    corpus.write("empty.wav", b"")
    with pytest.raises(UserError, match=r"(?s)No recording can be used.*empty\.wav"):
        corpus.prepare()


def test_an_hour_without_segments_is_refused(corpus):
    corpus.add("good.wav")
    corpus.add("long.flac", np.zeros(3600 * 8000, np.int16), rate=8000, format="FLAC")
    with pytest.raises(UserError, match=r"long\.flac.*10 minutes.*TextGrid.*segments"):
        corpus.prepare()


def test_mixed_rates_are_analysed_in_the_band_they_share(corpus):
    corpus.add("phone.wav", rate=8000)
    corpus.add("studio.wav", rate=44100)
    utterances = corpus.prepare()
    assert (corpus.audio["sample_rate"], corpus.audio["bandwidth"]) == (8000, 4000)
    assert "8 kHz" in corpus.audio["notes"][0]
    samples, rate = soundfile.read(wav_file(corpus.out / WAVS, utterances["studio"].id))
    assert rate == 8000
    assert level_db(samples[2500:5500]) == pytest.approx(-26, abs=0.5)


def test_a_stray_narrowband_file_is_skipped_but_a_muffled_one_is_not(corpus):
    for number in range(18):
        corpus.add(f"{number}.wav")
    muffle = scipy.signal.butter(4, 2000, fs=16000, output="sos")
    corpus.add("muffled.wav", scipy.signal.sosfilt(muffle, corpus.speech()))
    corpus.add("phone.wav", rate=8000)
    corpus.add("upsampled.wav", scipy.signal.resample(corpus.speech(rate=8000), 88200), rate=44100)
    corpus.prepare()
    assert corpus.audio["sample_rate"] == 16000
    assert corpus.skipped.keys() == {"phone.wav", "upsampled.wav"}


def test_place_filters_wider_audio_and_refuses_narrower(corpus, other):
    corpus.add("old.wav", rate=8000)
    other.add("new.wav", rate=44100)
    corpus.prepare()
    other.prepare(base=corpus.out)
    assert other.audio["sample_rate"] == 8000

    other.prepare()
    with pytest.raises(UserError, match=r"(?s)narrowband.*the reference is wideband"):
        corpus.prepare(base=other.out)


def test_only_changed_recordings_are_converted(corpus, monkeypatch):
    for name in "abc":
        corpus.add(f"{name}.wav")
    before, opened, open_audio = corpus.prepare(), [], convert.open_audio
    monkeypatch.setattr(convert, "open_audio", lambda *a: opened.append(a) or open_audio(*a))
    assert (corpus.prepare(), opened) == (before, [])

    corpus.add("a.wav", corpus.speech(seed=1))
    (corpus.folder / "c.wav").unlink()
    after = corpus.prepare()
    assert len(opened) == 1
    assert after["a"].digest != before["a"].digest
    assert after["b"] == before["b"]
    assert not (wav_file(corpus.out / WAVS, before["c"].id)).exists()

    (wav_file(corpus.out / WAVS, after["b"].id)).write_bytes(b"half")
    assert len(corpus.samples(corpus.prepare()["b"])) == 32000


def test_the_bytes_depend_on_neither_jobs_nor_earlier_runs(corpus, other):
    corpus.add("studio.wav", rate=44100)
    wide = corpus.prepare()["studio"]
    phone = corpus.add("phone.wav", rate=8000)
    assert corpus.prepare(nj=1) == other.prepare(corpus=corpus.folder, nj=8)
    phone.unlink()
    assert corpus.prepare()["studio"].digest == wide.digest


def test_real_mp3_and_stereo_recordings(corpus, shared):
    folder = shared / "data/saa-as-recorded"
    assert len(corpus.prepare(corpus=folder, speakers=folder / "speakers_all.csv")) == 7
    assert corpus.audio["sample_rate"] == 16000


def test_wav_scp_as_kaldi_reads_it(corpus):
    for name in "ab":
        corpus.add(f"{name}.wav", corpus.speech(20, seed=ord(name)))
    corpus.write("plain.scp", "a a.wav\nb b.wav\n")
    copy = ["wav-copy", "scp:plain.scp", "ark,scp:all.ark,wav.scp"]
    subprocess.run(copy, cwd=corpus.folder, check=True, capture_output=True)
    lines = "plain b.wav\nwrong all.ark:9\nearly cat a.wav | sox -t wav - -t wav - trim 0 1 |\n"
    corpus.write("wav.scp", (corpus.folder / "wav.scp").read_text() + lines)
    found = corpus.prepare(run_commands=True)
    assert found["b"].digest == found["plain"].digest != found["a"].digest
    assert found["early"].duration == 1
    assert "no audio starts" in corpus.skipped["all.ark:9"]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mts"])
def test_a_videos_sound_keeps_the_pictures_clock(corpus, suffix):
    inputs = ["-f", "lavfi", "-i", "color=s=16x16:r=5:d=8", "-itsoffset", "1", "-i"]
    command = ["ffmpeg", "-v", "error", *inputs, corpus.add(".sound.wav"), "-c:a", "aac"]
    subprocess.run([*command, corpus.folder / f"late.{suffix}"], check=True)
    assert onset(corpus.samples(corpus.prepare()["late"])) == pytest.approx(1.25, abs=0.08)


def test_a_videos_default_track_is_used(corpus):
    others = ["-f", "lavfi", "-i", "anullsrc=d=2", "-f", "lavfi", "-i", "color=s=16x16:r=5:d=2"]
    tracks = ["-map", "2", "-map", "1", "-map", "0", "-disposition:a:0", "0"]
    corpus.add_encoded("a.mkv", *others, *tracks, "-disposition:a:1", "default", "-c:a", "flac")
    assert onset(corpus.samples(corpus.prepare()["a"])) == pytest.approx(0.25, abs=0.01)
