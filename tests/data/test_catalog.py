import pytest
from detectron2.data import DatasetCatalog
from helpers import blank_image

from fen_lasnet_d2 import InputError, register_text_dataset
from fen_lasnet_d2.data.catalog import load_records

LINES = "10,10,90,10,90,40,10,40,{}Stop\n10,45,90,45,90,55,10,55,{}###\n"


@pytest.mark.parametrize(
    ("name", "labels", "images", "script"),
    [
        ("icdar2015", "ch4_training_localization_transcription_gt", "ch4_training_images", ""),
        (
            "mlt2017",
            "ch8_training_localization_transcription_gt_v2",
            "ch8_training_images",
            "Latin,",
        ),
    ],
)
def test_the_official_layout_with_a_fixed_validation_part(
    tmp_path, monkeypatch, name, labels, images, script
):
    monkeypatch.setenv("DETECTRON2_DATASETS", str(tmp_path))
    (tmp_path / name / labels).mkdir(parents=True)
    for number in range(1, 101):
        blank_image(tmp_path / name / images / f"img_{number}.jpg")
        (tmp_path / name / labels / f"gt_img_{number}.txt").write_text(LINES.format(script, script))
    train, val = (DatasetCatalog.get(f"{name}_{part}") for part in ("train", "val"))
    assert [each["file_name"].split("_")[-1] for each in val] == [
        f"{n}.jpg" for n in range(10, 101, 10)
    ]
    assert len({each["file_name"] for each in train + val}) == len(train + val) == 100
    word, dont_care = val[0]["annotations"]
    assert (word["segmentation"], word["text"]) == ([[10, 10, 90, 10, 90, 40, 10, 40]], "Stop")
    assert (word["iscrowd"], dont_care["iscrowd"], val[0]["width"]) == (0, 1, 100)
    with pytest.raises(InputError, match=r"datasets/README\.md"):
        DatasetCatalog.get(f"{name}_test")


def test_a_users_set_is_read_late_and_keeps_images_without_text(tmp_path):
    register_text_dataset("late_signs", tmp_path)
    blank_image(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text("")
    assert [record["annotations"] for record in DatasetCatalog.get("late_signs")] == [[]]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean icdar2015_test"):
        load_records("icdar2015_tset")
