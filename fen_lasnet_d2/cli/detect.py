"""`fen-lasnet detect`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from ..files import is_occupied
from ..formats import jsonl
from ..formats.annotations import LabelledImage
from ..formats.writing import FILE_FOR_EACH_IMAGE, OUTPUT_FORMATS, check_output, write_set
from ..inference.detector import PRECISIONS, TextDetector
from ..memory import share_one_heap
from .console import fraction, positive, printable, progress, say
from .inputs import Inputs
from .journal import read_journal
from .pictures import save_drawing
from .processes import Processes, is_under_torchrun

_MOST_STREAMS = 8


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="image files, or folders to search")
    add("--model", default="words", help="a shipped model or a model folder (default: words)")
    add("--long-side", type=positive, metavar="N", help="look only at this size")
    add(
        "--short-sides", type=positive, nargs="+", default=(), metavar="N", help="merge these sizes"
    )
    add("--threshold", type=fraction, metavar="T", help="the lowest score to report")
    add("--format", choices=OUTPUT_FORMATS, default="jsonl")
    add("--output", type=Path, help="a file, folder or zip (default: standard output)")
    add("--draw", type=Path, metavar="DIR", help="save each image with its boxes drawn")
    add("--crops", type=Path, metavar="DIR", help="save each word, straightened")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="go on with an unfinished --output")
    again.add_argument("--overwrite", action="store_true", help="replace an earlier --output")
    add("--device", default="cpu", help="cpu (the default), cuda, or torch for PyTorch on the CPU")
    add("--threads", type=positive, default=0, metavar="N", help="cores to use (default: all)")
    add("--precision", choices=PRECISIONS, default="auto")


def run(options: Namespace) -> int:
    share_one_heap()
    with closing(_join_processes()) as processes:
        return _run(options, processes)


def _join_processes() -> Processes:
    if not is_under_torchrun():
        return Processes()
    from .torchrun import TorchrunProcesses

    return TorchrunProcesses()


def _streams(threads: int) -> int:
    """Two cores to an image are nearly as fast as one, in half the memory."""
    return min(max((threads or cv2.getNumberOfCPUs()) // 2, 1), _MOST_STREAMS)


def _run(options: Namespace, processes: Processes) -> int:
    inputs = Inputs(options.inputs, [folder for folder in (options.draw, options.crops) if folder])
    threads = processes.threads(options.threads)
    if several := options.inputs[1:] or os.path.isdir(options.inputs[0]):
        cv2.setNumThreads(1)  # The images fill the cores already.
        sys.setswitchinterval(1e-4)  # Otherwise the network idles while its caller awaits the GIL.
    try:
        with processes.preparing():
            journal = _journal_path(options) if processes.is_main else None
            detector = TextDetector(
                options.model,
                processes.device(options.device),
                threshold=options.threshold,
                long_side=options.long_side,
                short_sides=options.short_sides,
                threads=threads,
                streams=_streams(threads) if several else 1,
                precision=options.precision,
            )
            earlier = read_journal(journal) if journal and options.resume else ()
            done = {os.path.abspath(image.name): bool(image.error) for image in earlier}
    except InputError as error:
        options.wrong_call(printable(error))

    failed = any(done.values())
    todo = (item for item in inputs if os.path.abspath(_name(item)) not in done)
    process = partial(_process, detector, inputs, options)
    results = processes.share(partial(detector.in_parallel, process), todo)
    if journal:
        journal.parent.mkdir(parents=True, exist_ok=True)
    sink = journal.open("a" if options.resume else "w") if journal else nullcontext(sys.stdout)
    with sink as file, closing(results):
        for image in progress(results):
            print(jsonl.to_line(image) + "\n", end="", file=file, flush=True)
            if image.error:
                failed = True
                say(f"error: {image.name}: {image.error}")

    if journal and journal != options.output:
        named = {inputs.short_name(i.name): i for i in read_journal(journal) if not i.error}
        found = [replace(image, name=name, path=Path(image.name)) for name, image in named.items()]
        write_set(found, options.format, options.output, True, options.overwrite)
        journal.unlink()
    return int(failed)


def _journal_path(options: Namespace) -> Path | None:
    """JSON lines are their own journal. Other formats are written from one at the end."""
    output: Path | None = options.output
    if output is None:
        if options.format != "jsonl" or options.resume:
            raise InputError(f"{'--resume' if options.resume else '--format'} needs --output")
        return None
    if output.is_file() and any(os.path.isfile(p) and output.samefile(p) for p in options.inputs):
        raise InputError("is an input", output)
    if options.format == "jsonl":
        if is_occupied(output) and output.is_file() and not (options.resume or options.overwrite):
            raise InputError("exists; pass --resume to go on with it, or --overwrite", output)
        check_output(output, options.format, overwrite=True)
        return output
    check_output(output, options.format, options.overwrite)
    is_folder = options.format in FILE_FOR_EACH_IMAGE and output.suffix.lower() != ".zip"
    journal = output / ".unfinished.jsonl" if is_folder else Path(f"{output}.unfinished")
    if is_occupied(journal) and not (options.resume or options.overwrite):
        raise InputError("is unfinished; pass --resume to go on with it, or --overwrite", output)
    return journal


def _name(item: str | InputError) -> str:
    return item if isinstance(item, str) else str(item.place)


def _process(
    detector: TextDetector, inputs: Inputs, options: Namespace, item: str | InputError
) -> LabelledImage:
    try:
        if isinstance(item, InputError):
            raise item
        found = detector(item)
        name = inputs.short_name(item)
        if options.draw:
            save_drawing(options.draw / name, np.asarray(found.draw()), Path(item))
        for number, crop in enumerate(found.crops() if options.crops else ()):
            save_drawing(options.crops / f"{name}-{number:04d}.png", crop, Path(item))
        return found.to_labels()
    except InputError as error:
        return LabelledImage(_name(item), [], error=error.cause)
