"""Small labelled sets on disk."""

import json

from helpers import blank_image

from fen_lasnet_d2.formats.reading import read_set

QUAD = [[10, 10], [90, 10], [90, 40], [10, 40]]
LINE = "10,10,90,10,90,40,10,40"


def make(folder, files, size=(100, 60)):
    """A value of None is an image, and a dict is JSON."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            blank_image(path, size)
        else:
            path.write_bytes(
                (json.dumps(content) if isinstance(content, dict) else content).encode()
            )
    return folder


def one(folder, text, size=(100, 60)):
    labelled = read_set(make(folder, {"a.jpg": None, "gt_a.txt": text}, size))
    return labelled, labelled.images[0].regions


def summary(regions):
    return [(region.polygon.tolist(), region.text, region.ignore) for region in regions]


def coco(*notes, size=(100, 60), **more):
    images = [{"id": 7, "file_name": "a.jpg", "width": size[0], "height": size[1]}]
    return {
        "images": images,
        "annotations": [{"id": i, "image_id": 7} | n for i, n in enumerate(notes)],
    } | more
