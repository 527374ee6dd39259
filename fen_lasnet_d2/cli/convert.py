"""`fen-lasnet convert`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..formats.reading import read_set
from ..formats.writing import OUTPUT_FORMATS, check_output, write_set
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
    needs_size = options.to in ("coco", "labelme")
    images = [each for each in labelled.images if not each.error and (each.size or not needs_size)]
    if not images:
        raise InputError(f"{options.to} needs the images' sizes; give --images", options.source)
    results = any(region.score is not None for image in images for region in image.regions)
    write_set(images, options.to, options.output, results, options.overwrite)
    say(f"{len(images)} of {len(labelled.images)} images written to {options.output}")
    return int(len(images) < len(labelled.images))
