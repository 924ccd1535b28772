#!/usr/bin/env bash
# Section 3.4 of Minematsu et al. on synthetic speech: does D1 find the accents, and D2 the voices?
# Usage: recipes/simulated_learners/run.sh DIR [options of accentkaldi run]. Needs espeak-ng.
set -eo pipefail
here=$(dirname "$(readlink -f "$0")")
work=${1:?Usage: $0 DIR [options]}
shift
# shellcheck source=path.sh
. "$here/../../path.sh"

python "$here/../../local/make_simulated_learners.py" "$work/learners"
accentkaldi run "$work/learners/audio" --text "$work/learners/passage.txt" --features mfcc \
  --stop-stage 6 --out "$work/run" "$@"
python "$here/score.py" "$work/run" "$work"
