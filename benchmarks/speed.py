"""Time detection and scoring beside RapidOCR's detector, and print the tables for the docs.

    python benchmarks/speed.py [DATASETS] [--only kinds starts ...] [--model FOLDER]

DATASETS is laid out as datasets/README.md says; a kind of picture that is absent is left out. The
first table takes about a minute on a recent processor, if nothing else is running. "photos",
"starts" and "sizes" also need `pip install onnxruntime`.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

from timing import decoding, folder, kinds, memory, photos, scoring, sizes, starts
from timing.processes import CONTENDERS, isolate

PARTS = ("kinds", "photos", "starts", "folder", "sizes", "memory", "decoding", "scoring")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("datasets", type=Path, nargs="?", default=os.environ.get("DETECTRON2_DATASETS", "datasets"))
    add("--only", nargs="+", choices=PARTS, default=PARTS[:1], help="the tables to make")
    add("--model", help="a model folder with both levels, to time in place of the shipped ones")
    add("--count", type=int, default=40, help="photos in each round")
    add("--rounds", type=int, default=2)
    add("--mixed", type=int, default=5000, help="images in the memory run")
    options = parser.parse_args()
    images = options.datasets / "icdar2015/ch4_test_images"
    labels = images.with_name("Challenge4_Test_Task1_GT")
    if not (files := sorted(images.glob("*.jpg"))):
        parser.error(f"expected ICDAR 2015's photos in {images}")
    for level in ("words", "lines") if options.model else ():
        CONTENDERS[level] = {"model": options.model, "level": level}
    some = files[: options.count]

    with tempfile.TemporaryDirectory() as name:
        isolate(scratch := Path(name))
        tables = {
            "kinds": partial(kinds.measure, options.datasets, options.count, scratch),
            "photos": partial(photos.measure, some, options.rounds),
            "starts": partial(starts.measure, files[0], options.rounds + 1, scratch),
            "folder": partial(folder.measure, images, files, options.rounds + 1),
            "sizes": partial(sizes.measure, files, scratch),
            "memory": partial(memory.measure, files, options.mixed, scratch),
            "decoding": partial(decoding.measure, some),
            "scoring": partial(scoring.measure, images, labels, scratch),
        }
        for part in options.only:
            print(tables[part](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
