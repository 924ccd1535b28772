# shellcheck shell=bash
# `. ./path.sh` puts accentkaldi, its Python and Kaldi's programs on PATH.
# They are installed first, unless the active environment has them (docs/install.md).
ACCENTKALDI_ROOT=$(dirname "$(readlink -f "${BASH_SOURCE[0]:-$0}")")
ACCENTKALDI_BIN=$(
  PYTHONSAFEPATH=1 PYTHONPATH=$ACCENTKALDI_ROOT${PYTHONPATH:+:$PYTHONPATH} \
    python3 -m accentkaldi.setup
) || return

if [ -e "$ACCENTKALDI_BIN/../.accentkaldi-ready" ]; then
  # Our own environment must not see packages that were built for another Python.
  unset PYTHONPATH PYTHONHOME
  export PYTHONNOUSERSITE=1
fi
export PYTHONPATH=$ACCENTKALDI_ROOT${PYTHONPATH:+:$PYTHONPATH}
export PATH=$ACCENTKALDI_ROOT/local/bin:$ACCENTKALDI_BIN:$PATH
