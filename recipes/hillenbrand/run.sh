#!/usr/bin/env bash
# Formants against those of Hillenbrand et al., at 16 kHz and at 8 kHz. RESULTS says what DIR holds.
# Formants do not depend on --features, so the quicker ones are used.
# Usage: recipes/hillenbrand/run.sh DIR OUT [options of accentkaldi run]
set -eo pipefail
here=$(dirname "$(readlink -f "$0")")
usage="Usage: $0 DIR OUT [options]"
data=${1:?$usage} out=${2:?$usage}
shift 2
# shellcheck source=path.sh
. "$here/../../path.sh"

for band in auto narrow; do
  accentkaldi run "$data/audio" --lexicon "$data/lexicon.txt" --features mfcc --band "$band" \
    --out "$out/$band" "$@"
  python "$here/score.py" "$out/$band" "$data/formants.csv"
done
