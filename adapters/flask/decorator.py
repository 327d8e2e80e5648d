"""Hands a view the Advice for the message in its request."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any
from uuid import UUID

from flask import current_app, request

from emoguard import faults
from emoguard.adapters.flask.extension import current_guard
from emoguard.models.errors import InputError

Source = str | Callable[[], Any] | None
View = Callable[..., Any]


def with_advice(
    *, conversation: Source, text: Source = "text", speaker: Source = None, message_id: Source = None
) -> Callable[[View], View]:
    """Observe the request's message as a user's turn, and pass the view `advice`.

    Each argument names a URL variable or a JSON or form field, or is a function that returns the value.
    With `conversation=None` every message stands alone. With no text, or on a fault, the advice is neutral.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def advised(*args: Any, **kwargs: Any) -> Any:
            guard, advice = current_guard(), None
            if (said := _value(text)) is not None:
                key, author, turn_id = map(_id, (conversation, speaker, message_id))
                with faults.contained("flask.decorator"):
                    advice = guard.observe(said, key, author, message_id=turn_id)
                    if key is None and conversation is not None:
                        raise InputError("the request named no conversation, so its message stood alone")
            return current_app.ensure_sync(view)(*args, advice=advice or guard.policy.no_advice(), **kwargs)

        return advised

    return decorate


def _id(source: Source) -> Any:
    value = _value(source)
    return None if value == "" else str(value) if isinstance(value, UUID) else value  # a form sends "" for none


def _value(source: Source) -> Any:
    if source is None:
        return None
    if callable(source):
        return source()
    if request.view_args and source in request.view_args:
        return request.view_args[source]
    return _fields().get(source)


def _fields() -> Mapping[str, Any]:
    if request.is_json:
        try:
            body = request.get_json(silent=True)
        except RecursionError:
            return {}
        return body if isinstance(body, Mapping) else {}
    if request.mimetype == "application/x-www-form-urlencoded":
        request.get_data()  # parsing the form would otherwise use up the raw body, which a signature check needs
    return request.form
