"""Pictures with known words in them, and an independent way to score what is found."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).parents[1]
WORDS = ["Market", "street", "OPEN", "garden", "Coffee", "2048", "bridge", "Hotel", "north", "EXIT"]


def write(image, text, position, size, fill="black"):
    """Draw one word, and return its quad."""
    font, draw = ImageFont.load_default(size), ImageDraw.Draw(image)
    draw.text(position, text, fill=fill, font=font)
    left, top, right, bottom = draw.textbbox(position, text, font=font)
    margin = 0.08 * size
    left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def write_lines(image, area, size, leading=1.8, fill="black"):
    """Fill (left, top, right, bottom) with words. Returns each line's quads."""
    left, top, right, bottom = area
    font, lines, count = ImageFont.load_default(size), [], 0
    for y in np.arange(top, bottom - size, leading * size):
        x, line = left, []
        while x + font.getlength(word := WORDS[count % len(WORDS)]) < right:
            line.append(write(image, word, (round(x), round(y)), size, fill))
            x, count = x + font.getlength(word) + 0.6 * size, count + 1
        lines.append(line)
    return lines


def sign(mode="RGB", ground="white", fill="black"):
    """A 640x400 picture and the quads of its words, in reading order."""
    image = Image.new(mode, (640, 400), ground)
    lines = write_lines(image, (50, 60, 600, 330), 44, fill=fill)
    return image, [quad for line in lines for quad in line]


def two_words(text="Market street"):
    """A picture small enough to be detected in no time, with up to two words."""
    image = Image.new("RGB", (288, 96), "white")
    for index, word in enumerate(text.split()):
        write(image, word, (20 + 140 * index, 30), 32)
    return image


def matches(truths, quads, min_iou=0.5):
    """For each truth, the index of a quad that overlaps it enough, or -1."""
    truths, shapes = shapely.polygons(np.array(truths)), shapely.polygons(np.array(quads))
    result = np.full(len(truths), -1)
    rows, columns = shapely.STRtree(shapes).query(truths)
    shared = shapely.area(shapely.intersection(truths[rows], shapes[columns]))
    good = shared > min_iou * shapely.area(shapely.union(truths[rows], shapes[columns]))
    result[rows[good]] = columns[good]
    return result


def hmean(truths, quads, min_iou=0.5):
    hits = len(set(matches(truths, quads, min_iou)) - {-1}) if len(quads) else 0
    return 2 * hits / (len(truths) + len(quads))


def blank_image(path, size=(100, 60), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "white").save(path, **options)


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def train_net(config, *arguments):
    return python(ROOT / "train_net.py", "--config-file", ROOT / "configs" / config, *arguments)


def arc(centre, radius, height, start, sweep, pairs=12):
    """The outline of text round a circle, from `start` degrees clockwise of the top.

    With a positive `sweep` it reads clockwise, its tops outward; otherwise the other way.
    """
    turns = -1j * np.exp(1j * np.radians(start + np.linspace(0, sweep, pairs)))
    half = np.sign(sweep) * height / 2
    points = np.concatenate([(radius + half) * turns, (radius - half) * turns[::-1]])
    return np.column_stack([points.real, points.imag]) + centre
