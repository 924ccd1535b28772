"""The word and phone times that a corpus's own transcripts give, from stage 0 to the aligner."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from accentkaldi.corpus.kaldi_data import utterance_id
from accentkaldi.corpus.listing import Clip
from accentkaldi.corpus.transcripts.textgrid_alignments import in_lexicon_phones, words_during
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.kaldi.lang import Lang
from accentkaldi.kaldi.word_times import Times, read_times, write_times
from accentkaldi.store import paths


def write_own_times(out: Path, clips: list[Clip], utterances: list[Utterance]) -> None:
    given = {utterance_id(clip): clip.times for clip in clips if clip.times}
    shards: dict[int, Times] = defaultdict(dict)
    for u in utterances:
        if u.id in given:
            shards[u.shard][u.id] = words_during(given[u.id], u)
    for number, times in shards.items():
        write_times(out / paths.OWN_TIMES, number, times)


def read_own_times(out: Path, shard: int, lang: Lang) -> Times:
    """A word that the lexicon lacks stays unmeasured, whatever phones it was given."""
    times = in_lexicon_phones(read_times(out / paths.OWN_TIMES, shard), lang.phones)
    return {
        key: [word if word.word in lang.lexicon else replace(word, phones=()) for word in words]
        for key, words in times.items()
    }
