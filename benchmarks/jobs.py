"""Two jobs against one, by the clock, and the cost of doing nothing. Use an idle machine.

python benchmarks/jobs.py CORPUS [options of `accentkaldi run`]
"""

import sys
from tempfile import TemporaryDirectory

from measure import accentkaldi


def main() -> None:
    with TemporaryDirectory() as scratch:
        one, two, unchanged = (
            accentkaldi("run", *sys.argv[1:], "--out", f"{scratch}/{jobs}", "--nj", jobs)
            for jobs in (1, 2, 2)
        )
    print(f"one job: {one}\ntwo jobs: {two}\n{one.wall / two.wall:.2f} times faster")
    print(f"unchanged run: {unchanged.wall:.1f} s; --help: {accentkaldi('--help').wall:.2f} s")


if __name__ == "__main__":
    main()
