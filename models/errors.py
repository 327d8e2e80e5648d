"""Errors that name their cause. None of them ever quotes a message's text."""

from collections.abc import Iterator
from contextlib import contextmanager


class EmoguardError(Exception):
    """Base of every error that emoguard raises on purpose."""


class InputError(EmoguardError, ValueError):
    """A message, its context, a file or a setting has the wrong shape."""


class TooLongError(InputError):
    """A message is past the size limit."""


class ModelError(EmoguardError):
    """A model folder is missing, damaged or of an unknown format."""


class DeviceError(EmoguardError):
    """The device that was asked for cannot be used."""


class MissingExtraError(EmoguardError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing one names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this feature needs the '{extra}' extra ({error.name} is not installed). "
            f'In a clone of emoguard, run: pip install ".[{extra}]"'
        ) from None
