"""Describes operations as an OpenAPI 3.1 document."""

from collections.abc import Iterable
from types import NoneType
from typing import Any, get_type_hints

from flask import Response
from pydantic import TypeAdapter

from emoguard import __version__
from emoguard.adapters.flask.errors import CODES
from emoguard.adapters.flask.inputs import Batch, ConversationName
from emoguard.adapters.flask.operation import Operation
from emoguard.adapters.flask.outputs import ErrorBody
from emoguard.adapters.flask.settings import Settings

Json = dict[str, Any]

_VARIABLE = "<path:conversation>"


def describe(operations: Iterable[Operation], settings: Settings) -> Json:
    schemas: Json = {}
    paths: dict[str, Json] = {}
    for operation in operations:
        path = operation.rule.replace(_VARIABLE, "{conversation}")
        paths.setdefault(path, {})[operation.method.lower()] = _operation(operation, settings, schemas)
    schemas["Batch"]["properties"]["texts"]["maxItems"] = settings.max_batch
    limits = (
        f"A body may have {settings.max_body_bytes:,} bytes and {settings.max_depth} levels of nesting. "
        f"One address may make {settings.rate_limit or 'any number of'} requests a minute."
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "emoguard", "version": __version__, "description": limits},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(operation: Operation, settings: Settings, schemas: Json) -> Json:
    described: Json = {
        "operationId": operation.handle.__name__,
        "summary": operation.handle.__doc__,
        "security": [{"apiKey": []}] if operation.audience == "private" and settings.api_key else [],
        "parameters": _parameters(operation),
        "responses": _responses(operation, schemas),
    }
    if operation.body:
        body = operation.body | Batch if operation.batch else operation.body
        described["requestBody"] = {"required": True, "content": _content(body, schemas)}
    return described


def _parameters(operation: Operation) -> list[Json]:
    parameters = []
    if _VARIABLE in operation.rule:
        schema = TypeAdapter(ConversationName).json_schema()
        parameters.append({"name": "conversation", "in": "path", "required": True, "schema": schema})
    for name, schema in (operation.query.model_json_schema()["properties"] if operation.query else {}).items():
        parameters.append({"name": name, "in": "query", "schema": schema.get("anyOf", [schema])[0]})  # never null
    return parameters


def _responses(operation: Operation, schemas: Json) -> Json:
    answer = get_type_hints(operation.handle)["return"]
    responses: Json
    if answer is NoneType:
        responses = {"204": {"description": "done"}}
    else:
        content = {"text/plain": {}} if answer is Response else _content(answer, schemas)
        responses = {"200": {"description": "ok", "content": content}}
    errors = {
        **dict.fromkeys((400, 413, 415), bool(operation.body)),
        **dict.fromkeys((403, 429), operation.audience != "anyone"),
        401: operation.audience == "private",
        404: _VARIABLE in operation.rule,
        422: bool(operation.body or operation.query),
        503: bool(operation.query),  # the calls that need the store
    }
    error = _content(ErrorBody, schemas)
    return responses | {str(s): {"description": CODES[s], "content": error} for s in sorted(errors) if errors[s]}


def _content(kind: Any, schemas: Json) -> Json:
    """The schema of a JSON body. The models that it names are added to `schemas`."""
    schema = TypeAdapter(list[kind]).json_schema(ref_template="#/components/schemas/{model}")  # a list keeps its name
    schemas.update(schema["$defs"])
    return {"application/json": {"schema": schema["items"]}}
