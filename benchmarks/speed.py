"""Time detection and scoring beside RapidOCR's detector, and print the tables for the docs.

    pip install rapidocr==3.10.0 onnxruntime
    python benchmarks/speed.py ch4_test_images Challenge4_Test_Task1_GT

It takes six minutes on a recent processor and forty on an old one, if nothing else is running.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from timing import decoding, folder, memory, photos, scoring, sizes, starts
from timing.processes import isolate

PARTS = ("photos", "starts", "folder", "sizes", "memory", "decoding", "scoring")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("images", type=Path, help="a folder of JPEG files")
    add("labels", type=Path, help="a folder with gt_NAME.txt for each")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the tables to make")
    add("--count", type=int, default=40, help="photos in each round")
    add("--rounds", type=int, default=2)
    add("--mixed", type=int, default=5000, help="images in the memory run")
    options = parser.parse_args()
    files = sorted(options.images.glob("*.jpg"))
    if not files or not options.labels.is_dir():
        parser.error("expected a folder of .jpg files, and a folder of their labels")
    some = files[: options.count]

    with tempfile.TemporaryDirectory() as name:
        isolate(scratch := Path(name))
        tables = {
            "photos": partial(photos.measure, some, options.rounds),
            "starts": partial(starts.measure, files[0], options.rounds + 1, scratch),
            "folder": partial(folder.measure, options.images, files, options.rounds + 1),
            "sizes": partial(sizes.measure, files, scratch),
            "memory": partial(memory.measure, files, options.mixed, scratch),
            "decoding": partial(decoding.measure, some),
            "scoring": partial(scoring.measure, options.images, options.labels, scratch),
        }
        for part in options.only:
            print(tables[part](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
