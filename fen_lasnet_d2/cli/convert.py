"""`fen-lasnet convert`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..formats.annotations import LabelledImage, Region
from ..formats.reading import read_set
from ..formats.writing import OUTPUT_FORMATS, check_name, check_output, write_set
from .console import add_set_arguments, say, say_problems


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser)
    parser.add_argument("--to", choices=OUTPUT_FORMATS, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a file, folder or zip")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier output")


def run(options: Namespace) -> int:
    if (
        options.output.is_file()
        and options.source.exists()
        and options.output.samefile(options.source)
    ):
        options.wrong_call("--output is the source")
    check_output(options.output, options.to, options.overwrite)
    labelled = read_set(options.source, options.format, options.images)
    say_problems(labelled.problems)
    for note in labelled.notes:
        say(f"note: {note}")
    needs_size = options.to in ("coco", "labelme")
    images = [each for each in labelled.images if not each.error and (each.size or not needs_size)]
    if not images:
        raise InputError(f"{options.to} needs the images' sizes; give --images", options.source)
    images = [image for image in images if _can_be_named(image, options)]
    results = any(region.score is not None for image in images for region in image.regions)
    if images:
        write_set(images, options.to, options.output, results, options.overwrite)
    if lost := _lost(images, options.to):
        say(f"warning: {options.to} has no room for the {' or '.join(lost)}; jsonl and coco have")
    say(f"{len(images)} of {len(labelled.images)} images written to {options.output}")
    return int(len(images) < len(labelled.images))


def _can_be_named(image: LabelledImage, options: Namespace) -> bool:
    try:
        check_name(image, options.to, options.output)
    except InputError as error:
        say(f"error: {image.name}: {error.cause}")
        return False
    return True


def _lost(images: list[LabelledImage], format: str) -> list[str]:
    """What these images hold that the format cannot."""
    if format not in ("icdar2015", "icdar2013"):
        return []
    regions = [region for image in images for region in image.regions]
    held = {
        "classes": any(region.category for region in regions),
        "scores": any(region.score is not None for region in regions),
        "polygons": any(len(region.polygon) != 4 for region in regions),
        "angles": format == "icdar2013" and not all(map(_is_upright, regions)),
    }
    return [name for name, is_held in held.items() if is_held]


def _is_upright(region: Region) -> bool:
    return all(len(np.unique(values)) <= 2 for values in region.quad().T)
