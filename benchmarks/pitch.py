"""Praat's pitch against that of an earlier run, with the speakers' sex as a rough check of both.

python benchmarks/pitch.py RUN_DIR [SPEAKERS]
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
from sklearn.metrics import roc_auc_score

from accentkaldi.corpus.utterances import wav_file
from accentkaldi.files import read_table
from accentkaldi.model.tokens.voice import median_pitch
from accentkaldi.store import paths
from accentkaldi.store.prepared import read_utterances

run, count = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None
table = read_table(run / paths.CONDITIONS).drop_duplicates("speaker").set_index("speaker")
table = table.join(
    read_table(run / paths.SPEAKER_TABLE).set_index("speaker")["sex"].dropna(), how="inner"
)[:count]
wavs = {u.speaker: wav_file(run / paths.WAVS, u.id) for u in read_utterances(run)}
old, new = table["pitch"], np.array([median_pitch(*soundfile.read(wavs[s])) for s in table.index])
change = new / old - 1
print(
    f"{len(old)} speakers: median change {change.median():+.1%};",
    f"95% within {change.abs().quantile(0.95):.1%}",
)
print(f"r of the logs: {np.corrcoef(np.log(old), np.log(new))[0, 1]:.3f}")
print(
    "AUC for sex, then and now:",
    *(f"{roc_auc_score(table['sex'] == 'female', p):.3f}" for p in (old, new)),
)
