"""`Identifier`: an extractor that stays loaded, and names the accent of any recording."""

import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from math import isnan, nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from accentkaldi.accent_id import audio
from accentkaldi.accent_id.excerpts import duration
from accentkaldi.accent_id.hearing import DIVIDED, Hearing, Rules, hear
from accentkaldi.accent_id.tables import flags
from accentkaldi.accent_id.work import Models, Work
from accentkaldi.cores import CORES
from accentkaldi.corpus.audio.decoding import Unusable
from accentkaldi.corpus.listing import Clip, Source
from accentkaldi.errors import UserError
from accentkaldi.model.extractors import identification
from accentkaldi.model.extractors.extractor import Extractor
from accentkaldi.model.strength import PERCENTILES
from accentkaldi.neural import devices
from accentkaldi.neural.checkpoint import Checkpoint
from accentkaldi.pipeline.extractors import checkpoint_for, open_extractor
from accentkaldi.store.settings import DEVICES

if TYPE_CHECKING:
    from accentkaldi.neural.encoder import Encoder

MAIN_VOICE = "main voice only"
BATCH_SECONDS = 30  # for each thread
_NUMBERS = ("probability", "strength", "strength_low", "strength_high", "seconds", *PERCENTILES)


@dataclass(frozen=True, eq=False)
class Identification:
    """What was found of one recording. Where it has no accent, `flags` says why."""

    accent: str | None = None
    probability: float = nan
    probabilities: dict[str, float] = field(default_factory=dict, repr=False)
    strength: float = nan
    strength_low: float = field(default=nan, repr=False)
    strength_high: float = field(default=nan, repr=False)
    native_percentile: float = field(default=nan, repr=False)  # the share whose strength is lower
    learner_percentile: float = field(default=nan, repr=False)
    seconds: float = 0.0  # of speech, without pauses
    flags: str = ""
    vector: np.ndarray | None = field(default=None, repr=False)  # of length 1
    extractor: int | None = field(default=None, repr=False)  # a digest of what gave the vector
    voices: tuple["Identification", ...] = ()  # if it was divided: of each that says enough
    point: np.ndarray | None = field(
        default=None, repr=False
    )  # for `similarity`, if it says enough


class Similarity(NamedTuple):
    similarity: float  # the inner product of the two vectors
    same_accent: float  # a probability


class Identifier:
    """Its models are loaded once, when they are first needed. Threads may share it.

    `extractor` is "builtin", "open", or the folder of a run, a reference or an enrolment. The
    keywords are the options of `accentkaldi identify`, but `threads` stands for --nj.
    """

    def __init__(
        self,
        extractor: str | Path = "builtin",
        *,
        one_speaker: bool = False,
        all_english: bool = False,
        device: str = "auto",
        threads: int | None = None,
        neural_model: str | Path | None = None,
    ) -> None:
        self.threads = CORES if threads is None else threads
        if self.threads < 1:
            raise UserError("--nj, or `threads`, must be at least 1.")
        self.rules, self.extractor = Rules(one_speaker, all_english), _usable(extractor)
        assert self.extractor.front_end.speech_model
        self.digest = _digest(self.extractor)
        self.checkpoint = checkpoint_for(self.extractor.front_end.speech_model, neural_model)
        load = partial(_encoder, self.checkpoint, _gpu(device), self.threads)
        self.models = Models(self.extractor, load)
        self._blas = ThreadpoolController()
        self._again = partial(
            Identifier, extractor, one_speaker=one_speaker, all_english=all_english,
            device=device, threads=threads, neural_model=neural_model,
        )  # fmt: skip

    def identify(self, recording: Any, rate: int | None = None) -> Any:
        """The `Identification` of a path, an array with its rate, or a Hugging Face audio dict.

        A list of those gives a list. In it, an array can have a rate of its own as (array, rate).
        """
        if audio.is_list(recording):
            return list(self.each(recording, rate))
        try:
            return self._identify(recording, rate)
        except Unusable as problem:
            name = recording if isinstance(recording, (str, Path)) else "The recording"
            raise UserError(f"{name} cannot be used: {problem}.") from None

    def each(
        self, recordings: Sequence[Any], rate: int | None = None, strict: bool = True
    ) -> Iterator[Identification]:
        """In order, from several threads. Unless `strict`, a bad file only has that in `flags`."""

        def lenient(recording: Any, rate: int | None) -> Identification:
            try:
                return self._identify(recording, rate)
            except Unusable as problem:
                return Identification(flags=str(problem))

        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(
                partial(self.identify if strict else lenient, rate=rate), recordings
            )

    def similarity(self, a: Identification, b: Identification) -> Similarity:
        """Of two of this extractor's results. Both are NaN unless each has a second of speech."""
        if not (isinstance(a, Identification) and isinstance(b, Identification)):
            raise UserError("`similarity` takes two results of `identify`.")
        if {a.extractor, b.extractor} - {None, self.digest}:
            raise UserError("`similarity` takes results of this Identifier's own extractor.")
        if a.point is None or b.point is None or a.vector is None or b.vector is None:
            return Similarity(nan, nan)
        same = nan
        if self.extractor.back_end:
            [same] = identification.same_accent(self.extractor, a.point[None], b.point[None])
        return Similarity(float(a.vector @ b.vector), float(same))

    def hear(self, clips: Sequence[Clip], work: Work, per_speaker: float | None = None) -> Hearing:
        """The part of the method that needs audio, for one recording or for a whole corpus."""
        rules = replace(self.rules, per_speaker=per_speaker) if per_speaker else self.rules
        return hear(clips, work, rules)

    def __reduce__(self) -> tuple[Any, ...]:
        """`datasets.map` hashes what it calls, and sends it to other processes."""
        return self._again, ()

    def _identify(self, recording: Any, rate: int | None) -> Identification:
        # BLAS's threads would only spin on products so small, and double the CPU time.
        with self._blas.limit(limits=1), audio.opened(recording, rate) as sound:
            work = Work(self.models, BATCH_SECONDS * self.threads, lambda *_: nullcontext(sound))
            hearing = self.hear([Clip(Source(""), "", "", None)], work)
            found = self._results(hearing)
        is_most = duration(hearing.speech) > sum(hearing.doubtful_seconds.values())
        if hearing.divided and len(found) == 1 and is_most:  # as when a lone voice is doubted
            return replace(found[0], flags="; ".join(filter(None, [MAIN_VOICE, found[0].flags])))
        if hearing.divided:
            return Identification(flags=DIVIDED, voices=tuple(found))
        return found[0] if found else Identification(flags=next(iter(hearing.skipped.values())))

    def _results(self, hearing: Hearing) -> list[Identification]:
        if not hearing.speech:
            return []
        summaries, owners = (
            map(hearing.summary, hearing.speech),
            (u.speaker for u in hearing.speech),
        )
        answers = identification.identify(self.extractor, list(summaries), list(owners))
        rows, results = answers.table.to_dict("records"), []
        for number, (row, flag) in enumerate(zip(rows, flags(answers.table), strict=True)):
            chances = answers.probabilities.iloc[number].to_dict()
            says_enough = row["seconds"] >= identification.LEAST_SECONDS
            found = Identification(
                accent=row["accent"] if isinstance(row["accent"], str) else None,
                probabilities={name: p for name, p in chances.items() if not isnan(p)},
                flags=str(flag),
                extractor=self.digest,
                vector=answers.embeddings.to_numpy()[number],
                point=answers.points.to_numpy()[number] if says_enough else None,
                **{name: row[name] for name in _NUMBERS},
            )
            results.append(found)
        return results


def _usable(name: str | Path) -> Extractor:
    extractor = open_extractor(name)
    if not extractor.front_end.classifier:
        raise UserError(
            f"The reference {name} cannot measure speech with no text, since it has no phone "
            "classifier. Make it again, with a speech model's --features, or use `place`."
        )
    return extractor


def _digest(extractor: Extractor) -> int:
    """Of the space that its vectors are in. An enrolment has the same factors, and other means."""
    means = extractor.back_end.means.tobytes() if extractor.back_end else b""
    return zlib.crc32(extractor.vectors_by.factors.loadings.tobytes() + means)


def _gpu(device: str) -> str | None:
    if device not in DEVICES:
        raise UserError(f"The device must be one of {', '.join(DEVICES)}, and not {device!r}.")
    count = devices.require_gpus if device == "cuda" else devices.count_gpus
    return "cuda:0" if device != "cpu" and count() else None


def _encoder(checkpoint: Checkpoint, gpu: str | None, threads: int) -> "Encoder":
    from accentkaldi.neural.encoder import Encoder  # a repeated command has no need of it

    return Encoder(checkpoint, gpu, threads)
