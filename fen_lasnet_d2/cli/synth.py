"""`fen-lasnet synth`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..files import is_occupied
from ..formats.reading import read_set
from ..formats.splits import split_part
from ..synthetic.saving import save_scenes
from ..synthetic.scenes import KINDS, generate
from .console import positive, progress, say

_SIDES = range(32, 4097)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, help="a new or empty folder")
    parser.add_argument("--count", type=positive, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", choices=KINDS, default="mixed")
    parser.add_argument("--level", choices=("words", "lines"), default="words")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 640), metavar=("W", "H"))
    parser.add_argument(
        "--backgrounds",
        nargs="+",
        default=[],
        metavar="SOURCE",
        help="labelled sets whose photos, outside their validation part, serve as backgrounds",
    )


def run(options: Namespace) -> int:
    if not all(side in _SIDES for side in options.size) or options.seed < 0:
        options.wrong_call(f"--size takes sides from {_SIDES[0]} to {_SIDES[-1]}, --seed from 0")
    if is_occupied(options.output):
        raise InputError("is not empty; choose another --output", options.output)
    sets = ([i for i in read_set(source).images if i.path] for source in options.backgrounds)
    photos = [image for images in sets for image in split_part(images, "train")]
    scenes = (
        generate((options.seed, number), options.kind, tuple(options.size), photos)
        for number in range(options.count)
    )
    save_scenes(progress(scenes, options.count), options.output, options.level)
    say(f"{options.count} scenes in {options.output}")
    return 0
