"""Each LazyConfig describes the model of a YAML config. When one changes, so must the other."""

import numpy as np
import pytest
import torch
from detectron2.config import LazyConfig, instantiate
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage

from fen_lasnet_d2 import InputError, TextMapper, get_config, get_lazy_config
from fen_lasnet_d2.data.catalog import load_records

PAIRS = {"lazy/lasnet.py": "words.yaml", "lazy/fen.py": "fen/small.yaml"}
OFFLINE = ["MODEL.BACKBONE.PRETRAINED", "", "MODEL.DEVICE", "cpu", "INPUT.TEXT_CROP.SIZE", 128]


def offline(name):
    cfg = get_lazy_config(name)
    if name == "lazy/fen.py":
        cfg.model.backbone.trunk.bottom_up.pretrained = ""
    return cfg


def shapes(model):
    return {name: tuple(value.shape) for name, value in model.state_dict().items()}


def losses(model, batch):
    torch.manual_seed(0)
    with EventStorage(), torch.no_grad():
        return model(batch)


@pytest.mark.parametrize("name", PAIRS)
def test_it_builds_the_yaml_configs_model_even_after_saving(tmp_path, name):
    LazyConfig.save(offline(name), str(tmp_path / "saved.yaml"))
    cfg = get_config(PAIRS[name], OFFLINE)
    lazy, plain = instantiate(LazyConfig.load(str(tmp_path / "saved.yaml")).model), build_model(cfg)
    assert type(lazy) is type(plain) and shapes(lazy) == shapes(plain)
    trained = ([w.requires_grad for w in model.parameters()] for model in (lazy, plain))
    assert next(trained) == next(trained)

    lazy.load_state_dict(plain.state_dict())
    batch = [TextMapper(cfg)(record | {"seed": 1}) for record in load_records("synthetic_val")[:2]]
    torch.testing.assert_close(losses(lazy, batch), losses(plain, batch))
    for field in ("threshold", "long_side", "short_sides", "first_side", "zoom", "text_heights"):
        assert np.array_equal(getattr(lazy.search, field), getattr(plain.search, field)), field
    if name == "lazy/lasnet.py":
        assert lazy.decoder == plain.decoder


def test_fen_starts_from_imagenet_weights(monkeypatch):
    import timm

    create, downloaded = timm.create_model, {}

    def without_download(name, pretrained=False, **options):
        model = create(name, **options)
        if pretrained:
            downloaded[name] = model.conv_stem.weight
        return model

    monkeypatch.setattr(timm, "create_model", without_download)
    trunk = instantiate(get_lazy_config("lazy/fen.py").model.backbone.trunk.bottom_up)
    wanted = downloaded[get_config(PAIRS["lazy/fen.py"]).MODEL.BACKBONE.PRETRAINED]
    assert torch.equal(trunk.model.conv_stem.weight, wanted)


def test_loading_one_leaves_the_next_as_shipped():
    get_lazy_config("lazy/fen.py").train.max_iter = 1
    assert get_lazy_config("lazy/fen.py").train.max_iter > 1
    assert get_lazy_config("lazy/lasnet.py").dataloader.train.mapper.rotated


def test_the_yaml_reader_names_the_right_one():
    with pytest.raises(InputError, match="get_lazy_config"):
        get_config("lazy/fen.py")
