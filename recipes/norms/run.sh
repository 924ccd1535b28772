#!/usr/bin/env bash
# Make the runs that fit.py and score.py read. manifests.py describes the arguments.
# Usage: recipes/norms/run.sh TABLE CLIPS ARCHIVE WORK [options of run.sh]
set -eo pipefail
here=$(dirname "$(readlink -f "$0")")
work=${4:?Usage: $0 TABLE CLIPS ARCHIVE WORK [options of run.sh]}
# shellcheck source=path.sh
. "$here/../../path.sh"

python "$here/manifests.py" "${@:1:4}"
options=("${@:5}")
tokens() { accentkaldi run "$work/$1.csv" --out "$work/$1" --stop-stage 7 "${@:2}" "${options[@]}"; }

# A run with MFCCs is quick, and gives vowels and timing but no variants.
# The clips give the open extractor its norms, so the built-in one must not align them.
tokens american_clips --extractor open
tokens american_clips_narrow --band narrow --features mfcc
tokens american_readers
tokens british_clips --language en-gb --extractor open
tokens british_clips_narrow --language en-gb --band narrow --features mfcc
tokens british_readers --language en-gb --features mfcc
tokens british_readers_narrow --language en-gb

# These are only tested.
tokens allsstar
tokens vctk
tokens librispeech --features mfcc
