"""Which classes a training run learns."""

import logging

from detectron2.config import CfgNode
from detectron2.modeling import META_ARCH_REGISTRY

from ..data.catalog import categories_in
from ..data.records import EVERY_CATEGORY
from ..errors import InputError
from ..modeling.text_model import TextModel

_LOG = logging.getLogger(__name__)


def with_classes(cfg: CfgNode) -> CfgNode:
    """The config with `MODEL.CLASSES` checked against the training sets, or filled in from them."""
    wanted, kind = list(cfg.MODEL.CLASSES), META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE)
    if wanted == [EVERY_CATEGORY] or not issubclass(kind, TextModel):
        return cfg
    by_set = {name: categories_in(name) for name in cfg.DATASETS.TRAIN}
    present = list(dict.fromkeys(category for each in by_set.values() for category in each))
    if not wanted and all(len(each) < 2 for each in by_set.values()):
        return cfg
    wanted = wanted or present
    if absent := [name for name in wanted if name not in present]:
        raise InputError(
            f"the training sets have no category {absent[0]!r}, only {present}; "
            "choose among those with --classes or MODEL.CLASSES, or leave it empty for all"
        )
    if left_out := [name for name in present if name not in wanted]:
        _LOG.warning("MODEL.CLASSES leaves out %s, which become background", left_out)
    cfg = cfg.clone()
    cfg.merge_from_list(["MODEL.CLASSES", wanted])
    return cfg
