"""Install environment.yml's conda packages: `python -m accentkaldi.setup.conda PREFIX CACHE`."""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

from accentkaldi.setup import requirements

# Ranges, as each CUDA build suits only some drivers, and shares libraries with only some ffmpegs.
WITH_CUDA = {"pytorch-cpu": "pytorch >=2.8,<3 cuda*", "ffmpeg": "ffmpeg >=7"}


async def choose(cache: Path) -> list[rattler.RepoDataRecord]:
    """The packages for this machine: with CUDA PyTorch, if it has a driver that will do."""
    channels, pins = requirements.listed("channels"), requirements.listed("dependencies")
    gateway = rattler.Gateway(cache / "repodata")
    machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    # Left in, an old driver would rule out even our ffmpeg.
    without_gpu = [part for part in machine if part.into_generic().name.normalized != "__cuda"]

    if len(without_gpu) < len(machine):
        wanted = [rattler.MatchSpec(WITH_CUDA.get(pin.split("=")[0], pin)) for pin in pins]
        try:
            return await rattler.solve(channels, wanted, gateway, virtual_packages=machine)
        except SolverError:
            print("  No CUDA PyTorch fits this machine's driver, so the CPU will do the work")
    wanted = [rattler.MatchSpec(pin) for pin in pins]
    return await rattler.solve(channels, wanted, gateway, virtual_packages=without_gpu)


async def install(prefix: Path, cache: Path) -> None:
    packages = await choose(cache)
    megabytes = sum(package.size or 0 for package in packages) / 1e6
    channels = ", ".join(requirements.listed("channels"))
    print(
        f"  Fetching Python, Kaldi, kalpy, sox, ffmpeg, PyTorch and the rest from {channels}: "
        f"{len(packages)} packages, {megabytes:.0f} MB",
        flush=True,
    )
    await rattler.install(packages, prefix, cache / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2])))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # rattler's errors share no other base class
        sys.exit(f"  {error}")
    os._exit(0)  # rattler's threads can crash Python while it shuts down
