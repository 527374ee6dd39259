from pathlib import Path

import numpy as np
from helpers import exif, records, two_words
from PIL import Image


def test_read_and_right_to_left(detect, save):
    (line,) = records(detect(save("a.png"), "--read", "--right-to-left")[1])
    assert [each["text"] for each in line["detections"]] == ["street", "Market"]


def test_a_redacted_photo_keeps_no_text_metadata_or_preview(detect):
    tags, stored = exif(6), two_words().rotate(90, expand=True)
    tags[0x010E] = "secret"
    extras = {"comment": "secret", "xmp": b"secret", "append_images": [stored.copy()]}
    stored.save("a.jpg", "MPO", save_all=True, exif=tags, **extras)
    assert detect("a.jpg", "--redact", "covered", "--masks", "masks")[0] == 0
    data = Path("covered/a.jpg").read_bytes()
    assert b"secret" not in data and b"Exif" not in data and data.count(b"\xff\xd8\xff") == 1
    mask, covered = (np.asarray(Image.open(each)) for each in ("masks/a.jpg.png", "covered/a.jpg"))
    assert (mask[np.asarray(two_words())[..., 0] < 255] == 255).all()
    assert covered[mask == 255].max() < 30 and covered[mask == 0].min() > 225


def test_a_drawing_never_takes_a_redacted_pictures_place(detect, save):
    detect(save("a.png"), "--redact", "out")
    before = Path("out/a.png").read_bytes()
    assert detect("a.png", "--draw", "out", "--redact", "out/")[0] == 2
    assert (detect("a.png", "--draw", "out")[0], Path("out/a.png").read_bytes()) == (1, before)
