import hashlib
import json
import shutil

import pytest

from fen_lasnet_d2 import InputError, TextDetector
from fen_lasnet_d2.zoo.folder import WEIGHTS, locate, shipped_models


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(locate("words"), tmp_path / "my model")


@pytest.mark.parametrize("name", shipped_models())
def test_the_card_holds_the_hash_of_the_weights(name):
    digest = hashlib.sha256((locate(name) / WEIGHTS).read_bytes()).hexdigest()
    assert digest in (locate(name) / "CARD.md").read_text()


def test_a_later_format_asks_for_an_upgrade(copy):
    (copy / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format version 99; upgrade"):
        TextDetector(copy)


@pytest.mark.parametrize("name", ["model.json", "model.int8.onnx", WEIGHTS])
def test_a_cut_off_file_is_an_error(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:200])
    with pytest.raises(InputError, match="my model"):
        TextDetector(copy)


def test_a_folders_config_cannot_run_code(copy, tmp_path):
    (copy / "config.yaml").write_text(f"SEED: !!python/object/apply:os.mkdir ['{tmp_path}/ran']")
    with pytest.raises(InputError, match=r"config\.yaml"):
        TextDetector(copy, device="torch")
    assert not (tmp_path / "ran").exists()
