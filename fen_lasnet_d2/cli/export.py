"""`fen-lasnet export`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError, needing_detectron2
from ..files import is_occupied, replacing
from ..zoo.folder import CONFIG
from .console import say
from .inputs import Inputs


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("checkpoint", type=Path, metavar="CHECKPOINT", help="a .pth file or a model folder")
    add("--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--config-file", help="default: the config.yaml beside the checkpoint")
    add("--calibrate", nargs="+", metavar="IMAGES", help="also make an int8 graph, fitted to these")
    add("--set", nargs="+", default=[], metavar="KEY VALUE", help="config keys to change")


def run(options: Namespace) -> int:
    if is_occupied(options.output):
        raise InputError("is not empty; choose another --output", options.output)
    checkpoint: Path = options.checkpoint
    if not checkpoint.exists():
        raise InputError("no such checkpoint", checkpoint)
    images = []
    for item in Inputs(options.calibrate) if options.calibrate else ():
        if item.error:
            raise InputError(item.error, item.name)
        images.append(item.source)
    with needing_detectron2("export"):
        from ..config import get_config
        from ..export.folder import export_model
        from ..training.torch_backend import load_model

    beside = (checkpoint if checkpoint.is_dir() else checkpoint.parent) / CONFIG
    cfg = get_config(options.config_file or beside, options.set)
    with replacing(options.output) as folder:
        export_model(load_model(cfg, checkpoint), cfg, folder, images)
    say(f"wrote {options.output}")
    return 0
