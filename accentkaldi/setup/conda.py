"""Install environment.yml's conda packages: `python -m accentkaldi.setup.conda PREFIX CACHE`."""

import asyncio
import sys
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

from accentkaldi.setup import requirements


async def choose(cache: Path) -> list[rattler.RepoDataRecord]:
    """The packages for this machine: with CUDA PyTorch, if it has a driver that will do."""
    channels, wanted = requirements.listed("channels"), requirements.listed("dependencies")
    machine = rattler.VirtualPackage.detect()
    gateway = rattler.Gateway(cache / "repodata")
    if any(package.into_generic().name.normalized == "__cuda" for package in machine):
        with_cuda = [package.replace("pytorch-cpu", "pytorch-gpu") for package in wanted]
        try:
            return await rattler.solve(channels, with_cuda, gateway, virtual_packages=machine)
        except SolverError:
            print("  No CUDA PyTorch fits this machine's driver, so the CPU will do the work")
    return await rattler.solve(channels, wanted, gateway, virtual_packages=machine)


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
