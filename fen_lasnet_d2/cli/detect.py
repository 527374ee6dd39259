"""`fen-lasnet detect`"""

import errno
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..detections import Detections
from ..errors import InputError
from ..files import checksum, file_checksum
from ..formats.annotations import LabelledImage
from ..formats.writing import OUTPUT_FORMATS, check_name, is_folder
from ..inference.detector import PRECISIONS, TextDetector
from ..memory import share_one_heap
from ..saving import page_name
from ..zoo.folder import SETTINGS, WEIGHTS, network_folder
from .console import fraction, positive, printable, progress, say
from .inputs import Input, Inputs
from .outputs import Output, open_output
from .pictures import CropFolder, save_drawing
from .processes import Processes, is_under_torchrun

_MOST_STREAMS = 8


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="images, PDFs, folders to search, or - to read standard input",
    )
    add("--model", default="words", help="a shipped model or a model folder (default: words)")
    add("--level", choices=("words", "lines"), help="for a model folder that has both")
    add("--long-side", type=positive, metavar="N", help="resize every image to this")
    add(
        "--short-sides", type=positive, nargs="+", default=(), metavar="N", help="merge these sizes"
    )
    add("--threshold", type=fraction, metavar="T", help="the lowest score to report")
    add("--read", action="store_true", help="also recognise the text")
    add("--right-to-left", action="store_true", help="the reading order of Arabic and Hebrew")
    add("--format", choices=OUTPUT_FORMATS, default="jsonl")
    add("--output", type=Path, help="a file, folder or zip (default: standard output)")
    add("--draw", type=Path, metavar="DIR", help="save each image with its boxes drawn")
    add("--crops", type=Path, metavar="DIR", help="save each word, straightened")
    add("--redact", type=Path, metavar="DIR", help="save each image with its text covered")
    add("--masks", type=Path, metavar="DIR", help="save a mask of each image's text")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="go on with an unfinished --output")
    again.add_argument(
        "--overwrite", action="store_true", help="replace earlier results that nobody has edited"
    )
    add("--device", default="cpu", help="cpu (the default), cuda, or torch for PyTorch on the CPU")
    add("--threads", type=positive, default=0, metavar="N", help="cores to use (default: all)")
    add("--precision", choices=PRECISIONS, default="auto")


def run(options: Namespace) -> int:
    folders = [
        os.path.realpath(path) for path in (options.draw, options.redact, options.masks) if path
    ]
    if len(set(folders)) < len(folders):
        options.wrong_call("--draw, --redact and --masks each need a folder of their own")
    share_one_heap()
    with closing(_join_processes()) as processes, ExitStack() as cleanup:
        return _run(options, processes, cleanup)


def _join_processes() -> Processes:
    if not is_under_torchrun():
        return Processes()
    from .torchrun import TorchrunProcesses

    return TorchrunProcesses()


def _streams(threads: int) -> int:
    """Two cores to an image are nearly as fast as one, in half the memory."""
    return min(max((threads or cv2.getNumberOfCPUs()) // 2, 1), _MOST_STREAMS)


def _run(options: Namespace, processes: Processes, cleanup: ExitStack) -> int:
    inputs = Inputs(options.inputs, _own_paths(options))
    try:
        with processes.preparing():
            detector = _load_detector(options, processes, inputs)
            output = Output()
            if processes.is_main:
                settings = _settings(options, detector) if options.output else {}
                output = open_output(options, inputs, settings, cleanup)
    except InputError as error:
        options.wrong_call(printable(error))

    todo = (item for item in inputs if item.error or not output.has(item))
    work = partial(detector.in_parallel, _Worker(detector, inputs, options))
    failed = False
    with closing(processes.share(work, todo)) as results:
        for image in progress(results):
            output.add(image)
            if image.error:
                failed = True
                page = f"page {image.page}: " if image.page else ""
                say(f"error: {image.name}: {page}{image.error}")
    output.finish()
    for line in chain(inputs.closing_lines(), output.closing_lines()):
        say(line)
    return int(failed)


def _own_paths(options: Namespace) -> list[Path]:
    """Where only this job writes. A folder of labels may be the folder of images too."""
    paths = [
        folder for folder in (options.draw, options.crops, options.redact, options.masks) if folder
    ]
    if options.output and not is_folder(options.output, options.format):
        paths.append(options.output)
    return paths


def _load_detector(options: Namespace, processes: Processes, inputs: Inputs) -> TextDetector:
    threads = processes.threads(options.threads)
    if several := inputs.arguments[1:] or os.path.isdir(inputs.arguments[0]):
        cv2.setNumThreads(1)  # The images fill the cores already.
        sys.setswitchinterval(1e-4)  # Otherwise the network idles while its caller awaits the GIL.
    return TextDetector(
        options.model,
        processes.device(options.device),
        level=options.level,
        threshold=options.threshold,
        long_side=options.long_side,
        short_sides=options.short_sides,
        read=options.read,
        right_to_left=options.right_to_left,
        threads=threads,
        streams=_streams(threads) if several else 1,
        precision=options.precision,
    )


def _settings(options: Namespace, detector: TextDetector) -> dict[str, Any]:
    """What must stay the same within one output. A job may move to another device."""
    files = detector.folder / SETTINGS, network_folder(detector.folder) / WEIGHTS
    model = "".join(map(file_checksum, files))
    return {
        "--model": f"checksum {checksum(model.encode())}",
        "--level": getattr(detector.decoder, "level", "none"),
        "--threshold": detector.search.threshold,
        "--long-side": options.long_side or "none",
        "--short-sides": list(options.short_sides) or "none",
        "--read": "on" if options.read else "off",
        "--right-to-left": "on" if options.right_to_left else "off",
    }


class _Worker:
    """From one input to its record, and its pictures. Several threads call it at once."""

    def __init__(self, detector: TextDetector, inputs: Inputs, options: Namespace) -> None:
        self._detector, self._inputs, self._options = detector, inputs, options
        self._crops = CropFolder(options.crops) if options.crops else None

    def __call__(self, item: Input) -> LabelledImage:
        try:
            return replace(self._detect(item).to_labels(), name=item.name)
        except InputError as error:
            cause = error.cause
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            cause = f"its picture cannot be saved: {error.strerror or error}"
        return LabelledImage(item.name, [], error=cause, page=item.page)

    def _detect(self, item: Input) -> Detections:
        if item.error:
            raise InputError(item.error)
        options, name, path = self._options, self._inputs.short_name(item.name), Path(item.name)
        check_name(LabelledImage(name, [], path, page=item.page), options.format, options.output)
        found = self._detector(item.source)
        name = page_name(name, item.page)
        if options.draw:
            save_drawing(options.draw / name, np.asarray(found.draw()), path)
        if options.redact:
            save_drawing(options.redact / name, np.asarray(found.redact()), path, "redaction")
        if options.masks:
            save_drawing(options.masks / name, found.mask(), path, "mask")
        if self._crops:
            self._crops.save(name.removesuffix(".png") if item.page else name, found.crops())
        return found
