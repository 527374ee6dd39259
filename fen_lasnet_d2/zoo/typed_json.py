"""Dataclasses from JSON that people may have edited."""

import math
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ..errors import InputError

T = TypeVar("T")

_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


def from_json(kind: type[T], value: Any, path: str) -> T:
    """
    Args:
        kind: a dataclass, a sequence or dict of one type, or a plain type.
        path: the keys that lead to `value`, for messages.
    """
    if is_dataclass(kind):
        _expect(isinstance(value, dict), "an object", value, path)
        names, hints = [field.name for field in fields(kind)], get_type_hints(kind)
        if unknown := [name for name in value if name not in names]:
            raise InputError(f"{path} has no key {unknown[0]!r}; its keys are {', '.join(names)}")
        given = {name: from_json(hints[name], v, f"{path}.{name}") for name, v in value.items()}
        try:
            return kind(**given)
        except TypeError as error:
            raise InputError(f"{path}: {error}") from None
    result: Any = value
    if get_origin(kind) is dict:
        _expect(isinstance(value, dict), "an object", value, path)
        result = {k: from_json(get_args(kind)[1], v, f"{path}.{k}") for k, v in value.items()}
    elif get_origin(kind):
        _expect(isinstance(value, list), "a list", value, path)
        result = tuple(from_json(get_args(kind)[0], item, path) for item in value)
    else:
        fits = type(value) is kind or (kind is float and type(value) is int)
        if fits and kind in (int, float):
            fits = abs(value) < 2**31 and math.isfinite(value)
        _expect(fits, _NAMES[kind], value, path)
    return result


def _expect(holds: bool, wanted: str, value: Any, path: str) -> None:
    if not holds:
        raise InputError(f"{path} must be {wanted}, not {value!r:.40}")
