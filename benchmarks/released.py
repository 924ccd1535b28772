"""A whole run's CPU time against another version's, each with its own defaults.

git worktree add ../released COMMIT
python benchmarks/released.py ../released CORPUS [options of `accentkaldi run`]
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import measure


def main() -> None:
    checkouts = {"the other": Path(sys.argv[1]), "this": Path(__file__).parents[1]}
    costs = []
    for name, checkout in checkouts.items():
        variables = os.environ | {"PYTHONPATH": str(checkout.resolve())}
        with TemporaryDirectory() as scratch:
            command = (sys.executable, "-P", "-m", "accentkaldi", "run", *sys.argv[2:])
            costs.append(measure(*command, "--out", f"{scratch}/run", env=variables))
        print(f"{name} version: {costs[-1]}", flush=True)
    print(f"this version takes {costs[1].cpu / costs[0].cpu:.2f} of the other's CPU time")


if __name__ == "__main__":
    main()
