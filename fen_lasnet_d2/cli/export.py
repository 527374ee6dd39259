"""`fen-lasnet export`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError, needing_detectron2
from ..files import is_occupied, replacing
from ..zoo.folder import CONFIG, locate, shipped_models
from .console import say
from .inputs import Inputs


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "checkpoint", metavar="MODEL", help="a checkpoint, a model folder or a shipped model's name"
    )
    add("--output", type=Path, required=True, help="a new or empty folder, or one .onnx file")
    add("--config-file", help="default: the config.yaml beside the checkpoint")
    add("--calibrate", nargs="+", metavar="IMAGES", help="also make an int8 graph, fitted to these")
    add("--set", nargs="+", default=[], metavar="KEY VALUE", help="config keys to change")


def run(options: Namespace) -> int:
    is_one_file = options.output.suffix.lower() == ".onnx"
    if is_one_file and options.calibrate:
        options.wrong_call("one .onnx file holds the float graph; --calibrate needs a folder")
    if is_occupied(options.output):
        raise InputError("is not empty; choose another --output", options.output)
    source = Path(options.checkpoint)
    if not source.exists():
        if options.checkpoint not in shipped_models():
            raise InputError("no such checkpoint", source)
        source = locate(options.checkpoint)
    with replacing(options.output) as partial:
        if not is_one_file:
            _write_folder(source, partial, options)
        else:
            with needing_detectron2("export"):
                from ..export.single_file import write_single_file
            if source.is_file() or options.set or options.config_file:
                _write_folder(source, source := partial.with_suffix(".folder"), options)
            write_single_file(locate(source), partial)
    say(f"wrote {options.output}")
    return 0


def _write_folder(source: Path, folder: Path, options: Namespace) -> None:
    images = []
    for item in Inputs(options.calibrate) if options.calibrate else ():
        if item.error:
            raise InputError(item.error, item.name)
        images.append(item.source)
    with needing_detectron2("export"):
        from ..config import get_config
        from ..export.folder import export_model
        from ..training.torch_backend import load_model

    beside = (source if source.is_dir() else source.parent) / CONFIG
    cfg = get_config(options.config_file or beside, options.set)
    export_model(load_model(cfg, source), cfg, folder, images)
