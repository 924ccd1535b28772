"""A whole run's CPU time against another version's, each with its own defaults.

git worktree add ../released COMMIT
python benchmarks/released.py ../released CORPUS [--place NEW ...] [options of `accentkaldi run`]

Each NEW is then placed on the reference that each version made.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Cost, measure


def costs(checkout: Path, corpus: str, placed: list[str], options: list[str]) -> list[Cost]:
    program = sys.executable, "-P", "-m", "accentkaldi"
    variables = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    with TemporaryDirectory() as out:
        commands = [("run", corpus, *options, "--out", f"{out}/run")]
        for number, new in enumerate(placed):
            layout = ("--layout", "{speaker}") if Path(new).is_dir() else ()
            commands += [
                ("place", f"{out}/run/reference", new, *layout, "--out", f"{out}/{number}")
            ]
        return [measure(*program, *command, env=variables) for command in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("other", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("--place", nargs="+", default=[], metavar="NEW")
    given, options = parser.parse_known_args()
    checkouts = given.other, Path(__file__).parents[1]
    both = (costs(own, given.corpus, given.place, options) for own in checkouts)
    for name, other, this in zip([given.corpus, *given.place], *both, strict=True):
        print(f"{name}\n  the other: {other}\n  this: {this}")
        print(f"  {other.cpu / this.cpu:.2f} times faster")


if __name__ == "__main__":
    main()
