"""How much one recogniser reads right from our crops and from RapidOCR's, and whole-page times.

python benchmarks/reading.py sroie/test [--count 50]

A word is right if the page's labels have it, in any letter case: SROIE's are all capitals.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from fen_lasnet_d2 import TextDetector, rapidocr_with
from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.rapidocr_adapter import offline_rapidocr


def words_in(texts):
    return Counter(word for text in texts for word in text.upper().split())


def contenders(models, threads):
    """Each is a name, and a function from a file to the texts in it."""

    def through(engine):
        return lambda path: engine(path).txts or ()

    def ours(detector):
        return lambda path: detector(path).texts

    yield "RapidOCR", through(offline_rapidocr(threads))
    for model in models:
        adapted = rapidocr_with(TextDetector(model, threads=threads), offline_rapidocr(threads))
        yield f"RapidOCR with `{model}` as its detector", through(adapted)
        yield f"`--model {model} --read`", ours(TextDetector(model, threads=threads, read=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a labelled set with transcriptions")
    parser.add_argument("--count", type=int, help="use only this many images")
    parser.add_argument("--models", nargs="+", default=["words", "lines"])
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    images = read_set(options.labels).images[: options.count]
    truths = [words_in(r.text for r in image.regions if not r.ignore) for image in images]
    wanted = sum(truth.total() for truth in truths)

    print(f"{len(images)} images, {wanted} words\n")
    print("| Pipeline | Labelled words read | Read words that are right | ms a page |")
    print("|---|---|---|---|")
    for name, read in contenders(options.models, options.threads):
        read(images[0].path)  # Loads the models.
        started = time.perf_counter()
        pages = [words_in(read(image.path)) for image in images]
        milliseconds = 1000 * (time.perf_counter() - started) / len(images)
        right = sum((page & truth).total() for page, truth in zip(pages, truths, strict=True))
        given = max(sum(page.total() for page in pages), 1)
        print(f"| {name} | {right / wanted:.1%} | {right / given:.1%} | {milliseconds:.0f} |")


if __name__ == "__main__":
    main()
