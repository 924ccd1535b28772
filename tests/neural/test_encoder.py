from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch
import transformers
from safetensors.numpy import save_file

from accentkaldi import demo
from accentkaldi.corpus.audio.pauses import without_silence
from accentkaldi.errors import UserError
from accentkaldi.neural.checkpoint import LIKE_WAV2VEC2, find_checkpoint, tensors
from accentkaldi.neural.encoder import Encoder
from accentkaldi.neural.frames import CONTEXT_FRAMES, WINDOW_FRAMES, Frames, windows
from accentkaldi.neural.kernels import CpuKernels
from accentkaldi.neural.voice_files import find_voice_models
from accentkaldi.neural.voice_models import VoiceEncoder
from accentkaldi.neural.wav2vec2 import with_mirrored_band

RATE = 16000
LARGE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
TINY = "openai/whisper-tiny"


def noise(seconds, level=0.1, seed=0):
    return np.random.default_rng(seed).normal(0, level, int(seconds * RATE)).astype(np.float32)


def syllables(seconds):
    sound = noise(seconds)
    return sound * (0.01 + np.sin(np.arange(len(sound)) / RATE * 12) ** 4).astype(np.float32)


@pytest.mark.parametrize(
    "kind, options, layer",
    [(kind, {}, 2) for kind in LIKE_WAV2VEC2]
    + [("wav2vec2", {"conv_bias": True}, 0), ("wavlm", LARGE, 1), ("hubert", LARGE, 3)],
)
def test_frames_are_the_hidden_states_of_transformers(save_model, kind, options, layer):
    model, folder = save_model(kind, **options)
    sound = syllables(3)[: 115 * 320 + 80]  # whole frames
    plain = torch.from_numpy((sound - sound.mean()) / sound.std())[None]
    expected = model(plain, output_hidden_states=True).hidden_states[layer][0]
    frames = Encoder(find_checkpoint(str(folder), layer))(sound, RATE)
    np.testing.assert_allclose(frames.vectors, expected, atol=2e-3, rtol=2e-3)
    np.testing.assert_allclose(frames.times, 0.0125 + 0.02 * np.arange(len(expected)))


def test_whispers_frames_are_the_hidden_states_of_transformers():
    checkpoint = find_checkpoint(TINY, 1)
    sound = np.pad(syllables(29.9), 800)
    mel = transformers.WhisperFeatureExtractor()(sound, sampling_rate=RATE, return_tensors="pt")
    theirs = transformers.WhisperModel.from_pretrained(checkpoint.folder, dtype=torch.float32)
    theirs.encoder.layers = theirs.encoder.layers[:1]
    theirs.encoder.layer_norm = torch.nn.LayerNorm(checkpoint.width)
    with torch.inference_mode():
        expected = theirs.encoder(**mel).last_hidden_state[0]
    [frames] = Encoder(checkpoint).model([np.pad(sound, (200, 40))])  # they centre each step
    np.testing.assert_allclose(frames, expected, atol=1e-3)


@pytest.mark.parametrize("eight_bits", [False, True])
def test_a_clips_frames_do_not_depend_on_its_batch(eight_bits):
    encoder = Encoder(replace(find_checkpoint(TINY), eight_bits=eight_bits), threads=2)
    encoder.batch = 4 * RATE
    clips = [(syllables(s) * gain, RATE) for s, gain in ((1, 1), (0.01, 1), (2, 0.01), (3, 5))]
    for together, clip in zip(encoder.together(clips), clips, strict=True):
        np.testing.assert_allclose(together.vectors, encoder(*clip).vectors, rtol=2e-3, atol=1e-5)


@pytest.mark.parametrize("family", ["whisper", "wav2vec2"])
def test_the_code_for_gpus_agrees_in_half_precision_when_run_on_the_cpu(save_model, family):
    checkpoint = find_checkpoint(TINY if family == "whisper" else str(save_model()[1]), 1)
    clips = [(syllables(0.5), RATE), (syllables(0.3), RATE)]
    torch.backends.cudnn.allow_tf32 = True
    torch.backends.cuda.enable_cudnn_sdp(True)
    exact, half = (
        np.concatenate([own.vectors for own in Encoder(checkpoint, gpu).together(clips)], dtype="f")
        for gpu in (None, "cpu")
    )
    assert 0 < np.linalg.norm(half - exact) < 0.01 * np.linalg.norm(exact - exact.mean(0))
    assert not torch.backends.cudnn.allow_tf32 and not torch.backends.cuda.cudnn_sdp_enabled()


def test_eight_bits_keep_loud_quiet_silent_and_one_sided_frames():
    random = np.random.default_rng(0)
    weight, bias = random.uniform(-1, 1, (64, 256)).astype("f"), random.random(64, "f")
    x = random.standard_normal((6, 256), "f") * np.float32([[100], [1], [0.001], [0], [1], [1]])
    x[4], x[5] = abs(x[4]), -abs(x[5])
    error = CpuKernels(eight_bits=True).linear(weight, bias)(x) - (x @ weight.T + bias)
    assert (np.linalg.norm(error, axis=1) <= 0.02 * np.linalg.norm(x @ weight.T, axis=1)).all()


def test_whisper_in_eight_bits_is_close_to_the_exact_one():
    checkpoint = find_checkpoint(TINY)
    speech = soundfile.read(demo.AUDIO / "american_m1.ogg", 2 * RATE)
    exact, quick = (
        Encoder(replace(checkpoint, eight_bits=bits))(*speech).vectors.astype(float)
        for bits in (False, True)
    )
    assert 0 < np.linalg.norm(quick - exact) < 0.15 * np.linalg.norm(exact - exact.mean(0))


@pytest.mark.parametrize("level", [0, 0.001])
def test_long_silences_cost_nothing_and_change_nothing(save_model, level):
    encoder = Encoder(find_checkpoint(str(save_model()[1])))
    pause, speech = noise(0.5, level, seed=1), syllables(2)
    tight = np.concatenate([pause, speech, pause, pause, speech, pause])
    wait = noise(20, level, seed=2)
    padded = np.concatenate([wait, tight[: 3 * RATE], wait, tight[3 * RATE :], wait])
    a, b = encoder(tight, RATE), encoder(padded, RATE)
    np.testing.assert_array_equal(a.vectors, b.vectors)
    np.testing.assert_allclose(b.times, a.times + np.where(a.times < 3, 20, 40))


def test_quiet_speech_beside_loud_speech_is_kept():
    sound = np.concatenate([syllables(2), noise(2, 0.0005), syllables(2) / 20 + noise(2, 0.0005)])
    keep = without_silence(sound, RATE)
    assert keep[: 2 * RATE].all() and keep[4 * RATE :].all() and not keep[3 * RATE]


def test_narrow_long_and_tiny_recordings(save_model):
    encoder = Encoder(find_checkpoint(str(save_model()[1])))
    frames = encoder(syllables(15), 8000)
    assert len(frames.vectors) == 1499 and frames.times[-1] == pytest.approx(30, abs=0.04)
    assert np.isfinite(encoder(noise(0.01), RATE).vectors).all()


@pytest.mark.parametrize("count", [1, 600, 601, 1799, 90000])
def test_windows_are_bounded_and_cover_each_frame_once(count):
    assert [i for seen, wanted in windows(count) for i in seen[wanted]] == list(range(count))
    assert max(len(seen) for seen, _ in windows(count)) <= WINDOW_FRAMES + 2 * CONTEXT_FRAMES


def test_pooling_takes_means_or_the_nearest_frame():
    frames = Frames(np.array([0.01, 0.03, 0.05, 2.01]), np.array([[1.0], [2], [6], [10]]))
    pooled = frames.pool(np.array([0, 0.02, 0.1, 1.9, 3]), np.array([0.04, 0.06, 0.2, 2, 4]))
    assert pooled[:, 0].tolist() == [1.5, 4, 6, 10, 10]


def test_weights_that_are_missing_are_not_made_up(save_model):
    model, folder = save_model()
    weights = {k: v for k, v in model.state_dict().items() if "layers.1.attention" not in k}
    model.save_pretrained(folder, state_dict=weights)
    with pytest.raises(UserError, match="lacks the weights"):
        Encoder(find_checkpoint(str(folder)))


def test_whispers_missing_weights_are_named_too(save_whisper):
    with pytest.raises(UserError, match=r"lacks the weights encoder\.layers\.2"):
        Encoder(replace(find_checkpoint(str(save_whisper())), layer=3))


def test_only_the_top_of_a_narrow_band_is_mirrored():
    time = np.arange(16000) / 16000
    tones = np.sin(2 * np.pi * 500 * time) + np.sin(2 * np.pi * 3700 * time)
    heights = abs(np.fft.rfft(with_mirrored_band(tones))) / 8000
    assert heights[[500, 3700, 4300, 7500]] == pytest.approx([1, 1, 0.7, 0], abs=0.02)


def test_mapped_tensors_are_those_that_safetensors_wrote(tmp_path):
    saved = {"b": noise(0.01).reshape(4, -1), "a": noise(0.001).astype(np.float16)}
    save_file(saved, tmp_path / "model.safetensors", {"format": "pt"})
    found = tensors(tmp_path)
    assert list(found) == ["a", "b"]
    for name, values in saved.items():
        np.testing.assert_array_equal(found[name], values, strict=True)
    save_file({"a": np.arange(3)}, tmp_path / "model.safetensors")
    with pytest.raises(UserError, match="holds I64"):
        tensors(tmp_path)


def test_a_voice_vector_does_not_depend_on_its_batch():
    try:
        encoder = VoiceEncoder(find_voice_models()[1])
    except UserError as error:
        pytest.skip(str(error))
    chunks = [syllables(0.5), noise(1.5)]
    alone = np.vstack([encoder([chunk]) for chunk in chunks])
    np.testing.assert_allclose(encoder(chunks), alone, atol=1e-4)
    assert alone[0] @ alone[1] < 0.99
