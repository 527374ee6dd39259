"""Reading order on real PDFs, against the order in which each page draws its text.

python benchmarks/reading_order.py FOLDER... [--pages 40]

Programs that set text, such as TeX, mostly draw it in reading order, with tables by row. Pages
that jump back up more than a few times, as filled forms and drawings do, are left out.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np

from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.formats.pdf_glyphs import read_glyphs
from fen_lasnet_d2.formats.pdf_words import leaders, words_and_lines
from fen_lasnet_d2.geometry.boxes import bounds_to_quads, rectangles_to_boxes
from fen_lasnet_d2.layout.arrange import arrange
from fen_lasnet_d2.pdf import open_page, page_count

LEAST_WORDS, MOST_JUMPS, MOST_DOUBTFUL = 50, 3, 0.1


def first_inside(boxes, points):
    """For each upright box, the first of the points that it holds."""
    inside = (points >= boxes[:, None, :2]) & (points <= boxes[:, None, 2:])
    return inside.all(axis=2).argmax(axis=1)


def drawn_words(path, number):
    """A simply ordered page's word boxes in the order drawn, with their lines. Otherwise None."""
    with open_page(path, number) as page:
        glyphs = read_glyphs(page).transformed(page.to_pixels(page.size(2)))
    glyphs = glyphs[(glyphs.quarters == 0) & ~leaders(glyphs)]
    right_to_left = (glyphs.chars >= "\u0590") & (glyphs.chars < "\u0900")
    if len(glyphs) < LEAST_WORDS or right_to_left.any():  # Those are drawn from either end.
        return None
    no_rules = np.zeros((1, 1), np.uint8)
    words, lines = words_and_lines(glyphs, np.zeros(len(glyphs), bool), no_rules)
    boxes = words.boxes[~words.doubtful]
    if len(boxes) < LEAST_WORDS or words.doubtful.mean() > MOST_DOUBTFUL:
        return None
    boxes = boxes[np.argsort(first_inside(boxes, (glyphs.tight[:, :2] + glyphs.tight[:, 2:]) / 2))]
    if (boxes[1:, 3] < boxes[:-1, 1]).sum() > MOST_JUMPS:
        return None
    holds = (lines.boxes[:, :2] <= boxes[:, None, :2]) & (lines.boxes[:, 2:] >= boxes[:, None, 2:])
    return rectangles_to_boxes(bounds_to_quads(boxes)), holds.all(axis=2).argmax(axis=1)


def sample(folder, count):
    """One page at random from each file, until there are enough."""
    rng, paths, pages = random.Random(0), sorted(folder.rglob("*.pdf")), []
    rng.shuffle(paths)
    for path in paths:
        try:
            found = drawn_words(path, rng.randint(1, page_count(path)))
        except InputError:
            continue
        if found:
            pages.append(found)
        if len(pages) == count:
            break
    return pages


def measure(pages, lines_given):
    """The shares of pages wholly in order and of steps between lines that are right; the time."""
    whole, steps, seconds = [], [], 0.0
    for boxes, line_ids in pages:
        shuffled = np.random.default_rng(0).permutation(len(boxes))
        started = time.process_time()
        _, order, _ = arrange(boxes[shuffled], line_ids[shuffled] if lines_given else None, True)
        seconds += time.process_time() - started
        follows = np.diff(np.argsort(shuffled[order])) == 1
        whole.append(follows.all())
        steps += follows[np.diff(line_ids) != 0].tolist()
    return f"{np.mean(whole):.0%} | {np.mean(steps):.1%} | {1000 * seconds / len(pages):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=40, help="at most, from each folder")
    options = parser.parse_args()
    print("| Folder | Pages | Lines | Pages in order | Steps right | ms a page |")
    print("|---|---|---|---|---|---|")
    for folder in options.folders:
        pages = sample(folder, options.pages)
        for given in (True, False) if pages else ():
            how = "given" if given else "by geometry"
            print(f"| {folder.name} | {len(pages)} | {how} | {measure(pages, given)} |")


if __name__ == "__main__":
    main()
