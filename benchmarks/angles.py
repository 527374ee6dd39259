"""Recall on generated words that are turned through a full circle.

python benchmarks/angles.py [--model words]
"""

import argparse

import cv2
import numpy as np

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.formats.annotations import Region
from fen_lasnet_d2.inference.tiling import PADDING
from fen_lasnet_d2.scoring.protocols import matcher
from fen_lasnet_d2.scoring.tally import Tally
from fen_lasnet_d2.synthetic.scenes import generate

SCENES, SIDE, TURNED_SIDE = 60, 400, 576


def turned(scene, degrees):
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), degrees, 1)
    matrix[:, 2] += (TURNED_SIDE - SIDE) / 2
    pixels = cv2.warpAffine(scene.pixels, matrix, (TURNED_SIDE,) * 2, borderValue=[PADDING] * 3)
    return pixels, [Region(word.polygon @ matrix[:, :2].T + matrix[:, 2]) for word in scene.words]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="words")
    detector, match = TextDetector(parser.parse_args().model), matcher("iou")
    scenes = [generate((7, number), "plain", (SIDE, SIDE)) for number in range(SCENES)]
    recalls = {}
    for degrees in range(0, 360, 15):
        views = (turned(scene, degrees) for scene in scenes)
        tally = Tally.of(match(words, detector(view).to_labels().regions) for view, words in views)
        recalls[degrees] = tally.recall
        print(f"{degrees:3} degrees: {tally.recall:.3f}")
    words = sum(len(scene.words) for scene in scenes)
    print(f"{words} words; the worst angle is {100 * np.ptp([*recalls.values()]):.1f} points down")


if __name__ == "__main__":
    main()
