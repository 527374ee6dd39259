"""The share of words that the recogniser reads right before redaction, and still does after it.

python benchmarks/redaction.py Challenge4_Test_Task1_GT --images ch4_test_images [--count 50]

The recogniser is given each labelled word's place, so a word that no detector finds counts too.
Choose among several --thresholds and --margins only on training images.
"""

import argparse
import re
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.detections import COVER_MARGIN, COVER_THRESHOLD
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.geometry.boxes import enclosing_boxes, follow_text
from fen_lasnet_d2.images import read_image
from fen_lasnet_d2.inference.reader import TextReader
from fen_lasnet_d2.rendering import straighten


def words_in(text):
    return Counter(re.sub(r"[^\w\s]", "", text).casefold().split())


def readable(reader, pixels, boxes, wanted):
    """For each box, which of its wanted words the recogniser reads."""
    crops = {n: straighten(pixels, box, 0.1) for n, box in enumerate(boxes) if wanted[n]}
    crops = {n: crop for n, crop in crops.items() if crop.any()}  # All black needs no reading.
    texts = dict(zip(crops, reader.read_crops([*crops.values()], are_upright=False), strict=True))
    return [words_in(texts.get(n, "")) & words for n, words in enumerate(wanted)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("labels", type=Path, help="a labelled set with transcriptions")
    add("--images", type=Path, help="its images, if they lie elsewhere")
    add("--count", type=int, help="use only this many images, evenly spaced")
    add("--model", default="words")
    add("--thresholds", type=float, nargs="+", default=[COVER_THRESHOLD])
    add("--margins", type=float, nargs="+", default=[COVER_MARGIN])
    add("--threads", type=int, default=0)
    options = parser.parse_args()
    images = read_set(options.labels, images=options.images).images
    images = images[:: max(len(images) // (options.count or len(images)), 1)][: options.count]
    detector = TextDetector(options.model, threads=options.threads)
    reader = TextReader(options.threads)

    settings = list(product(options.thresholds, options.margins))
    before, after, covered = 0, Counter(), Counter()
    for image in images:
        regions = [region for region in image.regions if not region.ignore]
        boxes = follow_text(enclosing_boxes([region.polygon for region in regions]))
        pixels = read_image(image.path)
        legible = readable(reader, pixels, boxes, [words_in(region.text) for region in regions])
        before += sum(words.total() for words in legible)
        found = detector(pixels)
        for threshold, margin in settings:
            redacted = np.asarray(found.redact(margin, threshold))
            left = readable(reader, redacted, boxes, legible)
            after[threshold, margin] += sum(words.total() for words in left)
            covered[threshold, margin] += found.mask(margin, threshold).mean() / 255 / len(images)

    print(f"{len(images)} images, {before} words readable before\n")
    print("| Threshold | Margin | Still readable | Share | Image covered |\n|---|---|---|---|---|")
    for each in settings:
        figures = f"{after[each]} | {after[each] / max(before, 1):.2%} | {covered[each]:.1%}"
        print("| {} | {} | {} |".format(*each, figures))


if __name__ == "__main__":
    main()
