"""Turning whatever a damaged label raises into an `InputError` or a `Problem` with its place."""

import json
from types import TracebackType

from ..errors import InputError
from .annotations import Problem

_WRONG_KIND = (TypeError, ValueError, AttributeError, IndexError, OverflowError, RecursionError)


class explaining_errors:
    """A context, named as one. It is a class since a generator would slow down every line.

    Args:
        problems: where to note the error, instead of raising it.
    """

    def __init__(self, place: str, format: str, problems: list[Problem] | None = None) -> None:
        self._place, self._format, self._problems = place, format, problems

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        place = self._place
        if isinstance(error, InputError):
            place, cause = str(error.place or place), error.cause
        elif isinstance(error, json.JSONDecodeError):
            cause = f"expected JSON: {error}"
        elif isinstance(error, KeyError):
            cause = f"expected a {error} field"
        elif isinstance(error, _WRONG_KIND):
            cause = f"expected {self._format} labels ({error})"
        else:
            return False
        if self._problems is None:
            raise InputError(cause, place) from None
        self._problems.append(Problem(place, cause, fatal=True))
        return True
