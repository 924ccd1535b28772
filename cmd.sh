# shellcheck shell=bash
# Where run.sh sends its jobs, unless --cmd is given. Empty means this machine.
# See docs/running.md. For example:
#   export train_cmd="slurm --partition=short --mem=4G"
#   export train_cmd="/path/to/kaldi/egs/wsj/s5/utils/queue.pl --mem 4G"
export train_cmd=""
