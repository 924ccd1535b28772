"""Two jobs against one, by the clock, and the cost of doing nothing. Use an idle machine.

Two copies of the run of one job, side by side, show the most that this machine lets two jobs gain.

python benchmarks/jobs.py CORPUS [options of `accentkaldi run`]
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from measure import Cost, accentkaldi


def main() -> None:
    with TemporaryDirectory() as scratch:

        def run(name: str, jobs: int) -> Cost:
            return accentkaldi("run", *sys.argv[1:], "--out", f"{scratch}/{name}", "--nj", jobs)

        one, two, unchanged = run("one", 1), run("two", 2), run("two", 2)
        with ThreadPoolExecutor() as pool:
            both = max(cost.wall for cost in pool.map(run, "ab", (1, 1)))
    print(f"one job: {one}\ntwo jobs: {two}\n{one.wall / two.wall:.2f} times faster")
    print(f"two runs side by side: {2 * one.wall / both:.2f} times the work of one")
    print(f"unchanged run: {unchanged.wall:.1f} s; --help: {accentkaldi('--help').wall:.2f} s")


if __name__ == "__main__":
    main()
