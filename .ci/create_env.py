"""Build the conda environment of environment.yml, with no conda client: create_env.py PREFIX."""

import asyncio
import os
import sys
from pathlib import Path

import rattler
import yaml


async def create(prefix: Path) -> None:
    wanted = yaml.safe_load(Path("environment.yml").read_text())
    records = await rattler.solve(
        wanted["channels"],
        wanted["dependencies"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]).absolute()))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down.
