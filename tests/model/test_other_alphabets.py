"""The built-in extractor knows ARPAbet, and a lexicon may write English in the IPA."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.model.extractors.extractor import BUILTIN
from accentkaldi.model.reference.reference import Reference
from accentkaldi.model.storage import schema
from accentkaldi.model.tokens.table import Tokens

ARPABET = {"that": "DH AE T", "bird": "B ER D", "is": "IH Z", "red": "R EH D"}
BRITISH = {"that": "ð a t", "bird": "b ɜː d", "is": "ɪ z", "red": "ɹ ɛ d"}


def measured(lexicon):
    extractor, text = schema.load_extractor(BUILTIN), (*lexicon,) * 5
    said = [(n, word, phone) for n, word in enumerate(text) for phone in lexicon[word].split()]
    units = pd.DataFrame(said, columns=["slot", "word", "phone"])
    table = units.rename(columns={"slot": "position"}).reset_index(names="unit")
    table = table.assign(speaker="ann", utterance="u", start=0, end=10)
    width = len(extractor.model.phones.projection.axes)
    vectors = np.random.default_rng(0).standard_normal((len(table), width), np.float32)
    voices = pd.DataFrame({"pitch": 200.0, "snr_db": 30.0}, ["ann"])
    tokens = replace(Tokens(table, units, voices, vectors, extractor.front_end), extractor=BUILTIN)
    corpus = Corpus([Utterance("u", "ann", "ann", "ann", "", 0, 9, text, "", 1)], 8000)
    return Reference.fit(corpus, tokens).strengths.loc["ann", ["strength", "seconds"]].to_list()


def test_the_same_sounds_have_the_same_strength_in_either_alphabet():
    strength, seconds = measured(BRITISH)
    assert [strength, seconds] == pytest.approx(measured(ARPABET)) and seconds == 5.5
