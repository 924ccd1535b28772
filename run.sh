#!/usr/bin/env bash
# Measure how far apart speakers and accents are. The first use installs what is missing.
#
#   ./run.sh [options]                           the built-in demo
#   ./run.sh --corpus DIR --out DIR [options]    your own recordings
#
# These are the options of `accentkaldi run`, with --corpus DIR for its CORPUS.
set -euo pipefail

stages=(
  data        #  0  recordings and their text become a Kaldi data directory
  tables      #  1  speakers, IPA transcripts and ratings are matched to the recordings
  lang        #  2  the lexicon becomes a lang directory
  mfcc        #  3  MFCCs, normalised for each speaker
  train       #  4  a GMM-HMM is trained
  align       #  5  and finds each phone of each word in each recording
  structure   #  6  each speaker's pronunciation structure (Minematsu et al.)
  vectors     #  7  a speech model's frames are pooled over each phone
  groups      #  8  cross entropy between speakers and between accents (Ghorshi et al.)
  transcripts #  9  distances between IPA transcripts, and their prediction from audio
  speaker_map # 10  the reference is fitted and saved, and the speakers are measured against it
  report      # 11  results/report.html, figures and exports
)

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
[ $command = run ] || echo "No --corpus, so this is the demo: synthetic speech in four accents." >&2
exec accentkaldi $command --stages "${stages[*]}" ${train_cmd:+--cmd "$train_cmd"} \
  "${options[@]}" "${corpus[@]}"
