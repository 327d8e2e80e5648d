"""Reads a request within the limits, and says which field is wrong without quoting it."""

import json
import re
from typing import Any, TypeVar

from flask import request
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from emoguard.adapters.flask.errors import ApiError

Model = TypeVar("Model", bound=BaseModel)

_FIELD_NAME = re.compile(r"[A-Za-z_]\w{0,31}", re.ASCII)
_BRANCH = "<"  # starts the tag of a union's branch, which is no field


def read_json(max_bytes: int, max_depth: int) -> dict[str, Any]:
    if not request.is_json:
        raise ApiError(415, "send the body as application/json", "Content-Type")
    request.max_content_length = max_bytes + 1  # a chunked body is cut there
    if (request.content_length or 0) > max_bytes or len(data := request.get_data()) > max_bytes:
        raise ApiError(413, f"the body is larger than the limit of {max_bytes:,} bytes")
    try:
        body = json.loads(data)
        too_deep = data.count(b"[") + data.count(b"{") > max_depth and _deeper_than(body, max_depth)
    except RecursionError:
        too_deep = True
    except json.JSONDecodeError as error:
        raise ApiError(400, f"the body is not valid JSON: line {error.lineno}, column {error.colno}") from None
    except ValueError:
        raise ApiError(400, "the body is not valid JSON in UTF-8") from None
    if too_deep:
        raise ApiError(413, f"the body is nested deeper than the limit of {max_depth} levels")
    if not isinstance(body, dict):
        raise ApiError(422, "the body must be a JSON object")
    return body


def read_query() -> dict[str, str]:
    for name, values in request.args.lists():
        if len(values) > 1:
            raise _invalid(name if _FIELD_NAME.fullmatch(name) else None, "it is given more than once")
    return request.args.to_dict()


def validated(model: type[Model], values: dict[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
    # A misspelt field is both unknown and missing, and the first says more.
    problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    message = "it is not a known field" if problem["type"] == "extra_forbidden" else problem["msg"]
    raise _invalid(_field(problem), message[0].lower() + message[1:])


def _invalid(field: str | None, message: str) -> ApiError:
    return ApiError(422, f"{field or 'the request'}: {message}", field)


def _field(problem: ErrorDetails) -> str | None:
    """Such as `texts[2].context`. A key that does not look like a name may be a message, and is shown as `?`."""
    path = ""
    for part in problem["loc"]:
        if isinstance(part, int):
            path += f"[{part}]"
        elif not part.startswith(_BRANCH):
            path += f".{part if _FIELD_NAME.fullmatch(part) else '?'}"
    return path.removeprefix(".") or None


def _deeper_than(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth):
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)]
        if not (level := [child for children in containers for child in children]):
            return False
    return any(type(item) in (dict, list) for item in level)
