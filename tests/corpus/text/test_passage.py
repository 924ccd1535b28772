import random

from accentkaldi.corpus.text import passage
from accentkaldi.corpus.utterances import Utterance

SENTENCES = [(f"first{n}", f"second{n}") for n in range(12)]


def readings(speakers):
    """Each sentence in a file of its own, shuffled as Kaldi's ids shuffle them."""
    utterances = [
        Utterance(f"{name}{n}", name, name, f"{name}/{n}", "", 0, 1, words, "", 1)
        for name in speakers
        for n, words in enumerate(SENTENCES)
        if (name, n) != ("a", 3)
    ]
    random.Random(0).shuffle(utterances)
    return utterances


def test_a_passage_in_several_files_keeps_its_order_for_audio_and_transcripts():
    in_order = [word for sentence in SENTENCES for word in sentence]
    assert passage.find_passage(readings("abc")).words == in_order
    assert passage.words_of_transcripts(readings("abc")) == tuple(in_order)


def test_a_passage_too_large_for_its_readers_gives_way_to_phone_types(monkeypatch):
    monkeypatch.setattr(passage, "MOST_READ_WORDS", 80)
    assert passage.find_passage(readings("abc")) and not passage.find_passage(readings("abcd"))
