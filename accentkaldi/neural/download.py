"""Fetch models from the Hugging Face Hub. A copy that is at hand is used with no network."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from accentkaldi.files import atomic, read_json, write_bytes

CONFIGS, WEIGHTS = ("config.json", "preprocessor_config.json"), "model.safetensors"
FILES = (*CONFIGS, "model*.safetensors*")
PREFIX = 8  # bytes at the start of a safetensors file, which give the length of its JSON header


def snapshot(
    name: str, revision: str | None, needed: Sequence[str], patterns: Sequence[str]
) -> Path:
    """A model's folder, named by its commit. Nothing is fetched if the `needed` are at hand."""
    import huggingface_hub as hub

    files = [hub.try_to_load_from_cache(name, file, revision=revision) for file in needed]
    if all(isinstance(path, str) for path in files):
        return Path(str(files[0])).parent
    return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(patterns)))


def whole_model(name: str, revision: str | None) -> Path:
    """The folder of the weights and the configuration. Like the next, it is named by its commit."""
    return snapshot(name, revision, (*CONFIGS, WEIGHTS), FILES)


def encoder(name: str, revision: str | None) -> Path:
    """A folder with at least the encoder. Whisper's decoder, its larger part, is left behind."""
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(name, CONFIGS[0], revision=revision)
    found = isinstance(cached, str)
    config = Path(
        str(cached) if found else hub.hf_hub_download(name, CONFIGS[0], revision=revision)
    )
    commit = config.parent.name
    if read_json(config).get("model_type") != "whisper":
        return whole_model(name, revision)
    if config.with_name(WEIGHTS).exists():
        return config.parent
    folder = hub.cached_assets_path("accentkaldi", name, commit)
    if not (folder / WEIGHTS).exists():
        if not hub.file_exists(name, WEIGHTS, revision=commit):  # they lie in several files
            return whole_model(name, revision)
        write_bytes(folder / config.name, config.read_bytes())
        fetch_encoder(hub.hf_hub_url(name, WEIGHTS, revision=commit), folder / WEIGHTS, name)
    return folder


def encoder_tensors(header: bytes) -> dict[str, Any]:
    """The entries of a safetensors header that belong to an encoder."""
    return {name: entry for name, entry in json.loads(header).items() if "encoder." in name}


def fetch_encoder(url: str, target: Path, name: str) -> None:
    """Make a safetensors file of the encoder's tensors, from their byte ranges in the whole."""
    from tqdm import tqdm

    size = int.from_bytes(b"".join(_byte_range(url, 0, PREFIX)), "little")
    tensors = encoder_tensors(b"".join(_byte_range(url, PREFIX, PREFIX + size)))
    spans: list[list[int]] = []
    total = 0
    for entry in sorted(tensors.values(), key=lambda entry: entry["data_offsets"]):
        start, end = entry["data_offsets"]
        entry["data_offsets"] = [total, total := total + end - start]
        if spans and spans[-1][1] == start:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    header = json.dumps(tensors).encode()
    header += b" " * (-len(header) % PREFIX)  # so that the tensors are aligned in memory
    progress = tqdm(desc=f"  The encoder of {name}", total=total, unit="B", unit_scale=True)
    with progress, atomic(target) as partial, partial.open("wb") as file:
        file.write(len(header).to_bytes(PREFIX, "little") + header)
        for start, end in spans:
            for chunk in _byte_range(url, PREFIX + size + start, PREFIX + size + end):
                progress.update(file.write(chunk))


def _byte_range(url: str, start: int, end: int) -> Iterator[bytes]:
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers

    headers = build_hf_headers() | {"Range": f"bytes={start}-{end - 1}"}
    patience = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=patience) as response:
        response.raise_for_status()
        if int(response.headers.get("Content-Length", 0)) != end - start:
            raise OSError("The server does not send parts of files.")
        yield from response.iter_bytes()
