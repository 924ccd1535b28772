"""From the paths in a manifest to the files that they mean."""

import os
from collections import Counter, defaultdict
from os.path import isfile
from pathlib import Path, PurePosixPath

from accentkaldi.corpus.listing import AUDIO_SUFFIXES
from accentkaldi.corpus.spelling import as_on_disk, composed

USUAL_FOLDERS = ("clips", "wavs", "wav", "audio", "audios")
SAMPLE = 50  # of the paths, to find the folder that they start from
DEEPEST = 5  # folders below the manifest, in which files are looked for


def locate(manifest: Path, paths: list[str]) -> list[Path]:
    """They start from the first folder in which most of them lead to a file."""
    here, sample = manifest.parent, paths[:: 1 + len(paths) // SAMPLE]
    folders = [here, *(here / name for name in USUAL_FOLDERS), Path.cwd(), *here.parents]
    found = {f: sum(map(isfile, (_file(f, path) for path in sample))) for f in folders}
    home = max(found, key=found.__getitem__)
    files = [_file(home, path) for path in paths]
    if found[home] > len(sample) / 2:
        return files
    below = _by_name(here)
    moved = {path: _moved(path, here, below) for path in set(paths)}
    uses = Counter(moved.values())
    sure = {path: file for path, file in moved.items() if file and uses[file] == 1}
    return [
        next(filter(isfile, [file]), sure.get(path, file))
        for path, file in zip(paths, files, strict=True)
    ]


def _file(folder: Path, path: str) -> Path:
    """Some manifests leave out the extension, and those made on Windows have backslashes."""
    file = as_on_disk(Path(os.path.normpath(folder / path.replace("\\", "/"))))
    if file.suffix.lower() in AUDIO_SUFFIXES:
        return file
    return Path(next(filter(isfile, (f"{file}{s}" for s in ("", *AUDIO_SUFFIXES))), file))


def _by_name(top: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for folder, inner, names in os.walk(top):
        is_deep = len(Path(folder).parts) - len(top.parts) >= DEEPEST
        inner[:] = [] if is_deep else [name for name in inner if not name.startswith(".")]
        for name in names:
            found[composed(name)].append(Path(folder, name))
    return found


def _moved(path: str, here: Path, below: dict[str, list[Path]]) -> Path | None:
    """The only file whose path from the manifest ends as this one does, or is its end.

    So a path may be another machine's, and may leave out folders, such as those of shards.
    """
    parts = PurePosixPath(composed(path.replace("\\", "/"))).parts
    files = [
        file
        for file in below.get(parts[-1] if parts else "", ())
        if all(
            composed(a) == b
            for a, b in zip(file.relative_to(here).parts[::-1], parts[::-1], strict=False)
        )
    ]
    return files[0] if len(files) == 1 else None
