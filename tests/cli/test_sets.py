"""`check`, `convert` and `evaluate`."""

import json

import pytest
from helpers import blank_image
from made_sets import make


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


def write_results(path, name, rows, **fields):
    """One record, with a box for each (top, class)."""
    found = [
        {"quad": [[10, top], [90, top], [90, top + 20], [10, top + 20]], "class": category}
        for top, category in rows
    ]
    path.write_text(json.dumps({"image": name, "detections": found} | fields))
    return path


@pytest.fixture
def priced(tmp_path):
    files = {"images/a.jpg": None, "data.yaml": "names: [price, <b>]"}
    files["labels/a.txt"] = "0 0.5 0.2 0.8 0.2\n1 0.5 0.6 0.8 0.2"
    return make(tmp_path / "priced", files, (100, 100))


def test_check_counts_classes_and_convert_says_what_it_drops(tmp_path, priced, command):
    assert "classes: price 1, <b> 1" in command("check", priced)[1]
    for format, is_lost in ("icdar2015", True), ("labelme", False):
        messages = command("convert", priced, "--to", format, "--output", tmp_path / format)[2]
        assert ("no room for the classes" in messages) == is_lost


def test_evaluate_scores_by_class_when_both_sides_have_them(tmp_path, priced, command):
    found = write_results(tmp_path / "a.jsonl", "a.jpg", [(10, "price"), (50, "price")])
    figures = json.loads(command("evaluate", priced, found, "--json")[1])
    assert (figures["hmean"], figures["ignoring_classes"]["hmean"]) == (0.5, 1)
    assert {name: each["recall"] for name, each in figures["classes"].items()} == {
        "price": 1,
        "<b>": 0,
    }
    output = command("evaluate", priced, found, "--report", tmp_path / "a.html")[1]
    assert "precision 0.5000  recall 1.0000  hmean 0.6667  price" in output.splitlines()
    assert "<th>&lt;b&gt;<td>1<td>0.000" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("category", ["", "other"])
def test_otherwise_classes_are_ignored(tmp_path, priced, command, category):
    found = write_results(tmp_path / "a.jsonl", "a.jpg", [(10, category), (50, category)])
    _, output, messages = command("evaluate", priced, found)
    assert output == "precision 1.0000  recall 1.0000  hmean 1.0000\n"
    assert ("their names differ" in messages) == bool(category)


def test_yolo_results_borrow_sizes_and_names_from_the_labels(tmp_path, priced, command):
    make(tmp_path, {"runs/a/labels/a.txt": "0 0.5 0.2 0.8 0.2 0.9", "runs/a/labels/b.txt": ""})
    figures = json.loads(command("evaluate", priced, tmp_path / "runs/a/labels", "--json")[1])
    assert (figures["classes"]["price"]["hmean"], figures["recall"]) == (1, 0.5)


@pytest.mark.parametrize("name", ["a.jsonl", "res_img_1.txt"])
def test_results_from_a_half_size_copy_are_refused(tmp_path, truth, command, name):
    write_results(tmp_path / "a.jsonl", "half/img_1.jpg", [], width=50, height=30)
    (tmp_path / "res_img_1.txt").write_text("5,5,45,5,45,15,5,15")
    status, output, messages = command("evaluate", truth, tmp_path / name)
    assert (status, output) == (1, "") and "the sizes differ" in messages


def test_results_are_not_scored_against_themselves(tmp_path, command):
    blank_image(tmp_path / "a.jpg")
    found = write_results(tmp_path / "found.jsonl", "a.jpg", [(10, "")])
    assert "read as its labels too" in command("evaluate", tmp_path, found)[2]


def test_an_earlier_report_stays(tmp_path, truth, command):
    found = write_results(tmp_path / "a.jsonl", "img_1.jpg", [(10, "")])
    report = make(tmp_path, {"a.html": "mine"}) / "a.html"
    assert command("evaluate", truth, found, "--report", report)[0] == 1
    assert command("evaluate", truth, "typo", "--report", report, "--overwrite")[0] == 1
    assert command("convert", "typo", "--to", "coco", "--output", report, "--overwrite")[0] == 1
    assert report.read_text() == "mine"
    assert command("evaluate", truth, found, "--report", report, "--overwrite")[0] == 0
    assert "H-mean" in report.read_text()


def test_convert_goes_on_past_a_name_that_is_too_long(tmp_path, command):
    records = ({"image": f"{name}.jpg", "detections": []} for name in ("x" * 251, "b"))
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    call = "convert", tmp_path / "a.jsonl", "--to", "icdar2015", "--output", tmp_path / "out"
    status, _, messages = command(*call)
    assert status == 1 and "too long" in messages
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["gt_b.txt"]
