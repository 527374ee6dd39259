"""`fen-lasnet corpus`"""

import math
import os
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..corpus.building import build_set
from ..corpus.sets import SETS
from ..errors import InputError
from ..files import is_occupied
from .console import progress, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "root",
        type=Path,
        nargs="?",
        default=os.environ.get("DETECTRON2_DATASETS", "datasets"),
        metavar="ROOT",
        help="the folder of raw material (default: $DETECTRON2_DATASETS); sets go into ROOT/corpus",
    )
    parser.add_argument(
        "--only", nargs="+", choices=SETS, default=SETS, metavar="SET", help=", ".join(SETS)
    )
    parser.add_argument("--size", type=float, default=1, help="a factor on each set's image count")
    parser.add_argument("--seed", type=int, default=0)


def run(options: Namespace) -> int:
    if not 0 < options.size <= 100 or options.seed < 0:
        options.wrong_call("--size takes a factor above 0 and up to 100, --seed a number from 0")
    if not options.root.is_dir():
        raise InputError("no such folder; datasets/README.md says what goes there", options.root)
    status = 0
    for name in filter(options.only.__contains__, SETS):
        try:
            say(f"{name}: {_build(name, options.root.resolve(), options.size, options.seed)}")
        except InputError as error:
            say(f"error: {name} was not built: {error}")
            status = 1
    return status


def _build(name: str, root: Path, size: float, seed: int) -> str:
    folder, recipe = root / "corpus" / name, SETS[name]
    if is_occupied(folder):
        return f"already built; delete {folder} to build it again"
    started = time.monotonic()
    count = recipe.images and math.ceil(recipe.images * size)
    jobs = recipe.jobs(root, seed)
    written = build_set(folder, jobs, count, lambda error: say(f"warning: {error}"), progress)
    return f"{written} images in {time.monotonic() - started:.0f} s"
