"""Two real conversations, from their files to the aligned phones."""

from functools import cache

from accentkaldi.cli.main import main
from accentkaldi.corpus.transcripts.timed_files import read_tiers
from accentkaldi.store.inputs import read_alignments
from accentkaldi.store.prepared import read_utterances


def test_each_speaker_is_measured_from_their_own_speech_at_the_given_times(shared, tmp_path):
    folder, out = shared / "data/interviews", tmp_path / "run"
    assert main(["run", str(folder), "--out", str(out), "--stop-stage", "5", "--nj", "1"]) == 0
    utterances, table = {u.id: u for u in read_utterances(out)}, read_alignments(out).table
    assert table["speaker"].nunique() == 4
    errors, tiers_of = [], cache(read_tiers)
    for token in table.itertuples():
        utterance = utterances[token.utterance]
        start, end = utterance.start + token.start / 100, utterance.start + token.end / 100
        for tier in tiers_of(folder / f"{utterance.name}.TextGrid"):
            owner, kind = tier.name.split(" - ")
            if utterance.speaker.endswith(owner) and kind.startswith("phone"):
                errors.append(min(abs(turn.start - start) for turn in tier.turns))
            elif not utterance.speaker.endswith(owner):
                assert all(min(end, b) - max(start, a) < 0.025 for a, b, _ in tier.turns)
    assert len(errors) > 250 and sum(error < 0.015 for error in errors) > 0.9 * len(errors)
