"""Time `TextDetector` on generated files of very different sizes, from file to boxes.

python benchmarks/large_inputs.py
"""

import tempfile
import time
from pathlib import Path

from PIL import Image

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.synthetic.scenes import generate


def pictures() -> dict[str, Image.Image]:
    photo = Image.fromarray(generate(2, "signs", (1000, 750)).pixels)
    page = Image.fromarray(generate(5, "prose", (1200, 1600)).pixels)
    poster = Image.new("RGB", (9000, 7000), "white")
    for left in range(0, 8000, 2500):
        poster.paste(page, (left, left // 2))
    return {
        "Thumbnail, 200x150": photo.resize((200, 150)),
        "Photo, 4000x3000": photo.resize((4000, 3000)),
        "Page, 1200x1600": page,
        "Poster, 9000x7000": poster,
    }


if __name__ == "__main__":
    detector = TextDetector()
    print("| Picture | Words found | First call, ms | Later calls, ms |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, image in pictures().items():
            image.save(path := Path(scratch, "a.jpg"), quality=90)
            times = []
            for _ in range(4):
                started = time.perf_counter()
                found = detector(path)
                times.append(1000 * (time.perf_counter() - started))
            print(f"| {name} | {len(found)} | {times[0]:.0f} | {sorted(times[1:])[1]:.0f} |")
