"""A whole run's CPU time against another version's, each with its own defaults.

git worktree add ../released COMMIT
python benchmarks/released.py ../released CORPUS [--place NEW ...] [options of `accentkaldi run`]
python benchmarks/released.py ../released CORPUS --identify [options of `accentkaldi identify`]

Each NEW is then placed on the reference that each version made. The versions take turns, and a
command of under a minute is the quickest of three. With `demo` as the CORPUS, it times ./run.sh.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Cost, measure

ROUNDS, LONG_SECONDS = 3, 60


def compare(
    name: str, checkouts: list[Path], command: Callable[[Path, Path], list], out: Path
) -> None:
    """`command` is given a checkout and an --out. The last run of each stays, as `out`/0 and /1."""
    costs: list[list[Cost]] = [[] for _ in checkouts]
    for _ in range(ROUNDS):
        for number, checkout in enumerate(checkouts):
            shutil.rmtree(folder := out / str(number), ignore_errors=True)
            variables = os.environ | {"PYTHONPATH": str(checkout)}
            costs[number].append(measure(*command(checkout, folder), env=variables))
        if costs[0][0].cpu > LONG_SECONDS:
            break
    other, this = map(min, costs)
    print(f"{name}\n  the other: {other}\n  this: {this}")
    print(f"  {other.cpu / this.cpu:.2f} times faster", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("other", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("--place", nargs="+", default=[], metavar="NEW")
    parser.add_argument("--identify", action="store_true")
    given, options = parser.parse_known_args()
    checkouts = [given.other.resolve(), Path(__file__).resolve().parents[1]]
    program = sys.executable, "-P", "-m", "accentkaldi"

    def run(checkout: Path, out: Path) -> list:
        name = "identify" if given.identify else "run"
        start = [checkout / "run.sh"] if given.corpus == "demo" else [*program, name, given.corpus]
        return [*start, *options, "--out", out]

    def place(new: str, checkout: Path, out: Path) -> list:
        layout = ("--layout", "{speaker}") if Path(new).is_dir() else ()
        reference = out.parents[1] / "runs" / out.name / "reference"
        return [*program, "place", reference, new, *layout, "--out", out]

    with TemporaryDirectory() as scratch:
        compare(given.corpus, checkouts, run, Path(scratch, "runs"))
        for new in given.place:
            compare(new, checkouts, partial(place, new), Path(scratch, "placed"))


if __name__ == "__main__":
    main()
