"""Checks on settings, with errors that name the setting."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from emoguard.models.errors import InputError

T = TypeVar("T")


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(str(c) for c in choices if c is not None)}, not {value!r}")


def check_number(name: str, value: object, least: float, most: float = math.inf, *, whole: bool = False) -> None:
    is_number = isinstance(value, int) or (isinstance(value, float) and not whole)
    if not is_number or isinstance(value, bool) or not least <= value <= most:  # type: ignore[operator]
        span = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}")


def check_texts(name: str, value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(text, str) for text in (*value, *value.values())):
        raise InputError(f"{name} must map names to strings")
    return dict(value)


def from_table(kind: Callable[..., T], table: object, name: str) -> T:
    """Build `kind` from a table of a settings file. A misspelt key is an error, never a silent default."""
    if not isinstance(table, dict):
        raise InputError(f"{name} must be a table")
    parameters = inspect.signature(kind).parameters
    for key in table:
        check_choice(f"a key of {name}", key, tuple(parameters))
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in table:
            raise InputError(f"{name} needs a {key}")
    return kind(**table)
