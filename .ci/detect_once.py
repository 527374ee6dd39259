"""Detect with the installed package, on a file for each library that reads images."""

import json
import os
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fen_lasnet_d2.cli.main import main

HEIC = Path(__file__).parents[1] / "tests/pictures/turned.heic"

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["XDG_CACHE_HOME"] = folder
    sign = Image.new("RGB", (320, 128), "white")
    ImageDraw.Draw(sign).text((90, 40), "Market", "black", ImageFont.load_default(40))
    names = ["a.jpg", "a.avif", "a.pdf", "deep.png"]
    for name in names[:-1]:
        sign.save(name)
    cv2.imwrite("deep.png", np.asarray(sign).astype(np.uint16) * 4)

    status = main(["detect", *names, str(HEIC), "--output", "found.jsonl", "--crops", "crops"])
    lines = Path("found.jsonl").read_text().splitlines()
    counts = [len(json.loads(line).get("detections", ())) for line in lines]
    assert (status, counts[: len(names)]) == (0, [1] * len(names)), lines
    assert main(["convert", "found.jsonl", "--to", "coco", "--output", "labels.json"]) == 0
    assert main(["evaluate", "labels.json", "found.jsonl"]) == 0
