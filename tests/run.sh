#!/usr/bin/env bash
# Install what the checks need, and run them all. With arguments, run only pytest with those.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

plain_path=$PATH
. ./path.sh

# The tools go into a layer of their own, so the environment stays as users have it.
layer="$ACCENTKALDI_BIN $(cksum <pyproject.toml)"
if [ "$(cat .venv/made-from 2>/dev/null)" != "$layer" ]; then
  echo "Fetching the test tools from PyPI into $PWD/.venv"
  python3 -m venv --clear --system-site-packages .venv
  .venv/bin/python -m pip install --quiet "pip>=25.1"
  .venv/bin/python -m pip install --quiet --group test
  echo "$layer" >.venv/made-from
fi
PATH=$PWD/.venv/bin:$PATH
export OMP_NUM_THREADS=1 MKL_NUM_THREADS=1

(($# == 0)) || exec python -m pytest "$@"

check() {
  echo "== $1 (at $SECONDS s)"
  "$@"
}
check ruff check .
check ruff format --check .
check mypy
check lint-imports --no-cache
check shellcheck --external-sources ./*.sh .ci/run tests/*.sh local/bin/* recipes/*/*.sh

# The installed package is checked beside pytest. A file's tests share fixtures, so stay together.
env -u PYTHONPATH PATH="$plain_path" tests/test_pip.sh >.venv/test_pip.log 2>&1 &
status=0
check pytest --quiet -rs --numprocesses 2 --dist loadfile || status=1
echo "== tests/test_pip.sh (at $SECONDS s)"
wait $! || status=1
cat .venv/test_pip.log
[ $status = 0 ] && echo "== All passed in $SECONDS s"
