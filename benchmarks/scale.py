"""Take very many made-up speakers from their token vectors to the page.

python benchmarks/scale.py RUN_DIR NEW_FOLDER --speakers 50000

RUN_DIR is a finished run on different texts. Each made-up speaker says ten seconds of its
utterances, with their alignments, MFCCs and formants. The vectors are synthetic: a phone's mean, an
accent made of a few dozen patterns, and noise. The stages that follow the vectors are timed, and
the neighbours of some speakers are compared with the exact ones.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from measure import accentkaldi

from accentkaldi import open_run
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.corpus.kaldi_data import SHARD_SECONDS
from accentkaldi.corpus.utterances import FRAME_SECONDS, Utterance, into_shards, wav_file
from accentkaldi.files import LOCK, read_arrays, write_arrays, write_blocks, write_table
from accentkaldi.kaldi.features import mfcc_options, write_features
from accentkaldi.kaldi.word_times import gather_times, write_times
from accentkaldi.model.tokens import conditions
from accentkaldi.model.tokens.augmentations import augmented_tokens
from accentkaldi.model.tokens.table import Tokens
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.tokens import augmenting, fitting
from accentkaldi.store import directory, inputs, paths
from accentkaldi.store.prepared import read_band, read_utterances, write_utterances
from accentkaldi.store.settings import Settings

SECONDS, WIDTH, PATTERNS, GROUPS = 10, 768, 30, 8
ACCENT = 0.5  # the size of an accent, beside 1 for a token's noise
MOST_UNITS = 250
TRIED = 100  # speakers, for the neighbours
SHARED = (paths.BAND, paths.UNUSABLE, paths.SKIPPED, paths.MFCC_CONFIG, paths.SPEECH_MODEL)


def settings_of(out: Path) -> Settings:
    return Settings.restored(directory.read_record(out)["settings"], out=out)


def make_up_corpus(source: Path, out: Path, size: int) -> dict[str, str]:
    """Write the utterances and their alignments. Returns each one's original."""
    random, real = np.random.default_rng(0), inputs.read_alignments(source)
    frames = (real.table["end"] - real.table["start"]).groupby(real.table["utterance"]).sum()
    pool, seconds = (
        [u for u in read_utterances(source) if u.id in frames],
        dict(frames * FRAME_SECONDS),
    )
    utterances, original = [], {}
    for number in range(size):
        name, said = f"s{number:06}", 0.0
        while said < SECONDS - 1:
            u, key = pool[random.integers(len(pool))], f"{name}-{len(utterances):07}"
            ids = {"id": key, "name": key, "digest": key, "speaker": name, "speaker_id": name}
            utterances.append(replace(u, **ids, shard=1 + number * SECONDS // SHARD_SECONDS))
            original[key], said = u.id, said + seconds[u.id]
    write_utterances(out, utterances)
    found = gather_times(source / paths.ALI, pool)
    for number, keys in into_shards(utterances):
        write_times(out / paths.ALI, number, {key: found[original[key]] for key in keys})

    rows_of = real.table.groupby("utterance").indices
    own = [rows_of[original[u.id]] for u in utterances]
    rows, counts = np.concatenate(own), list(map(len, own))
    ids = pd.DataFrame([(u.id, u.speaker) for u in utterances], columns=["utterance", "speaker"])
    table = real.table.iloc[rows].reset_index(drop=True)
    table[["utterance", "speaker"]] = ids.loc[ids.index.repeat(counts)].to_numpy()
    names, like = ids["speaker"].unique(), random.integers(len(real.speakers), size=size)
    speakers = real.speakers.iloc[like].set_axis(names).reset_index(names="speaker")
    for path, made in zip(paths.ALIGNED, (table, real.units, speakers), strict=True):
        write_table(out / path, made)
    for path, chosen in ((paths.VOWEL_COLUMNS, rows), (paths.VOICES, like)):
        write_arrays(out / path, **{k: v[chosen] for k, v in read_arrays(source / path).items()})
    groups = [f"group{number % GROUPS}" for number in range(size)]
    facts = {"speaker": names, "accent": groups, "sex": random.choice(["female", "male"], size)}
    write_table(out / paths.FACTS, pd.DataFrame(facts))
    return original


def synthetic_vectors(table: pd.DataFrame, seed: int) -> Iterator[np.ndarray]:
    """The speakers' accents are the same for any seed."""
    random, noise = np.random.default_rng(0), np.random.default_rng(seed)
    speaker, unit = table["speaker"].str[1:].astype(int).to_numpy(), table["unit"].to_numpy()
    means = random.standard_normal((MOST_UNITS, WIDTH), np.float32)
    patterns = random.standard_normal((MOST_UNITS, PATTERNS, WIDTH), np.float32)
    centres = random.standard_normal((GROUPS, PATTERNS), np.float32)
    weights = 1 / np.arange(1, PATTERNS + 1, dtype=np.float32) ** 0.5
    accents = random.standard_normal((speaker.max() + 1, PATTERNS), np.float32)
    accents += centres[np.arange(len(accents)) % GROUPS]
    accents *= ACCENT * weights / np.sqrt(2 * (weights**2).sum())
    for rows in np.array_split(np.arange(len(table)), 1 + len(table) // 100_000):
        block = noise.standard_normal((len(rows), WIDTH), np.float32) + means[unit[rows]]
        for own in np.unique(unit[rows]):
            said = unit[rows] == own
            block[said] += accents[speaker[rows[said]]] @ patterns[own]
        yield block.astype(np.float16)


def make_up_sounds(source: Path, out: Path, original: dict[str, str]) -> None:
    """Every token's vector, and the MFCCs and augmentations that the sample needs."""
    table, sample = inputs.read_alignments(out).table, inputs.read_sample(out).speakers.index
    write_blocks(out / paths.NEURAL_VECTORS, len(table), synthetic_vectors(table, 1))
    heard: dict[str, Utterance] = {u.id: u for u in read_utterances(out) if u.speaker in sample}
    (out / paths.WAVS).mkdir()
    for key in heard:
        os.link(wav_file(source / paths.WAVS, original[key]), wav_file(out / paths.WAVS, key))
    options = mfcc_options(out / paths.MFCC_CONFIG, *read_band(out))
    for number, keys in into_shards(heard.values()):
        write_features(
            out / paths.MFCC, number, [heard[k] for k in keys], out / paths.WAVS, options
        )

    plan = augmenting.augmentations_of(out, 0)
    augmenting.augment(Run(settings_of(out)))
    augmented = augmented_tokens(table, plan)
    write_table(out / paths.AUGMENTED_TOKENS, augmented)
    again = synthetic_vectors(table.iloc[augmented["original"]], 2)
    write_blocks(out / paths.AUGMENTED_VECTORS, len(augmented), again)
    before = conditions.measure_recordings(out / paths.WAVS, [u for c in plan for u in c.originals])
    after = conditions.measure_recordings(
        out / paths.AUGMENTED_WAVS, augmenting.augmented_utterances(out, plan)
    )
    before = before[~before.index.duplicated()]
    write_table(out / paths.AUGMENTED_CHANGES, conditions.changes(plan, before, after))


def check_neighbours(out: Path) -> None:
    """Against the distances from some speakers to everyone, a part at a time."""
    results = open_run(out)
    reference, tokens = results.reference, results.speech
    names = tokens.speakers.index
    tried = names[np.linspace(0, len(names) - 1, TRIED).astype(int)]

    def profiles(part: Tokens) -> Profiles:
        everyone = reference.speakers.followed_by(reference.model.measure(part)[1])
        return reference.metric.profiles(everyone)[len(reference.speakers.names) :]

    own = profiles(tokens.select(tried))
    parts = (tokens.select(names[i : i + 5000]) for i in range(0, len(names), 5000))
    exact = pd.DataFrame(np.hstack([own.distances(profiles(p)) for p in parts]), tried, names)
    listed = results.neighbours.groupby("speaker")["neighbour"].agg(list)
    found, first, ratios = [], [], []
    for name in tried:
        true = exact.loc[name].drop(name).nsmallest(len(listed[name]))
        found.append(true.index.isin(listed[name]).mean())
        first.append(true.index[0] == listed[name][0])
        ratios.append(exact.loc[name, listed[name]].mean() / true.mean())
    print(f"Found {np.mean(found):.3f} of the ten nearest, {np.mean(first):.2f} of the first.")
    print(f"Those listed are {np.mean(ratios):.4f} times as far as the exact ones.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, metavar="RUN_DIR")
    parser.add_argument("out", type=Path, metavar="NEW_FOLDER")
    parser.add_argument("--speakers", type=int, default=50_000)
    given, options = parser.parse_known_args()
    source, out = given.source, given.out.resolve()
    if not out.exists():
        shutil.copytree(source / paths.LANG, out / paths.LANG)
        for path in (*SHARED, *paths.ALIGNER):
            if (source / path).exists():
                (out / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source / path, out / path)
        (out / LOCK).touch()
        original = make_up_corpus(source, out, given.speakers)
        accentkaldi("run", source, "--out", out, "--group-by", "accent", *options, "--only-record")
        accentkaldi("stage", "tables", out)
        make_up_sounds(source, out, original)
        fitting.fit(Run(settings_of(out)))
        accentkaldi("stage", "structure", out)
    for stage in ("groups", "speaker_map", "report"):
        print(f"{stage}: {accentkaldi('stage', stage, out, '--redo')}", flush=True)
    print(f"The page has {(out / paths.REPORT).stat().st_size / 1e6:.1f} MB.")
    check_neighbours(out)


if __name__ == "__main__":
    main()
