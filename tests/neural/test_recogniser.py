"""Our Whisper against that of transformers, and on audio with no speech in it."""

import numpy as np
import pytest
import soundfile
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from accentkaldi import demo
from accentkaldi.corpus.automatic_text import as_text, spoken
from accentkaldi.errors import UserError
from accentkaldi.neural.recogniser import RATE, Recogniser
from accentkaldi.neural.recogniser_files import find_recogniser

TINY = "openai/whisper-tiny"


def test_it_gives_the_words_and_probabilities_of_transformers():
    folder, language = find_recogniser(TINY, "en")
    ours = Recogniser(folder, language, eight_bits=False)
    samples = soundfile.read(demo.AUDIO / "american_m1.ogg", dtype="float32")[0][: 3 * RATE]
    with torch.inference_mode():
        tokens, probabilities = zip(*ours._decode(ours._encode(samples), 30), strict=True)
        mel = WhisperFeatureExtractor()(samples, sampling_rate=RATE, return_tensors="pt")
        theirs = WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
        logits = theirs(**mel, decoder_input_ids=torch.tensor([[*ours.prompt, *tokens]])).logits
    best = logits[0, len(ours.prompt) - 1 : -1, : ours.end + 1].softmax(1).max(1)
    assert best.indices.tolist() == list(tokens)
    assert best.values.tolist() == pytest.approx(probabilities, abs=1e-3)
    assert "Thursday" in ours.tokenizer.decode(list(tokens))


def test_noise_hum_and_music_get_no_words():
    recogniser, time = Recogniser(*find_recogniser(TINY, "en")), np.arange(12 * RATE) / RATE
    random = np.random.default_rng(0)
    notes = 220 * 2 ** (random.choice([0, 2, 4, 7, 9, 12], 36) / 12)[(3 * time).astype(int)]
    tune = sum(np.sin(2 * np.pi * k * notes * time) / k for k in range(1, 6))
    sounds = random.normal(size=len(time)), np.sin(100 * np.pi * time), tune / (1 + 3 * time % 1)
    assert [as_text(spoken(recogniser(0.05 * sound))) for sound in sounds] == ["", "", ""]


def test_languages_and_folders_that_it_cannot_use_are_named(tmp_path):
    assert find_recogniser(TINY, "cmn")[1] == "zh"
    with pytest.raises(UserError, match="cannot transcribe the language eo"):
        find_recogniser(TINY, "eo")
    with pytest.raises(UserError, match="is not a Whisper"):
        find_recogniser(str(tmp_path), "en")
