"""Detectron2's keys that our parts cannot honour. Each is refused by name, never ignored."""

from functools import reduce

from detectron2.config import CfgNode, get_cfg

from ..errors import InputError

_CROPS = "INPUT.TEXT_CROP sizes and crops the images"
_SHARES = "DATASETS.TRAIN_SHARES weights the sets"
# For each key, what to use in its place.
LOADER_KEYS = {
    "INPUT.MIN_SIZE_TRAIN": _CROPS,
    "INPUT.MIN_SIZE_TRAIN_SAMPLING": _CROPS,
    "INPUT.CROP.ENABLED": _CROPS,
    "INPUT.MASK_FORMAT": "TextMapper gives no masks",
    "DATALOADER.SAMPLER_TRAIN": _SHARES,
    "DATALOADER.REPEAT_THRESHOLD": _SHARES,
    "DATALOADER.REPEAT_SQRT": _SHARES,
}
TEST_KEYS = {
    "TEST.AUG.ENABLED": "TEST.TEXT.SHORT_SIDES tests at several sizes",
    "TEST.KEYPOINT_OKS_SIGMAS": "text has no keypoints",
}


def refuse_changes(cfg: CfgNode, keys: dict[str, str]) -> None:
    """Keys that this release of Detectron2 lacks are passed over."""
    stock = get_cfg()
    for key, advice in keys.items():
        ours, default = (reduce(dict.get, key.split("."), each) for each in (cfg, stock))
        if ours != default:
            raise InputError(f"{key} is {ours!r}, but would have no effect: {advice}")


def check_loader_keys(cfg: CfgNode) -> None:
    refuse_changes(cfg, LOADER_KEYS)
    if cfg.INPUT.RANDOM_FLIP != "none":
        raise InputError("INPUT.RANDOM_FLIP must be none: mirrored text is not text")
