"""The CPU time of --hypotheses on made-up speakers, who each say 25 words of 2,000.

python benchmarks/word_errors.py [SPEAKERS ...]
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from accentkaldi.corpus.transcripts.hypotheses import read_hypotheses
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_json, read_table, write_table
from accentkaldi.model.tokens.conditions import OF_RECORDINGS
from accentkaldi.pipeline.results.hypotheses import score_hypotheses
from accentkaldi.store import paths
from accentkaldi.store.prepared import write_utterances
from accentkaldi.store.settings import Settings

WORDS, VOCABULARY, VARIANTS = 25, 2000, 100


def make_up(out: Path, size: int) -> list[Utterance]:
    """The errors go with nothing. Each word has one phone, which is a variant half the time."""
    random, names = np.random.default_rng(0), [f"s{number}" for number in range(size)]
    numbers = random.integers(VOCABULARY, size=(size, WORDS))
    words = np.char.add("w", numbers.astype(str))
    heard = np.where(random.random(words.shape) < random.beta(2, 10, (size, 1)), "x", words)
    lines = (f"{name} {' '.join(own)}\n" for name, own in zip(names, heard, strict=True))
    (out / "heard").write_text("".join(lines))
    utterances = [
        Utterance(name, name, name, name, "", 0, 10, tuple(own), "", 1)
        for name, own in zip(names, words.tolist(), strict=True)
    ]
    write_utterances(out, utterances)
    columns = {name: random.normal(size=size) for name in ("strength", *OF_RECORDINGS)}
    table = pd.DataFrame({"speaker": names, "accent": random.integers(20, size=size), **columns})
    for path in (paths.SPEAKERS, paths.SPEAKER_TABLE, paths.CONDITIONS):
        write_table(out / path, table)
    speaker, phone = (
        np.repeat(names, WORDS),
        pd.Series(numbers.ravel() % VARIANTS).map("p{}".format),
    )
    tokens = pd.DataFrame({"speaker": speaker, "utterance": speaker, "phone": phone})
    tokens = tokens.assign(position=tokens.index % WORDS, start=0, heard_probability=1)
    write_table(
        out / paths.TOKENS, tokens.assign(heard=phone.mask(random.random(len(phone)) < 0.5))
    )
    return utterances


def main() -> None:
    for size in map(int, sys.argv[1:] or (5000, 50000)):
        with TemporaryDirectory() as scratch:
            out = Path(scratch)
            utterances, began = make_up(out, size), time.process_time()
            table = read_hypotheses(out / "heard", utterances, None, [])
            write_table(out / paths.HYPOTHESES, table)
            score_hypotheses(Settings(out, out, hypotheses=out / "heard", group_by="accent"))
            seconds = time.process_time() - began
            shares = read_json(out / paths.WORD_ERRORS / "summary.json")["shares"]
            tests = [shares[name]["p_corrected"] for name in ("accent", "recording")]
            tests += read_table(out / paths.WORD_ERRORS / "variants.csv")["p_corrected"].to_list()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        claims = f"{sum(p < 0.05 for p in tests)} of {len(tests)} tests claim something"
        print(f"{size:,} speakers: {seconds:.1f} CPU s, {peak:.1f} GB; {claims}", flush=True)


if __name__ == "__main__":
    main()
