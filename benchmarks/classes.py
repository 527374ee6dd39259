"""How well `fen-lasnet train` learns two classes, prices and names, from 40 generated pictures.

python benchmarks/classes.py [--model words] [--minutes 2]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.cli.main import main as fen_lasnet
from fen_lasnet_d2.formats.annotations import LabelledImage, Region
from fen_lasnet_d2.formats.writing import write_set
from fen_lasnet_d2.geometry.boxes import bounds_to_quads
from fen_lasnet_d2.scoring.classes import within_classes
from fen_lasnet_d2.scoring.protocols import matcher
from fen_lasnet_d2.scoring.tally import Tally
from fen_lasnet_d2.synthetic.backgrounds import clouds, contrasting

SIZE = 640, 480


def draw(seed: int, folder: Path) -> LabelledImage:
    """Only the letters tell the classes apart: their places, sizes and colours are alike."""
    rng, regions = np.random.default_rng(seed), []
    image = Image.fromarray(clouds(rng, SIZE, 3, 12))
    pen = ImageDraw.Draw(image)
    for left, top in ((x, y) for x in (20, 330) for y in range(15, 430, 75)):
        price = f"{rng.choice(['', '$'])}{rng.uniform(1, 10 ** rng.integers(1, 4)):.2f}"
        syllables = (
            rng.choice(list("bdfghklmnprstvw")) + rng.choice(list("aeiou")) for _ in "abcd"
        )
        name = "".join(syllables)[: rng.integers(4, 9)].capitalize()
        category, text = ("price", price) if rng.random() < 0.5 else ("name", name)
        font, place = (
            ImageFont.load_default(rng.integers(22, 42)),
            np.add((left, top), rng.integers((90, 20))),
        )
        ink = contrasting(rng, image.getpixel(tuple(place)), 100)
        pen.text(place, text, tuple(map(int, ink)), font)
        box = np.add([pen.textbbox(place, text, font)], (-3.0, -3, 3, 3))
        regions.append(Region(bounds_to_quads(box)[0], text, category=category))
    image.save(path := folder / f"{seed}.png")
    return LabelledImage(path.name, regions, path, SIZE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="words")
    parser.add_argument("--minutes", default="2")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        own, fresh, model = (Path(scratch, name) for name in ("own", "fresh", "model"))
        own.mkdir(), fresh.mkdir()
        write_set([draw(seed, own) for seed in range(40)], "coco", own / "labels.json")
        settings = "--model", options.model, "--minutes", options.minutes
        fen_lasnet(["train", str(own), "--output", str(model), *settings])
        images = [draw(seed, fresh) for seed in range(100, 140)]
        found = [each.to_labels().regions for each in TextDetector(model)([i.path for i in images])]
    tally = Tally.of(map(within_classes(matcher("iou")), [i.regions for i in images], found))
    print(f"Of {tally.truths} fresh words, {tally.recall:.1%} are found with the right class.")
    print(f"Precision is {tally.precision:.1%}.")


if __name__ == "__main__":
    main()
