"""Build the conda environment, with no conda client: create_env.py PREFIX [cpu|cuda]."""

import argparse
import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import rattler
import yaml
from rattler.exceptions import SolverError

HERE = Path(__file__).parent
FILES = {"cpu": HERE.parent / "environment.yml", "cuda": HERE / "environment-cuda.yml"}
# The CUDA build runs on any driver of its major version, or a later one.
BUILD_CUDA, OLDEST_DRIVER = "12.9", 12
# Its cuDNN has no kernels for cards of a lower compute capability.
OLDEST_CARD = 7.5


def this_machine() -> list[rattler.GenericVirtualPackage]:
    """As conda sees it, so CONDA_OVERRIDE_CUDA counts."""
    found = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    return [package.into_generic() for package in found]


def driver_of(machine: list[rattler.GenericVirtualPackage]) -> int:
    """The major CUDA version of the NVIDIA driver, or 0 without one."""
    versions = [str(each.version) for each in machine if each.name.normalized == "__cuda"]
    return int(versions[0].split(".")[0]) if versions else 0


def newest_card() -> float:
    """The highest compute capability here. Where nothing says, the driver is trusted."""
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    if not shutil.which(query[0]):
        return OLDEST_CARD
    answer = subprocess.run(query, capture_output=True, text=True).stdout
    return max(map(float, re.findall(r"\d+\.\d+", answer)), default=OLDEST_CARD)


async def solve(
    build: str, machine: list[rattler.GenericVirtualPackage]
) -> list[rattler.RepoDataRecord]:
    wanted = yaml.safe_load(FILES[build].read_text())
    return await rattler.solve(wanted["channels"], wanted["dependencies"], virtual_packages=machine)


async def choose(forced: str | None) -> tuple[str, list[rattler.RepoDataRecord]]:
    """The build, and its packages."""
    machine = this_machine()
    driver = driver_of(machine)
    if forced == "cuda" and not driver:  # An image or a login node, for GPUs elsewhere.
        os.environ["CONDA_OVERRIDE_CUDA"] = BUILD_CUDA
        machine = this_machine()
    if forced:
        return forced, await solve(forced, machine)
    if driver and (card := newest_card()) < OLDEST_CARD:
        warn(f"the GPU has compute capability {card}, and {OLDEST_CARD} is needed.")
    elif driver >= OLDEST_DRIVER:
        try:
            return "cuda", await solve("cuda", machine)
        except SolverError as error:
            warn(f"the CUDA build cannot be installed here.\n{error}")
    elif driver:
        warn(f"the NVIDIA driver is for CUDA {driver}, and {OLDEST_DRIVER} is needed.")
    return "cpu", await solve("cpu", machine)


def warn(cause: str) -> None:
    print(f"warning: taking the CPU build, because {cause}", file=sys.stderr)


async def create(prefix: Path, forced: str | None) -> None:
    build, records = await choose(forced)
    print(f"Installing the {build} build of Detectron2 in {prefix}", file=sys.stderr)
    stamp = prefix / ".created"  # The Makefile reads it.
    stamp.unlink(missing_ok=True)
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())
    stamp.write_text(build)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("build", nargs="?", choices=FILES, help="default: what suits this machine")
    options, status = parser.parse_args(), 0
    try:
        asyncio.run(create(options.prefix.absolute(), options.build))
    except SolverError as error:
        print(f"error: {error}", file=sys.stderr)
        status = 1
    os._exit(status)  # rattler's threads can crash an interpreter that is shutting down.
