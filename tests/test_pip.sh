#!/usr/bin/env bash
# Install the package as users do, in a plain virtual environment outside the checkout, and use it.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Best is a Python other than Kaldi's, which would fail on any package that leaked from here.
python=python3
$python -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' ||
  python=$(bash -c '. "$0" && command -v python3' "$root/path.sh")
"$python" -m venv "plain venv"
PATH="$work/plain venv/bin:$PATH"
pip() { python -m pip --quiet --disable-pip-version-check "$@"; }

echo "From a wheel: the demo"
pip wheel --no-deps "$root"
pip install --no-compile accentkaldi-*.whl
accentkaldi demo
test -s accentkaldi-demo/results/report.html

if [ -e "$root/.git" ]; then
  echo "From a git URL: six recordings, through the Python API"
  pip uninstall --yes accentkaldi
  pip install "git+$(python -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).resolve().as_uri())' "$root")"
else
  echo "This is no git checkout, so the wheel stands in: six recordings, through the Python API"
fi
corpus=$root/../shared/data/saa
[ -d "$corpus" ] || { corpus=$root/accentkaldi/demo && echo "No ../shared, so they are synthetic"; }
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
