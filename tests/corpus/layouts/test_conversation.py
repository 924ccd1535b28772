"""Channels and overlap."""

import numpy as np
import pytest

ANN, BOB = ("Ann", (0, 5, "good morning")), ("Bob", (4, 9, "good night"))
TIME = np.arange(10 * 16000) / 16000


def voice(start, end, seed):
    """Noise that swells at a pace of its own."""
    swell = np.where(np.sin(TIME * (7 + 4 * seed)) > 0, 0.1, 0.01)
    loudness = np.where((start <= TIME) & (end > TIME), swell, 0.0005)
    return np.random.default_rng(seed).normal(size=len(TIME)) * loudness


def likeness(corpus, speaker, samples):
    (utterance,) = (u for u in corpus.utterances if u.speaker == speaker)
    heard = corpus.samples(utterance)
    return np.corrcoef(heard, samples[round(utterance.start * 16000) :][: len(heard)])[0, 1]


@pytest.mark.parametrize("order", [1, -1])
def test_each_is_heard_from_their_own_microphone(corpus, order):
    ann, bob = voice(0, 5, 1), voice(4, 9, 2)
    corpus.add("talk.wav", np.stack([ann + bob / 10, (bob + ann / 10) / 8][::order], 1))
    corpus.add_grid("talk.TextGrid", ANN, BOB)
    corpus.prepare(text=None)
    assert min(likeness(corpus, "Ann", ann), likeness(corpus, "Bob", bob)) > 0.99
    assert not any(u.overlaps for u in corpus.utterances)


def test_where_loudness_does_not_tell_the_order_of_tiers_does_and_says_so(corpus):
    corpus.add("talk.wav", np.stack([voice(0, 10, 1), voice(0, 10, 2)], 1))
    corpus.add_grid("talk.TextGrid", ANN, ("Bob", (0.2, 4.5, "good night")))
    assert [clip.channel for clip in corpus.list()] == [0, 1]
    assert "Ann on 0, Bob on 1; by the order of the tiers" in corpus.said


@pytest.mark.parametrize("right", [(1, 1), (0.7, 1.4), (0, 0)])
def test_shared_microphones_are_not_split_and_overlap_is_marked(corpus, right):
    ann, bob = voice(0, 5, 1), voice(4, 9, 2) / 4
    corpus.add("talk.wav", np.stack([ann + bob, right[0] * ann + right[1] * bob], 1))
    corpus.add_grid("talk.TextGrid", ANN, BOB)
    assert [(c.channel, c.overlaps) for c in corpus.list()] == [(None, ((4, 5),))] * 2
    assert corpus.list(exclude=("Bob",))[0].overlaps == ((4, 5),)
    assert "Ann (1.0 s)" in corpus.said


def test_the_fifth_field_of_segments_is_the_channel(corpus):
    ann, bob = voice(0, 10, 1), voice(0, 10, 2)
    corpus.add("talk.wav", np.stack([bob, ann], 1))
    corpus.write("wav.scp", "talk talk.wav")
    corpus.write("segments", "a talk 0 5 1\nb talk 0 5 0\nc talk 5 6 2\nd talk 7 8 A")
    corpus.write("utt2spk", "a Ann\nb Bob\nc Cy\nd Di")
    corpus.prepare()
    assert min(likeness(corpus, "Ann", ann), likeness(corpus, "Bob", bob)) > 0.99
    assert "no channel 2" in corpus.skipped["talk.wav [c]"] and len(corpus.skipped) == 2


def test_timed_words_are_cut_away_from_another_voice(corpus):
    corpus.add("talk.wav", voice(0, 10, 1))
    words = [(n, n + 1, word) for n, word in enumerate(["one", "two", "three", "four"], 1)]
    corpus.add_grid("talk.TextGrid", ("Ann - words", *words), ("Bob", (3.4, 3.9, "mhm")))
    assert corpus.turns() == [("Ann", 0.8, 3, "one two"), ("Ann", 4, 5.2, "four")]
    assert "[Bob, 3.40 to 3.90 s]: another speaker is heard" in corpus.said
    assert not corpus.findings.lost
