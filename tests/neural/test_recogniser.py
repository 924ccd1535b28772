"""Our Whisper against that of transformers, and on audio with no speech in it."""

from unittest.mock import patch

import numpy as np
import pytest
import soundfile
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from accentkaldi import demo
from accentkaldi.corpus.transcripts.automatic_text import as_text, spoken
from accentkaldi.errors import UserError
from accentkaldi.neural.recogniser import PADDING_STRIDE, RATE, Recogniser
from accentkaldi.neural.recogniser_files import find_recogniser

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(*find_recogniser(TINY, "en"), eight_bits=False)


def speech(name, seconds):
    return soundfile.read(demo.AUDIO / f"{name}.ogg", seconds * RATE, dtype="float32")[0]


def test_it_gives_the_tokens_and_probabilities_of_transformers(recogniser):
    samples = speech("american_m1", 3)
    with patch.object(recogniser, "_transcript", wraps=recogniser._transcript) as made:
        [heard] = recogniser([samples], stride=1)
    tokens, probabilities, _ = made.call_args.args
    with torch.inference_mode():
        mel = WhisperFeatureExtractor()(samples, sampling_rate=RATE, return_tensors="pt")
        folder = find_recogniser(TINY, "en")[0]
        theirs = WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
        given = torch.tensor([[*recogniser.prompt, *tokens[:-1]]])
        logits = theirs(**mel, decoder_input_ids=given).logits[0]
    best = logits[len(recogniser.prompt) - 1 :, : recogniser.end + 1].softmax(1).max(1)
    assert best.indices.tolist() == tokens and "Thursday" in str(heard.words)
    assert best.values.tolist() == pytest.approx(probabilities, abs=1e-3)
    languages = logits[0, recogniser.language_tokens].softmax(0).tolist()
    assert list(heard.languages.values()) == pytest.approx(languages, abs=1e-3)
    assert recogniser.languages([samples])[0] == pytest.approx(recogniser([samples])[0].languages)


def test_a_few_frames_stand_for_all_the_padding(recogniser):
    samples = speech("american_m1", 3)
    whole, short = (recogniser._encode(samples, stride).frames for stride in (1, PADDING_STRIDE))
    assert len(whole) == 1500 and len(short) < 250
    embedded = recogniser.encoder.embed(np.pad(samples, (200, 40)))
    [unpadded] = recogniser.encoder([embedded], recogniser.encoder_norm)
    errors = [np.linalg.norm(frames[:150] - whole[:150]) for frames in (short, unpadded)]
    assert errors[0] < 0.8 * errors[1]


def test_a_piece_is_heard_the_same_in_any_batch(recogniser):
    pieces = [speech("american_m1", 3), speech("english_f2", 1), speech("scottish_m3", 2)]
    for together, piece in zip(recogniser(pieces), pieces, strict=True):
        assert dict(together.words) == pytest.approx(dict(recogniser([piece])[0].words), abs=1e-3)


def test_a_repeated_phrase_is_heard_as_often_as_it_is_said(recogniser):
    phrase = np.pad(speech("american_m1", 2), RATE // 4)
    [once], [often] = recogniser([phrase]), recogniser([np.tile(phrase, 8)])
    word = max((word.strip(".,") for word, _ in once.words), key=len)
    assert str(often.words).count(word) == 8 and often.languages["en"] > 0.9


def transcript(recogniser, text, probabilities, no_speech=0.0):
    first = np.full(recogniser.no_speech + 1, 1e-6)
    first[recogniser.no_speech] = no_speech
    tokens = [*recogniser.tokenizer.encode(text, add_special_tokens=False).ids, recogniser.end]
    return recogniser._transcript(tokens, probabilities, first)


@pytest.mark.parametrize("no_speech, sureness, kept", [(0.9, 0.5, 1), (0.1, 0.2, 1), (0.9, 0.2, 0)])
def test_silence_needs_both_of_openais_signs(recogniser, no_speech, sureness, kept):
    assert len(transcript(recogniser, " yes", [sureness] * 2, no_speech).words) == kept


def test_a_words_probability_is_the_mean_over_its_letters_tokens(recogniser):
    assert transcript(recogniser, " birdz.", [0.25, 0.75, 0.1, 1]).words == [("birdz.", 0.5)]


def test_noise_hum_and_music_get_no_words(recogniser):
    time, random = np.arange(12 * RATE) / RATE, np.random.default_rng(0)
    notes = 220 * 2 ** (random.choice([0, 2, 4, 7, 9, 12], 36) / 12)[(3 * time).astype(int)]
    tune = sum(np.sin(2 * np.pi * k * notes * time) / k for k in range(1, 6))
    sounds = random.normal(size=len(time)), np.sin(100 * np.pi * time), tune / (1 + 3 * time % 1)
    heard = recogniser([0.05 * sound for sound in sounds])
    assert [as_text(spoken(own.words)) for own in heard] == ["", "", ""]


def test_languages_and_folders_that_it_cannot_use_are_named(tmp_path):
    assert find_recogniser(TINY, "cmn")[1] == "zh"
    with pytest.raises(UserError, match="cannot transcribe the language eo"):
        find_recogniser(TINY, "eo")
    with pytest.raises(UserError, match="is not a Whisper"):
        find_recogniser(str(tmp_path), "en")
