import json

from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.formats.writing import write_set

BENT = {
    "quad": [[90, 40], [10, 40], [10, 5], [90, 5]],
    "polygon": [[90, 40], [50, 35], [10, 40], [10, 10], [50, 5], [90, 10]],
    "score": 0.9,
    "class": "price",
    "text": "4,50",
    "angle": 180.0,
    "line": 3,
}


def test_our_results_survive_conversion(tmp_path):
    record = {"image": "a.pdf", "page": 2.0, "width": 100, "height": 60, "detections": [BENT]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    (image,) = read_set(tmp_path / "a.jsonl", need_images=False).images
    assert (image.page, image.regions[0].category) == (2, "price")
    write_set([image], "jsonl", tmp_path / "b.jsonl")
    assert json.loads((tmp_path / "b.jsonl").read_text()) == record
