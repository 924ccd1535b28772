#!/usr/bin/env bash
# The Speech Accent Archive as it is downloaded: DIR holds recordings/, reading-passage.txt and
# speakers_all.csv. The run goes to ./accentkaldi-saa, unless --out says otherwise.
# It starts from no extractor, since the built-in one has heard these speakers.
# Usage: recipes/saa/run.sh DIR [options of run.sh]
set -eo pipefail
root=$(dirname "$(readlink -f "$0")")/../..
archive=${1:?Usage: $0 DIR [options of run.sh]}
shift
for part in recordings reading-passage.txt speakers_all.csv; do
  if [ ! -e "$archive/$part" ]; then
    echo "$archive has no $part. Give the folder that the archive was unpacked into." >&2
    exit 1
  fi
done
# shellcheck source=path.sh
. "$root/path.sh"

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
python "$root/local/prepare_saa.py" "$archive/speakers_all.csv" >"$scratch/speakers.csv"

"$root/run.sh" --corpus "$archive/recordings" --text "$archive/reading-passage.txt" \
  --speakers "$scratch/speakers.csv" --group-by accent --extractor none --out accentkaldi-saa "$@"
