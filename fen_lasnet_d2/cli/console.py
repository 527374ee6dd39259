"""Messages and progress on standard error, and the checks that several commands' options share."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from ..formats.annotations import Problem
from ..formats.sniffing import FORMATS

T = TypeVar("T")


def printable(text: object) -> str:
    """Control characters in users' names and labels are shown, not obeyed."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(message: object) -> None:
    print(printable(message), file=sys.stderr)


def add_set_arguments(parser: argparse.ArgumentParser, name: str = "source") -> None:
    parser.add_argument(name, type=Path, metavar=name.upper(), help="a folder, zip or label file")
    parser.add_argument("--format", choices=FORMATS, help="its format, if that is ambiguous")
    parser.add_argument(
        "--images", type=Path, metavar="DIR", help="its images, if they lie elsewhere"
    )


def say_problems(problems: Sequence[Problem], most: int = 10) -> None:
    for problem in problems[:most]:
        say(f"warning: {problem}")
    if problems[most:]:
        say(f"and {len(problems) - most} more: `fen-lasnet check` lists them all")


def progress(items: Iterable[T], total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=" images", leave=False, delay=0.5)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)
