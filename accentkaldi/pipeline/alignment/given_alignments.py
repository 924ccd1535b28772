"""`--align-model`: word and phone times from a lab's Kaldi system, or from its TextGrids."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import soundfile

from accentkaldi.corpus.text.lexicon import Lexicon, phones_of
from accentkaldi.corpus.transcripts.textgrid_alignments import find_textgrids, read_alignments
from accentkaldi.corpus.utterances import Shard, Utterance, by_speaker, into_shards, wav_file
from accentkaldi.errors import UserError, first_few
from accentkaldi.files import has_record, read_json, write_json
from accentkaldi.kaldi.lab.aligner import LabAligner
from accentkaldi.kaldi.word_times import Times, gather_times, write_times
from accentkaldi.pipeline.stage import HERE, Run, utterances_of
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_band

log = logging.getLogger(__name__)

MOST_UNSPELT = 0.1  # share of the spoken words that the system may lack the phones for


def given_alignments(run: Run, utterances: Sequence[Utterance], lexicon: Lexicon) -> Times:
    """By utterance id. One that cannot be aligned, or has no TextGrid, is absent."""
    directory = run.settings.align_model
    if directory is None or not directory.is_dir():
        raise UserError(f"--align-model {directory} is not a folder. Check the path.")
    if _holds_textgrids(directory):
        return read_alignments(directory, utterances, phones_of(lexicon))

    _check(run, LabAligner(directory, lexicon), utterances, lexicon)
    write_json(run.out / paths.LAB_TIMES / "lexicon.json", lexicon)
    shards = into_shards(utterances)
    run.spread(paths.log(paths.LAB_TIMES, "align"), _align_shard, shards, directory=str(directory))
    return gather_times(run.out / paths.LAB_TIMES, utterances)


def check_align_model(directory: Path | None) -> None:
    """Raise UserError unless it is an earlier run, TextGrids, or a Kaldi system that we read."""
    if directory and not has_record(directory) and not _holds_textgrids(directory):
        LabAligner(directory, {})


def _holds_textgrids(directory: Path) -> bool:
    return not (directory / "final.mdl").exists() and bool(find_textgrids(directory))


def _check(
    run: Run, aligner: LabAligner, utterances: Sequence[Utterance], lexicon: Lexicon
) -> None:
    counts = Counter(word for u in utterances for word in u.words if word in lexicon)
    unspelt = [word for word in counts if word not in aligner.lexicon]
    missing = first_few(sorted(aligner.missing_phones))
    if sum(counts[word] for word in unspelt) > MOST_UNSPELT * counts.total():
        raise UserError(
            f"The system in {run.settings.align_model} lacks these phones of the lexicon: "
            f"{missing}. Give --lexicon the lexicon that it was trained with."
        )
    if unspelt:
        log.warning("  The system lacks %s, so it takes for noise: %s", missing, first_few(unspelt))
    rate = read_band(run.out)[0]
    if rate < aligner.pipeline.rate:
        log.warning(
            "  The system was trained at %g Hz and the audio is at %d Hz. "
            "Its alignments may be poor: look at some TextGrids.",
            aligner.pipeline.rate, rate,
        )  # fmt: skip


def _align_shard(shard: Shard, directory: str) -> None:
    found: Times = {}
    for said in by_speaker(utterances_of(shard)).values():
        files = (wav_file(HERE / paths.WAVS, u.id) for u in said)
        audio, rates = zip(*(soundfile.read(file, dtype="int16") for file in files), strict=True)
        scaled = [samples.astype("float32") for samples in audio]
        aligned = _aligner(directory).align([u.words for u in said], scaled, rates[0])
        found |= {u.id: words for u, words in zip(said, aligned, strict=True)}
    write_times(HERE / paths.LAB_TIMES, shard[0], found)


@cache
def _aligner(directory: str) -> LabAligner:
    return LabAligner(Path(directory), read_json(HERE / paths.LAB_TIMES / "lexicon.json"))
