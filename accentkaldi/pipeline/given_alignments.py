"""`--align-model`: word and phone times from a lab's Kaldi system, or from its TextGrids."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from functools import cache
from pathlib import Path

import soundfile

from accentkaldi.corpus.intervals import SpokenWord
from accentkaldi.corpus.lexicon import Lexicon
from accentkaldi.corpus.listing import some
from accentkaldi.corpus.textgrid_alignments import find_textgrids, read_alignments
from accentkaldi.corpus.utterances import AUDIO, Utterance
from accentkaldi.errors import UserError
from accentkaldi.files import read_json, write_json
from accentkaldi.kaldi.lab.aligner import Aligner
from accentkaldi.pipeline.directory import RECORD
from accentkaldi.pipeline.run import Run
from accentkaldi.pipeline.shards import HERE, Shard, into_shards, utterances_of

log = logging.getLogger(__name__)

FOLDER = "exp/given"
MOST_UNSPELT = 0.1  # share of the spoken words that the system may lack the phones for


def given_alignments(
    run: Run, utterances: Sequence[Utterance], lexicon: Lexicon
) -> dict[str, list[SpokenWord]]:
    """By utterance id. One that cannot be aligned, or has no TextGrid, is absent."""
    directory = run.settings.align_model
    if directory is None or not directory.is_dir():
        raise UserError(f"--align-model {directory} is not a folder. Check the path.")
    if _holds_textgrids(directory):
        phones = {phone for forms in lexicon.values() for form in forms for phone in form}
        return read_alignments(directory, utterances, phones)

    _check(run, Aligner(directory, lexicon), utterances, lexicon)
    write_json(run.out / FOLDER / "lexicon.json", lexicon)
    shards = into_shards(utterances)
    run.spread(f"{FOLDER}/log/align", _align_shard, shards, directory=str(directory))
    return {
        key: [SpokenWord(w, a, b, tuple(map(tuple, phones))) for w, a, b, phones in words]
        for number, _ in shards
        for key, words in read_json(run.out / FOLDER / f"words.{number}.json").items()
        if words
    }


def check_align_model(directory: Path | None) -> None:
    """Raise UserError unless it is an earlier run, TextGrids, or a Kaldi system that we read."""
    if directory and not (directory / RECORD).exists() and not _holds_textgrids(directory):
        Aligner(directory, {})


def _holds_textgrids(directory: Path) -> bool:
    return not (directory / "final.mdl").exists() and bool(find_textgrids(directory))


def _check(run: Run, aligner: Aligner, utterances: Sequence[Utterance], lexicon: Lexicon) -> None:
    counts = Counter(word for u in utterances for word in u.words if word in lexicon)
    unspelt = [word for word in counts if word not in aligner.lexicon]
    missing = some(sorted(aligner.missing_phones))
    if sum(counts[word] for word in unspelt) > MOST_UNSPELT * counts.total():
        raise UserError(
            f"The system in {run.settings.align_model} lacks these phones of the lexicon: "
            f"{missing}. Give --lexicon the lexicon that it was trained with."
        )
    if unspelt:
        log.warning("  The system lacks %s, so it takes for noise: %s", missing, some(unspelt))
    rate = read_json(run.out / AUDIO)["sample_rate"]
    if rate < aligner.front_end.rate:
        log.warning(
            "  The system was trained at %g Hz and the audio is at %d Hz. "
            "Its alignments may be poor: look at some TextGrids.",
            *(aligner.front_end.rate, rate),
        )


def _align_shard(shard: Shard, directory: str) -> None:
    by_speaker = defaultdict(list)
    found: dict[str, list] = {}
    for utterance in utterances_of(shard):
        by_speaker[utterance.speaker_id].append(utterance)
    for own in by_speaker.values():
        audio, rates = zip(*(soundfile.read(u.wav, dtype="int16") for u in own), strict=True)
        scaled = [samples.astype("float32") for samples in audio]
        aligned = _aligner(directory).align([u.words for u in own], scaled, rates[0])
        found |= {u.id: list(map(astuple, words)) for u, words in zip(own, aligned, strict=True)}
    write_json(HERE / FOLDER / f"words.{shard[0]}.json", found)


@cache
def _aligner(directory: str) -> Aligner:
    return Aligner(Path(directory), read_json(HERE / FOLDER / "lexicon.json"))
