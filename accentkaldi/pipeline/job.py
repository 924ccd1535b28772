"""One parallel job: `python -m accentkaldi.pipeline.job PLAN JOB`, started in the run directory."""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name


def main(plan_file: str, job: str) -> None:
    plan = json.loads(Path(plan_file).read_bytes())
    function = resolve_name(plan["function"])
    for task in plan["tasks"][int(job) - 1 :: plan["jobs"]]:
        function(task, **plan["arguments"])


if __name__ == "__main__":
    main(*sys.argv[1:])
