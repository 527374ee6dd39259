"""`fen-lasnet check`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..formats.annotations import LabelledImage, LabelledSet, Problem, count_categories
from ..formats.reading import inspect_set
from ..formats.writing import contained
from ..geometry.boxes import enclosing_boxes
from ..images import Picture
from ..rendering import GREEN, GREY, draw_outlines
from ..saving import page_name
from .console import add_set_arguments, printable, progress
from .pictures import save_drawing


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser)
    parser.add_argument("--draw", type=Path, metavar="DIR", help="save each image with its labels")


def run(options: Namespace) -> int:
    labelled = inspect_set(options.source, options.format, options.images)
    for image in progress(labelled.images):
        try:
            _decode(image, options.draw)
        except InputError as error:
            labelled.problems.append(Problem(str(image.path), error.cause))
    if all(region.ignore for image in labelled.images for region in image.regions):
        labelled.problems.append(Problem(str(options.source), "no text: every box is don't-care"))
    for line in (*_summary(labelled), *labelled.problems):
        print(printable(line))
    return int(bool(labelled.problems))


def _decode(image: LabelledImage, draw: Path | None) -> None:
    """Only decoding shows that a file is cut off."""
    if image.path and not draw:
        Picture(image.path, image.page).resized((1, 1))
    elif image.path and draw:
        pixels = Picture(image.path, image.page).pixels().copy()
        for ignore, colour in ((True, GREY), (False, GREEN)):
            draw_outlines(pixels, (r.polygon for r in image.regions if r.ignore == ignore), colour)
        save_drawing(draw / contained(page_name(image.name, image.page)), pixels, image.path)


def _summary(labelled: LabelledSet) -> list[str]:
    regions = [region for image in labelled.images for region in image.regions]
    cared = [region.polygon for region in regions if not region.ignore]
    empty = sum(not image.regions for image in labelled.images)
    lines = [
        f"format: {labelled.format}",
        f"images: {len(labelled.images)} ({empty} without text)",
        f"boxes: {len(regions)} ({len(cared)} cared for, {len(regions) - len(cared)} don't-care)",
    ]
    if counts := count_categories(image.regions for image in labelled.images):
        if unclassed := len(cared) - counts.total():
            counts["(no class)"] = unclassed
        lines.append("classes: " + ", ".join(f"{name} {n}" for name, n in counts.most_common()))
    if cared:
        spread = np.percentile(enclosing_boxes(cared)[:, 2:4].min(axis=1), (0, 10, 50, 90, 100))
        heights = "least {:.0f}, 10% {:.0f}, median {:.0f}, 90% {:.0f}, most {:.0f}".format(*spread)
        lines.append(f"text height in pixels: {heights}")
    lines += [f"note: {note}" for note in labelled.notes]
    return [*lines, f"problems: {len(labelled.problems)}"]
