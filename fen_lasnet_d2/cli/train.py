"""`fen-lasnet train`"""

import itertools
import logging
import math
import shlex
import time
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError, needing_detectron2
from ..files import is_occupied, replacing
from ..formats.reading import read_set
from ..zoo.folder import SETTINGS, locate
from .console import add_set_arguments, printable, say, say_problems


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser)
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="DIR", help="the model folder to write")
    add("--minutes", type=float, default=5, metavar="M", help="time for the whole job (default: 5)")
    add("--model", default="words", help="the model to start from (default: words)")
    add("--overwrite", action="store_true", help="move an earlier model at --output aside")


def run(options: Namespace) -> int:
    deadline = time.monotonic() + 60 * options.minutes
    output: Path = options.output
    if not 0 < options.minutes < math.inf:
        options.wrong_call("--minutes must be above 0")
    if output.is_file() or (is_occupied(output) and not (output / SETTINGS).is_file()):
        raise InputError("holds other files; choose another --output", output)
    if is_occupied(output) and not options.overwrite:
        raise InputError("holds a model; pass --overwrite, or choose another --output", output)
    locate(options.model)
    labelled = read_set(options.source, options.format, options.images)
    say_problems(labelled.problems)
    # The catalog would report the same problems again, and Python would wrap each warning in code.
    logging.getLogger("fen_lasnet_d2").setLevel(logging.ERROR)
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    with needing_detectron2("training"):
        from ..training.finetuning import FineTuning

    job = FineTuning(options.model, options.source, options.images, labelled)
    say(f"{labelled.format}: {len(job.training)} images to train, {len(job.validation)} to score")
    with replacing(output) as folder:
        before, after, search = job.run(folder, deadline)
        if is_occupied(output):
            names = (Path(f"{output.resolve()}.earlier-{n}") for n in itertools.count(1))
            aside = output.resolve().rename(next(name for name in names if not name.exists()))
            say(f"the earlier model is now {aside}")
    size = f"long side {search.long_side}" if search.long_side else "automatic sizes"
    print(f"H-mean on the held-out images: {before:.3f} before, {after:.3f} after")
    print(f"threshold {search.threshold:g} and {size}, chosen on those same images")
    print(printable(f"use it with: fen-lasnet detect IMAGES --model {shlex.quote(str(output))}"))
    if after < before:
        say(f"warning: {options.model} did better; give more --minutes, or check the labels")
    return 0
