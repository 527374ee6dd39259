"""LAFS and NMS: their share of an image's time, and how they grow."""

import io
import time
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.decoders.channels import DISTANCE_UNIT
from fen_lasnet_d2.zoo.folder import locate
from fen_lasnet_d2.zoo.settings import ModelSettings

from .pictures import page
from .processes import DEFAULT
from .tables import table

_DECODER = ModelSettings.read(locate(DEFAULT)).decoder
# Rows and columns of locations: of a word and its margin, and of a 1280x720 photo's first pass.
_WORD, _PHOTO = (7, 16), (200, 360)


def measure(files: list[Path]) -> str:
    detector, jpeg = TextDetector(DEFAULT), io.BytesIO()
    page().save(jpeg, "JPEG", quality=90)
    shares = {"The photos": files, "A generated page, 1200x1600": [jpeg.getvalue()] * 10}

    noise = np.random.default_rng(0).normal(size=(*_PHOTO, _DECODER.channels.count))
    maps = {f"{a * b} words": _words(a, b) for a, b in ((2, 5), (10, 10), (40, 25), (100, 50))}
    for name, firing in {"alike": 0 * noise, "at random": noise}.items():
        firing[..., 0] = 5
        maps[f"Every location of a photo fires, {name}"] = firing
    return "\n\n".join(
        [
            table(
                f"The part of `{DEFAULT}`'s time that goes to LAFS and NMS.",
                ["Pictures", "Words in each", "LAFS and NMS, ms", "Share"],
                ([name, *_share(detector, images)] for name, images in shares.items()),
            ),
            table(
                "The same on made-up maps.",
                ["Maps", "Boxes", "LAFS and NMS, ms", "Lines and reading order, ms"],
                ([name, *_growth(each)] for name, each in maps.items()),
            ),
        ]
    )


def _share(detector: TextDetector, images: Sequence[Path | bytes]) -> list[str]:
    spent = []

    def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        started = time.perf_counter()
        result = function(*arguments, **options)
        spent.append(time.perf_counter() - started)
        return result

    detector(images[0])
    decode = type(_DECODER).decode
    with patch.object(type(_DECODER), "decode", lambda *arguments: timed(decode, *arguments)):
        started = time.perf_counter()
        words = np.mean([len(detector(image)) for image in images])
        share = sum(spent) / (time.perf_counter() - started)
    return [f"{words:.0f}", f"{1000 * sum(spent) / len(images):.1f}", f"{share:.0%}"]


def _words(rows: int, columns: int) -> np.ndarray:
    """What a perfect network gives for a grid of words, each with a location's margin."""
    y, x = np.indices(_WORD) + 0.5
    cells = np.stack([y - 1, _WORD[1] - 1 - x, _WORD[0] - 1 - y, x - 1], axis=-1)
    word = np.zeros((*_WORD, _DECODER.channels.count))
    word[..., 0] = np.where(cells.min(axis=-1) > 1, 5, -5)
    word[..., 1:5] = np.log(np.abs(cells) * _DECODER.stride / DISTANCE_UNIT)
    maps = np.tile(word, (rows, columns, 1))
    maps[..., 6:] = np.random.default_rng(0).normal(size=maps[..., 6:].shape)
    return maps


def _growth(maps: np.ndarray) -> list[object]:
    size = maps.shape[1] * _DECODER.stride, maps.shape[0] * _DECODER.stride
    decoding = partial(_DECODER.decode, _DECODER.select(maps.astype(np.float32)), size)
    found = decoding()
    steps = decoding, found.in_reading_order
    return [len(found), *(f"{1000 * min(timeit.repeat(s, number=1, repeat=3)):.1f}" for s in steps)]
