"""Fine-tune on a kind of document that the model has not seen, and score on fresh pages of it.

    python benchmarks/fine_tuning.py [--minutes 5]

The pages are generated: faded dot-matrix print on ruled, stamped paper, at 10 to 14 pixels.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from fen_lasnet_d2.synthetic.materials import NO_MATERIALS
from fen_lasnet_d2.synthetic.pages import page
from fen_lasnet_d2.synthetic.saving import save_scenes
from fen_lasnet_d2.synthetic.scenes import Scene
from fen_lasnet_d2.synthetic.studio import Studio

WIDTH, HEIGHT, PAGES = 760, 1000, 50


def dot_matrix_page(seed: int) -> Scene:
    rng = np.random.default_rng(seed)
    sheet = page(Studio(rng, NO_MATERIALS), (WIDTH, HEIGHT), type_size=12).sheet
    ink = cv2.dilate(sheet.ink, np.ones((1, 2), np.uint8)) / 255
    ink[::2] *= 0.25
    ink *= rng.uniform(0.45, 1, (1, WIDTH)) * (rng.random(ink.shape) > 0.12)
    paper = np.full((HEIGHT, WIDTH, 3), (235, 232, 215), np.uint8)
    paper[np.arange(HEIGHT) // 40 % 2 == 0] = (195, 222, 195)
    paper[rng.integers(9) :: 9] -= 38
    for x, y in rng.integers(0, (WIDTH, HEIGHT), (6, 2)).tolist():
        for radius in (55, 62, 80):
            cv2.circle(paper, (x, y), radius, (190, 90, 110), 2, cv2.LINE_AA)
    pixels = paper * (1 - 0.85 * ink[..., None]) + rng.normal(0, 9, (HEIGHT, WIDTH, 1))
    return Scene(pixels.clip(0, 255).astype(np.uint8), sheet.words)


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "fen_lasnet_d2", *map(str, arguments)], check=True)


def main(minutes: float, folder: Path) -> None:
    save_scenes(map(dot_matrix_page, range(PAGES)), folder / "train")
    save_scenes(map(dot_matrix_page, range(PAGES, 2 * PAGES)), folder / "test")
    started = time.monotonic()
    command("train", folder / "train", "--output", folder / "model", "--minutes", minutes)
    print(f"the command took {time.monotonic() - started:.0f} s")
    for name, model in (("before", "words"), ("after", folder / "model")):
        command("detect", folder / "test", "--model", model, "--output", folder / f"{name}.jsonl")
        print(f"fresh pages, {name}: ", end="", flush=True)
        command("evaluate", folder / "test", folder / f"{name}.jsonl")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().minutes, Path(scratch))
