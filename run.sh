#!/usr/bin/env bash
# Measure how far apart speakers and accents are. The first use installs what is missing.
#
#   ./run.sh [options]                           the built-in demo
#   ./run.sh --corpus DIR --out DIR [options]    your own recordings
#
# These are the options of `accentkaldi run`, with --corpus DIR for its CORPUS.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
command=demo corpus=() options=() own=
[[ ${1:--} = -* ]] || own=$1
while (($#)); do
  case $1 in
    --corpus) command=run corpus=(-- "${2:?--corpus needs a folder}") && shift ;;
    --corpus=*) set -- "$1" --corpus "${1#*=}" "${@:2}" ;;
    -h | --help)
      sed -n '2,7s/^# \?//p' "$0"
      PYTHONPATH=$here python3 -m accentkaldi run --help 2>/dev/null | sed -n '/^option/,$p' || true
      exit
      ;;
    --text* | --speakers* | --ipa* | --ratings* | --reference*) own=$1 && options+=("$1") ;;
    *) options+=("$1") ;;
  esac
  shift
done
if [ $command = demo ] && [ "$own" ]; then
  echo "$0: '$own' needs --corpus DIR. For other commands, use: . ./path.sh; accentkaldi --help" >&2
  exit 2
fi

. "$here/cmd.sh"
. "$here/path.sh"
[ $command = run ] || (echo "No --corpus, so this is the demo: synthetic speech in four accents." >&2) || true

# Check the options, and record them in $dir/run.json. `how` gets --nj, --cmd and the like.
export ACCENTKALDI_SCRIPT=$HOSTNAME.$$.$RANDOM
shopt -s lastpipe
accentkaldi $command --only-record ${train_cmd:+--cmd "$train_cmd"} "${options[@]}" "${corpus[@]}" |
  mapfile -d '' plan
dir=${plan[0]} stage=${plan[1]} stop_stage=${plan[2]} how=("${plan[@]:3}")

# Keep all other runs out of $dir until this script ends. The file names the last to record options.
hold=$dir/.accentkaldi.hold
exec 9>>"$hold"
if ! flock -n 9 || [ "$(<"$hold")" != "$ACCENTKALDI_SCRIPT" ]; then
  echo "$0: Another run is using $dir. Wait, or choose another --out." >&2
  exit 1
fi
trap 'rm -f "$hold"' EXIT

# A stage that is up to date does nothing, but 0 and 1 always look at your files.
# Paths in the comments are under $dir.

if [ "$stage" -le 0 ] && [ "$stop_stage" -ge 0 ]; then
  # The corpus's recordings and text become data/all, a Kaldi data directory, and data/wav.
  accentkaldi stage data "$dir" "${how[@]}"
fi

if [ "$stage" -le 1 ] && [ "$stop_stage" -ge 1 ]; then
  # The tables of speakers, IPA and ratings are matched to data/all, and become data/*.csv.
  accentkaldi stage tables "$dir" "${how[@]}"
fi

if [ "$stage" -le 2 ] && [ "$stop_stage" -ge 2 ]; then
  # The words of data/all and the lexicon become data/lang. The extractor is copied to exp/extractor.
  accentkaldi stage lang "$dir" "${how[@]}"
fi

if [ "$stage" -le 3 ] && [ "$stop_stage" -ge 3 ]; then
  # data/wav becomes exp/mfcc: MFCCs, and each speaker's statistics for normalising them.
  accentkaldi stage mfcc "$dir" "${how[@]}"
fi

if [ "$stage" -le 4 ] && [ "$stop_stage" -ge 4 ]; then
  # exp/mfcc and data/lang give exp/mono, a monophone GMM-HMM.
  accentkaldi stage train "$dir" "${how[@]}"
fi

if [ "$stage" -le 5 ] && [ "$stop_stage" -ge 5 ]; then
  # exp/mono finds each phone: exp/ali, results/words.ctm and results/textgrids.
  accentkaldi stage align "$dir" "${how[@]}"
fi

if [ "$stage" -le 6 ] && [ "$stop_stage" -ge 6 ]; then
  # exp/ali and exp/mfcc give exp/structure: pronunciation structures (Minematsu et al.).
  accentkaldi stage structure "$dir" "${how[@]}"
fi

if [ "$stage" -le 7 ] && [ "$stop_stage" -ge 7 ]; then
  # data/wav and exp/ali give each phone's vector in exp/neural, and the accent model in exp/model.
  accentkaldi stage vectors "$dir" "${how[@]}"
fi

if [ "$stage" -le 8 ] && [ "$stop_stage" -ge 8 ]; then
  # exp/structure and exp/model give cross entropies (Ghorshi et al.): results/accents.
  accentkaldi stage groups "$dir" "${how[@]}"
fi

if [ "$stage" -le 9 ] && [ "$stop_stage" -ge 9 ]; then
  # With --ipa, data/ipa.csv and exp/structure give transcript distances and their SVR: exp/transcripts.
  accentkaldi stage transcripts "$dir" "${how[@]}"
fi

if [ "$stage" -le 10 ] && [ "$stop_stage" -ge 10 ]; then
  # The vectors and exp/model give reference/, and the tables of speakers in results/.
  accentkaldi stage speaker_map "$dir" "${how[@]}"
fi

if [ "$stage" -le 11 ] && [ "$stop_stage" -ge 11 ]; then
  # results/ gets report.html, figures and exports. The run is then finished.
  accentkaldi stage report "$dir" "${how[@]}"
fi
