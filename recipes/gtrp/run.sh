#!/usr/bin/env bash
# Dutch dialects, once with a lexicon and once with none. DIR holds lexicon.txt, speakers.csv and
# audio/, which has a folder for each place, with a .txt beside each word's recording.
# Usage: recipes/gtrp/run.sh DIR OUT [options of run.sh]
set -eo pipefail
root=$(dirname "$(readlink -f "$0")")/../..
usage="Usage: $0 DIR OUT [options of run.sh]"
data=${1:?$usage}
out=${2:?$usage}
shift 2

dutch=(--corpus "$data/audio" --speakers "$data/speakers.csv" --group-by language --language nl)
dutch+=(--show latitude --show longitude)
"$root/run.sh" "${dutch[@]}" --lexicon "$data/lexicon.txt" --out "$out/lexicon" "$@"
"$root/run.sh" "${dutch[@]}" --out "$out/espeak" "$@"
