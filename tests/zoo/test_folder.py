import hashlib
import json
import shutil

import pytest
from helpers import sign
from hypothesis import given
from hypothesis import strategies as st

from fen_lasnet_d2 import InputError, TextDetector, get_config
from fen_lasnet_d2.zoo.folder import WEIGHTS, copy_model, locate, network_folder, shipped_models
from fen_lasnet_d2.zoo.settings import ModelSettings


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(locate("words"), tmp_path / "my model")


@pytest.mark.parametrize("name", shipped_models())
def test_the_card_holds_the_hash_of_the_weights(name):
    folder = network_folder(locate(name))
    digest = hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()
    assert digest in (folder / "CARD.md").read_text()


def test_a_copy_of_lines_stands_alone_and_still_finds_lines(tmp_path):
    copy_model(locate("lines"), tmp_path / "copy")
    found = [TextDetector(each)(sign()[0]).quads for each in (tmp_path / "copy", "lines", "words")]
    assert found[0].tolist() == found[1].tolist() and 0 < len(found[0]) < len(found[2])


@pytest.mark.parametrize("name", ["words", "lines"])
def test_an_earlier_runs_config_takes_no_settings_from_todays_network(name):
    cfg = get_config("lasnet/small.yaml", ["MODEL.WEIGHTS", f"fen-lasnet://{name}"])
    assert not cfg.TEST.TEXT.TEXT_HEIGHTS and cfg.MODEL.LASNET.LEVEL == "words"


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


def edit(folder, change):
    fields = json.loads((folder / "model.json").read_text())
    change(fields)
    (folder / "model.json").write_text(json.dumps(fields))


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("device", ["cpu", "torch"])
@pytest.mark.parametrize("fault", ["another model's", "zeroed tail"])
def test_wrong_weights_are_an_error_that_names_the_file(copy, fault, device, has_checksums):
    own = (copy / WEIGHTS).read_bytes()
    wrong = own[:-9000] + bytes(9000) if "zero" in fault else (locate("fen") / WEIGHTS).read_bytes()
    (copy / WEIGHTS).write_bytes(wrong)
    edit(copy, lambda fields: has_checksums or fields.pop("checksums"))
    with pytest.raises(InputError, match=WEIGHTS):
        TextDetector(copy, device)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: f.update(architecture="EAST"), "no decoder for the architecture 'EAST'"),
        (lambda f: f.update(architecture="FEN"), "no key 'stride'"),
        (lambda f: f.update(architecture="FEN", decoder={}), "another model than the graph"),
        (lambda f: f["search"].update(threshold="0.8"), "search.threshold must be a number"),
        (lambda f: f["search"].update(treshold=0.8), "no key 'treshold'"),
        (lambda f: f["decoder"]["decoding"].update(location_threshold=1), "between 0 and 1"),
        (lambda f: f["decoder"].update(stride=8), "another model than the graph"),
        (lambda f: f["decoder"].update(classes=["a", "b"]), "another model than the graph"),
    ],
)
def test_wrong_settings_are_an_error_that_names_the_file(copy, change, cause):
    edit(copy, change)
    with pytest.raises(InputError, match=f"model.json: .*{cause}"):
        TextDetector(copy)(sign()[0])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.data())
def test_any_edit_of_the_settings_is_read_or_refused(tmp_path_factory, data):
    node = fields = json.loads((locate("words") / "model.json").read_text())
    while isinstance(node[key := data.draw(st.sampled_from(sorted(node)))], dict):
        node = node[key]
    node[key] = data.draw(JSON)
    folder = tmp_path_factory.getbasetemp()
    (folder / "model.json").write_text(json.dumps(fields))
    try:
        assert 0 <= ModelSettings.read(folder).search.threshold <= 1
    except InputError as error:
        assert error.place == folder / "model.json"


def test_a_threshold_has_one_home(copy):
    edit(copy, lambda fields: fields["search"].update(threshold=0.61))
    assert "THRESHOLD" not in (copy / "config.yaml").read_text()
    assert TextDetector(copy).search.threshold == 0.61
    for file, overrides in (
        (copy / "config.yaml", []),
        ("words.yaml", ["MODEL.WEIGHTS", str(copy)]),
    ):
        assert get_config(file, overrides).TEST.TEXT.THRESHOLD == 0.61
        assert get_config(file, [*overrides, "TEST.TEXT.THRESHOLD", 0.7]).TEST.TEXT.THRESHOLD == 0.7
