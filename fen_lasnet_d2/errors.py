"""The one exception for anything that the user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, folder or setting cannot be used.

    Attributes:
        cause: what is wrong.
        place: the file, with its line where there is one.
    """

    def __init__(self, cause: str, place: object = None) -> None:
        super().__init__(cause if place is None else f"{place}: {cause}")
        self.cause = cause
        self.place = place


@contextmanager
def needing_detectron2(purpose: str) -> Iterator[None]:
    """Around imports that the base install lacks: says how to get them."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs Detectron2 and PyTorch, but {error.name} is not installed. Run "
            "`make env` in a checkout and use .conda/bin/fen-lasnet; or, where Detectron2 is "
            "already installed, run `pip install '.[train]'`"
        ) from None
