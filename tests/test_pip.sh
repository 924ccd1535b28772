#!/usr/bin/env bash
# Install the package as users do, in a plain virtual environment outside the checkout, and use it.
# With --pip-alone, leave out the commands that set Kaldi up.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
most_megabytes=900
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Best is a Python other than Kaldi's, which would fail on any package that leaked from here.
python=python3
$python -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' ||
  python=$(bash -c '. "$0" && command -v python3' "$root/path.sh")
"$python" -m venv "plain venv"
bin="$work/plain venv/bin"
pip() { "$bin/python" -m pip --quiet --disable-pip-version-check "$@"; }

# No program but the environment's own, and a home in which any set-up would show.
alone() { PATH=$bin ACCENTKALDI_HOME=$work/home "$bin/accentkaldi" "$@"; }

name_the_memo() {
  rm -rf named
  alone identify memo.m4a --out named
  "$bin/python" - <<'PYTHON'
import pandas

[speaker] = pandas.read_csv("named/speakers.csv").itertuples()
assert speaker.speaker == "memo" and speaker.probability > 0 and speaker.seconds > 2, speaker
PYTHON
}

echo "From a wheel, with $("$bin/python" --version): one m4a"
pip wheel --no-deps "$root"
pip install accentkaldi-*.whl
megabytes=$(du -sm "plain venv" | cut -f1)
echo "Installed: $megabytes MB"
((megabytes < most_megabytes))

# Five seconds of each of the demo's synthetic voices.
"$bin/python" - <<'PYTHON'
from pathlib import Path

import av
import soundfile

from accentkaldi import demo


def clip(name, file):
    samples, rate = soundfile.read(demo.AUDIO / f"{name}.ogg", 80000, dtype="float32")
    frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
    frame.sample_rate = rate
    with av.open(file, "w") as m4a:
        track = m4a.add_stream("aac", rate, layout="mono")
        m4a.mux(track.encode(frame) + track.encode())


clip("american_f1", "memo.m4a")
names = [f"{a}_{voice}" for a in ("english", "scottish") for voice in "f1 f2 m1 m3".split()]
Path("labelled").mkdir()
for name in names:
    clip(name, f"labelled/{name}.m4a")
Path("speakers.csv").write_text("speaker,accent\n" + "".join(f"{n},{n[:-3]}\n" for n in names))
Path("pairs.csv").write_text("a,b\nmemo.m4a,labelled/scottish_m1.m4a\n")
PYTHON
name_the_memo
ACCENTKALDI_HOME=$work/home "$bin/python" -m accentkaldi.neural # every model, with no PyTorch

echo "The other commands that need no Kaldi"
[ "$(alone select named --like memo --hours 1)" = memo ]
alone similarity pairs.csv | grep -E '^memo.m4a,labelled/scottish_m1.m4a,-?[0-9]'
alone enroll labelled --speakers speakers.csv --group-by accent --out enrolled
alone identify memo.m4a --extractor enrolled | grep memo

if [ -e "$root/.git" ]; then
  echo "From a git URL: one m4a"
  pip uninstall --yes accentkaldi
  pip install "git+$("$bin/python" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).resolve().as_uri())' "$root")"
  name_the_memo
else
  echo "This is no git checkout, so no git URL is tried"
fi
[ -z "$(find home -maxdepth 1 -name 'env-*')" ]
[ "${1:-}" != --pip-alone ] || exit 0

echo "With Kaldi: the demo, and a run through the Python API"
PATH=$bin:$PATH
accentkaldi demo
test -s accentkaldi-demo/results/report.html
corpus=$root/../shared/data/saa
[ -d "$corpus" ] || { corpus=$root/accentkaldi/demo && echo "No ../shared, so the speech is synthetic"; }
recordings=("$corpus"/audio/*)
mkdir corpus
cp "${recordings[@]:0:6}" corpus
python - "$corpus/passage.txt" <<'PYTHON'
import sys

import accentkaldi

accentkaldi.run("corpus", "out", text=sys.argv[1], features="mfcc")
distances = accentkaldi.open_run("out").distances
assert distances.shape == (6, 6) and distances.to_numpy().max() > 0, distances
PYTHON
