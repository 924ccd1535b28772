#!/usr/bin/env bash
# The papers' slower experiments, added to a run on the archive that had --group-by accent.
# Usage: recipes/saa/experiments.sh RUN_DIR
set -eo pipefail
here=$(dirname "$(readlink -f "$0")")
run=${1:?Usage: $0 RUN_DIR}
# shellcheck source=path.sh
. "$here/../../path.sh"

accentkaldi mismatch "$run"      # Ghorshi et al., tables 3 and 4
python "$here/controls.py" "$run" # random groups, and the sexes
if [ -e "$run/results/distances/ipa.csv" ]; then
  accentkaldi sweep "$run" # Minematsu et al., figures 13 to 16
else
  echo "The sweep is left out: it needs a run with --ipa."
fi
