"""`fen-lasnet train`"""

import itertools
import json
import logging
import math
import os
import shlex
import shutil
import time
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ..errors import InputError, needing_detectron2
from ..files import is_occupied, replacing, try_lock
from ..formats.reading import read_set
from ..zoo.folder import SETTINGS, locate
from .console import add_set_arguments, printable, say, say_problems

if TYPE_CHECKING:
    from ..training.finetuning import Result


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser)
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="DIR", help="the model folder to write")
    add("--minutes", type=float, default=5, metavar="M", help="time for the whole job (default: 5)")
    add("--model", default="words", help="the model to start from (default: words)")
    add("--classes", nargs="+", default=[], metavar="NAME", help="learn only these categories")
    add("--one-class", action="store_true", help="learn every category as one")
    add("--overwrite", action="store_true", help="move an earlier model at --output aside")


def run(options: Namespace) -> int:
    deadline = time.monotonic() + 60 * options.minutes
    output: Path = options.output
    if not 0 < options.minutes < math.inf:
        options.wrong_call("--minutes must be above 0")
    if output.is_file() or (is_occupied(output) and not (output / SETTINGS).is_file()):
        raise InputError("holds other files; choose another --output", output)
    if options.classes and options.one_class:
        options.wrong_call("give --classes or --one-class, not both")
    checkpoints = Path(f"{output.resolve()}.unfinished")
    if is_occupied(output) and not (options.overwrite or checkpoints.is_dir()):
        raise InputError("holds a model; pass --overwrite, or choose another --output", output)
    locate(options.model)
    labelled = read_set(options.source, options.format, options.images)
    say_problems(labelled.problems)
    for note in labelled.notes:
        say(note)
    # The catalog would report the same problems again, and Python would wrap each warning in code.
    logging.getLogger("fen_lasnet_d2").setLevel(logging.ERROR)
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    with needing_detectron2("training"):
        from ..training.finetuning import FineTuning

    classes = ["*"] if options.one_class else options.classes
    job = FineTuning(options.model, options.source, options.images, labelled, classes)
    say(f"{labelled.format}: {len(job.training)} images to train, {len(job.validation)} to score")
    if job.cfg.MODEL.CLASSES[1:]:
        say(f"classes: {', '.join(job.cfg.MODEL.CLASSES)}")
    described = [str(locate(options.model)), os.path.abspath(options.source), job.cfg.MODEL.CLASSES]
    with _claiming(checkpoints, json.dumps(described)):
        with replacing(output) as folder:
            result = job.run(folder, checkpoints, deadline)
            if is_occupied(output):
                say(f"the earlier model is now {_set_aside(output)}")
        _report(result, options.model, len(job.validation), output)
    if result.signal:
        say("stopped early; the same command goes on from here")
        return 128 + result.signal
    shutil.rmtree(checkpoints)
    return 0


@contextmanager
def _claiming(checkpoints: Path, job: str) -> Iterator[None]:
    """Hold the folder of checkpoints for this run. Those of another job are set aside."""
    note = checkpoints / "job.json"
    if is_occupied(checkpoints):
        with note.open("a+b") as file:
            _lock(file, checkpoints)
        if note.read_text("utf-8") != job:
            say(f"{checkpoints} was of another job; it is now {_set_aside(checkpoints)}")
        else:
            say(f"going on from {checkpoints}")
    checkpoints.mkdir(parents=True, exist_ok=True)
    note.write_text(job, "utf-8")
    with note.open("a+b") as file:
        _lock(file, checkpoints)
        yield


def _lock(file: IO[bytes], checkpoints: Path) -> None:
    if not try_lock(file):
        raise InputError("is in use by another run; choose another --output", checkpoints)


def _set_aside(folder: Path) -> Path:
    names = (Path(f"{folder.resolve()}.earlier-{n}") for n in itertools.count(1))
    return folder.resolve().rename(next(name for name in names if not name.exists()))


def _report(result: "Result", start: str, images: int, output: Path) -> None:
    scores, search = result.comparison, result.search
    print(
        f"H-mean on {images} held-out images: {scores.before:.3f} before, {scores.after:.3f} after"
    )
    print(
        "on others like them, the gain is likely from {:+.2f} to {:+.2f}".format(*scores.interval)
    )
    if not result.is_tuned:
        print(printable(f"that is no clear gain, so {output} is a copy of {start}"))
        print("label more images, give more --minutes, or look at `fen-lasnet check`")
    elif result.settings_changed:
        size = f"long side {search.long_side}" if search.long_side else "automatic sizes"
        print(f"threshold {search.threshold:g} and {size}, chosen on those same images")
    print(printable(f"use it with: fen-lasnet detect IMAGES --model {shlex.quote(str(output))}"))
