"""Who speaks when: the turns in which each voice of a recording is surely heard alone.

The segmentation model finds speech and overlap, and tells voices apart within ten seconds. The
voice encoder links them over the whole recording. Each misses changes of voice that the other
hears, so speech is cut into short chunks, and those are clustered by the evidence of both.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from accentkaldi.analysis.profiles import directions
from accentkaldi.corpus.utterances import Span
from accentkaldi.grouping import in_batches
from accentkaldi.neural.voice_models import (
    FRAME_SECONDS,
    Segmentation,
    VoiceEncoder,
    Window,
    by_frame,
)

SHORTEST_CHUNK_SECONDS, LONGEST_CHUNK_SECONDS = 0.4, 1.6
CHUNK_PAUSE_SECONDS, TURN_PAUSE_SECONDS = 0.5, 5  # a longer pause ends a chunk, or a turn
MARGIN_SECONDS = 0.25  # of silence are kept around a turn
MOST_VOICES = 10
BATCH = 32  # chunks that are encoded together
# Similarity is a cosine, less this weight times the segmentation's chance of two speakers.
SEGMENTATION_WEIGHT = 0.25
# Clusters are one voice from the first similarity, and two below the second. Between the two,
# nothing is sure, so the smaller cluster is left out.
SAME_VOICE, ANOTHER_VOICE = 0.89, 0.86
# A few words differ from each other more than sentences do, and are seldom two people's. So in a
# recording with no more speech than this and no overlap, clusters are one voice far sooner.
BRIEF_SECONDS, SAME_BRIEF_VOICE = 8, 0.7
SURE_BY = 0.05  # how much more similar a chunk must be to its own voice than to any other
NOISE_SECONDS = 0.45  # with so little speech, half of an embedding's variance is chance
# A voice beside the main one needs the first of these, and the second or that share of the main.
LEAST_SECONDS, AMPLE_SECONDS, LEAST_SHARE = 4, 10, 0.2

SILENT, ALONE, OVERLAP = range(3)  # the kinds of frame
NOBODY, DOUBTFUL = -1, -2  # in place of a voice's number


class Diariser:
    def __init__(self, segmentation: Path, encoder: Path) -> None:
        self.segmentation, self.encoder = Segmentation(segmentation), VoiceEncoder(encoder)

    def __call__(self, samples: np.ndarray) -> tuple[list[list[Span]], float]:
        """From mono samples at 16 kHz: the turns of each voice that says enough, in the order in
        which they are first heard; and the seconds of speech that are left out."""
        windows = self.segmentation(samples)
        kinds = _kinds(windows)
        owners = np.array([NOBODY, 0, DOUBTFUL])[kinds]
        if len(chunks := _chunks(kinds, windows)) > 1:
            frames = by_frame(samples)
            batches = in_batches((frames[chunk].ravel() for chunk in chunks), lambda _: 1, BATCH)
            vectors = np.vstack([self.encoder(batch) for batch in batches])
            evidence = Chunks.gather(chunks, vectors, windows)
            brief = evidence.seconds.sum() <= BRIEF_SECONDS and OVERLAP not in kinds
            labels = evidence.voices(SAME_BRIEF_VOICE if brief else SAME_VOICE)
            if labels.any():  # so speech that is too short to judge may be another's
                owners[kinds == ALONE] = DOUBTFUL
                for chunk, label in zip(chunks, labels, strict=True):
                    owners[chunk] = label
        turns = (_turns(owners, voice) for voice in range(MOST_VOICES))
        return sorted(filter(None, turns)), float((owners == DOUBTFUL).sum() * FRAME_SECONDS)


@dataclass(frozen=True)
class Chunks:
    seconds: np.ndarray  # (chunks,)
    vectors: np.ndarray  # (chunks, width)
    pairs: np.ndarray  # (2, pairs): chunks that lie in one window
    apart: np.ndarray  # (pairs,): the segmentation's chance that two people speak them

    @classmethod
    def gather(
        cls, chunks: list[np.ndarray], vectors: np.ndarray, windows: list[Window]
    ) -> "Chunks":
        middles, pairs, apart = np.array([chunk[len(chunk) // 2] for chunk in chunks]), [], []
        for first, chances in windows:
            inside = np.arange(*np.searchsorted(middles, [first, first + len(chances)]))
            speakers = np.zeros((len(inside), 3))
            for row, number in enumerate(inside):
                speakers[row] = chances.take(chunks[number] - first, 0, mode="clip")[:, 1:4].sum(0)
            speakers /= speakers.sum(1, keepdims=True)
            others = np.nonzero(~np.eye(len(inside), dtype=bool))
            pairs.append(inside[np.stack(others)])
            apart.append(1 - (speakers @ speakers.T)[others])
        seconds = np.array([len(chunk) * FRAME_SECONDS for chunk in chunks])
        return cls(seconds, vectors, np.hstack(pairs), np.hstack(apart))

    def voices(self, same_voice: float) -> np.ndarray:
        """The voice of each chunk, or DOUBTFUL."""
        labels, centres, between = self._clusters(same_voice)
        apart = self._apart(np.arange(len(labels)), labels)
        similar = self.vectors @ centres.T - SEGMENTATION_WEIGHT * apart
        sure = (similar > similar.max(1, keepdims=True) - SURE_BY).sum(1) == 1
        labels = similar.argmax(1)
        seconds = np.bincount(labels, self.seconds * sure, len(centres))
        least = np.clip(LEAST_SHARE * seconds.max(), LEAST_SECONDS, AMPLE_SECONDS)
        like_a_larger = ((between >= ANOTHER_VOICE) & (seconds > seconds[:, None])).any(1)
        measured = (seconds >= min(least, seconds.max())) & ~like_a_larger
        return np.where(sure & measured[labels], labels, DOUBTFUL)

    def _clusters(self, same_voice: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Ward's, of which the two most similar are merged for as long as they are one voice.

        Returns each chunk's cluster, the clusters' centres, and their similarities.
        """
        labels = fcluster(linkage(self.vectors, "ward"), MOST_VOICES, "maxclust")
        while True:
            labels = np.unique(labels, return_inverse=True)[1]
            weights = np.eye(labels.max() + 1)[labels].T * self.seconds
            centres = directions(weights @ self.vectors)
            # Spearman's correction for attenuation: chance lowers the cosines of small clusters.
            longer = centres * np.sqrt(1 + NOISE_SECONDS / weights.sum(1, keepdims=True))
            similar = longer @ longer.T - SEGMENTATION_WEIGHT * self._apart(labels, labels)
            np.fill_diagonal(similar, 0)
            if similar.max() < same_voice:
                return labels, centres, similar
            kept, merged = np.unravel_index(similar.argmax(), similar.shape)
            labels[labels == merged] = kept

    def _apart(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The mean of `apart` between the groups of two labellings, shrunk towards none."""
        first, second = self.pairs
        weights = self.seconds[first] * self.seconds[second]
        totals = np.zeros((rows.max() + 1, columns.max() + 1, 2))
        np.add.at(totals, (rows[first], columns[second]), np.c_[weights * self.apart, weights])
        return totals[..., 0] / (totals[..., 1] + 1)


def _kinds(windows: list[Window]) -> np.ndarray:
    totals = np.zeros((windows[-1][0] + len(windows[-1][1]), 3))
    for first, chances in windows:
        totals[first : first + len(chances)] += np.add.reduceat(chances, [0, 1, 4], 1)
    return totals.argmax(1)


def _chunks(kinds: np.ndarray, windows: list[Window]) -> list[np.ndarray]:
    """The frames of short runs of speech in which no window hears a change of speaker."""
    alone = np.flatnonzero(kinds == ALONE)
    breaks = np.diff(alone) * FRAME_SECONDS > CHUNK_PAUSE_SECONDS
    breaks |= np.diff(np.cumsum(kinds == OVERLAP)[alone]) > 0
    for first, chances in windows:
        a, b = np.searchsorted(alone, [first, first + len(chances)])
        breaks[a : max(a, b - 1)] |= np.diff(chances[alone[a:b] - first, 1:4].argmax(1)) != 0
    return [
        chunk
        for run in np.split(alone, np.flatnonzero(breaks) + 1)
        if (seconds := len(run) * FRAME_SECONDS) >= SHORTEST_CHUNK_SECONDS
        for chunk in np.array_split(run, 1 + int(seconds / LONGEST_CHUNK_SECONDS))
    ]


def _turns(owners: np.ndarray, voice: int) -> list[Span]:
    """A turn goes on over a pause, but never over other speech."""
    frames = np.flatnonzero(owners == voice)
    others = np.flatnonzero(~np.isin(owners, (voice, NOBODY)))
    limits = np.r_[-1, others, len(owners)]
    place = np.searchsorted(others, frames)
    breaks = (np.diff(frames) * FRAME_SECONDS > TURN_PAUSE_SECONDS) | (np.diff(place) > 0)
    margin, turns = round(MARGIN_SECONDS / FRAME_SECONDS), []
    for run in np.split(np.arange(len(frames)), np.flatnonzero(breaks) + 1):
        if len(run) * FRAME_SECONDS >= SHORTEST_CHUNK_SECONDS / 2:
            first, last, before = frames[run[0]], frames[run[-1]], place[run[0]]
            start = max(first - margin, (first + limits[before] + 1) // 2 if before else 0)
            after = limits[before + 1]
            end = min(last + 1 + margin, (last + 1 + after) // 2 if after < len(owners) else after)
            turns.append((float(start * FRAME_SECONDS), float(end * FRAME_SECONDS)))
    return turns
