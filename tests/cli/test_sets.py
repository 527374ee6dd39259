"""`check`, `convert` and `evaluate`."""

import json

import pytest
from helpers import blank_image


@pytest.fixture
def truth(tmp_path):
    for number in (1, 2):
        blank_image(tmp_path / f"truth/img_{number}.jpg")
        lines = "10,10,90,10,90,30,10,30,Stop\n10,40,90,40,90,50,10,50,###\n"
        (tmp_path / f"truth/gt_img_{number}.txt").write_text(lines)
    return tmp_path / "truth"


def test_check_counts_and_draws(tmp_path, truth, command):
    status, output, _ = command("check", truth, "--draw", tmp_path / "drawn")
    assert (
        status == 0 and "boxes: 4 (2 cared for, 2 don't-care)" in output and "median 20" in output
    )
    assert sorted(path.name for path in (tmp_path / "drawn").iterdir()) == [
        "img_1.jpg",
        "img_2.jpg",
    ]


def test_check_lists_every_problem(truth, command):
    (truth / "gt_img_1.txt").write_text("1,2,three\n10,10,90,30,90,10,10,30,bow\nfour\n")
    (truth / "img_2.jpg").write_bytes((truth / "img_2.jpg").read_bytes()[:-40])
    blank_image(truth / "img_3.jpg")
    status, output, _ = command("check", truth)
    assert status == 1
    for place in (
        "gt_img_1.txt:1:",
        "gt_img_1.txt:2:",
        "gt_img_1.txt:3:",
        "img_2.jpg:",
        "img_3.jpg:",
    ):
        assert place in output


def test_convert_keeps_an_earlier_output(tmp_path, truth, command):
    call = "convert", truth, "--to", "coco", "--output", tmp_path / "a.json"
    assert [command(*call)[0], command(*call)[0], command(*call, "--overwrite")[0]] == [0, 1, 0]
    notes = json.loads((tmp_path / "a.json").read_text())["annotations"]
    assert [(note["text"], note["iscrowd"]) for note in notes] == [("Stop", 0), ("###", 1)] * 2


@pytest.mark.parametrize(
    ("options", "hits"), [([], 1), (["--iou", "0.95"], 0), (["--protocol", "deteval"], 1)]
)
def test_evaluate_counts_a_missing_result_as_no_detections(tmp_path, truth, command, options, hits):
    (tmp_path / "found").mkdir()
    lines = "20,10,90,10,90,30,20,30\n10,40,90,40,90,50,10,50\n0,0,5,0,5,5,0,5\n1,1,2,1,2,2,1,2\n"
    (tmp_path / "found/res_img_1.txt").write_text(lines)
    status, output, messages = command("evaluate", truth, tmp_path / "found", "--json", *options)
    figures = json.loads(output)
    assert (status, figures["precision"], figures["recall"]) == (0, hits / 3, hits / 2)
    assert "1 of 2 images have no result" in messages


def test_results_pair_with_like_named_images_by_their_folders(tmp_path, command):
    lines = []
    for folder, left in (("a", 0), ("b", 50)):
        quad = [[left, 0], [left + 40, 0], [left + 40, 20], [left, 20]]
        (tmp_path / "set" / folder).mkdir(parents=True)
        (tmp_path / "set" / folder / "x.txt").write_text(",".join(str(v) for p in quad for v in p))
        lines.append(json.dumps({"image": f"/a/b/{folder}/x.jpg", "detections": [{"quad": quad}]}))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    output = command("evaluate", tmp_path / "set", tmp_path / "a.jsonl", "--json")[1]
    assert json.loads(output)["hmean"] == 1


def test_results_for_other_images_are_an_error(tmp_path, truth, command):
    (tmp_path / "a.jsonl").write_text('{"image": "other.jpg", "detections": []}\n')
    status, output, messages = command("evaluate", truth, tmp_path / "a.jsonl")
    assert (status, output) == (1, "") and "no result is for an image" in messages
