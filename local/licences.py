"""Rewrite the table of docker/LICENCES.md. Run it with the Python that path.sh gives."""

import json
import sys
from collections import defaultdict
from importlib.metadata import distributions
from pathlib import Path

PAGE, HEADER = (
    Path(__file__).parents[1] / "docker/LICENCES.md",
    "| Licence | Packages |\n|---|---|\n",
)

packages = defaultdict(set)
for record in Path(sys.prefix).glob("conda-meta/*.json"):
    package = json.loads(record.read_text())
    packages[package.get("license") or "not stated"].add(package["name"])
for package in distributions():
    if (package.read_text("INSTALLER") or "").strip() == "pip":
        stated = [package.metadata.get(field) for field in ("License-Expression", "License")]
        stated += [
            c.split(" :: ")[-1]
            for c in package.metadata.get_all("Classifier", [])
            if "License" in c
        ]
        packages[next(filter(None, stated), "not stated")].add(package.name)
rows = (f"| {name} | {', '.join(sorted(packages[name]))} |\n" for name in sorted(packages))
PAGE.write_text(PAGE.read_text().partition(HEADER)[0] + HEADER + "".join(rows))
