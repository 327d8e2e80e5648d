"""One call of the API, described once for both routing and OpenAPI."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from flask import Blueprint, Flask, Response, g, request

from emoguard.adapters.flask import access
from emoguard.adapters.flask.bodies import read_json, read_query, validated
from emoguard.adapters.flask.errors import ApiError, error_response, json_response
from emoguard.adapters.flask.extension import State, current_state
from emoguard.adapters.flask.inputs import Batch, Body, Query


@dataclass(frozen=True)
class Operation:
    """`handle` takes the state, URL variables, and `body` or `query`. Its annotation and docstring go in OpenAPI."""

    method: str
    rule: str
    handle: Callable[..., Any]
    body: type[Body] | None = None
    batch: bool = False  # a `Batch` may take the place of `body`
    query: type[Query] | None = None
    audience: Literal["private", "public", "anyone"] = "private"

    def add_to(self, target: Flask | Blueprint, authorize: access.Authorize | None) -> None:
        def view(**variables: str) -> Response:
            state = current_state()
            try:
                self._admit(state, authorize)
                response = self._answer(state, variables)
            except Exception as error:
                response = error_response(error)
            if self.audience == "public":
                _allow_origin(state, response)
            return response

        methods = [self.method, "OPTIONS"] if self.audience == "public" else [self.method]
        target.add_url_rule(self.rule, self.handle.__name__, view, methods=methods, merge_slashes=False)

    def _admit(self, state: State, authorize: access.Authorize | None) -> None:
        if self.audience == "private":
            access.check_private(state, authorize)
        elif self.audience == "public":
            access.check_public(state, open_locally=authorize is access.is_local_program)

    def _answer(self, state: State, arguments: dict[str, Any]) -> Response:
        if request.method == "OPTIONS":
            return Response(status=204)
        if self.body:
            arguments["body"] = self._read(state, self.body)
        elif self.method == "DELETE" and request.content_length:
            raise ApiError(422, "this call takes no body: name a speaker in the query", "speaker")
        if self.query:
            arguments["query"] = validated(self.query, read_query())
        answer = g.emoguard_answer = self.handle(state, **arguments)
        if isinstance(answer, Response):
            return answer
        return Response(status=204) if answer is None else json_response(answer)

    def _read(self, state: State, model: type[Body]) -> Body:
        settings = state.settings
        max_bytes = settings.public_max_body_bytes if self.audience == "public" else settings.max_body_bytes
        values = read_json(max_bytes, settings.max_depth)
        if not (self.batch and "texts" in values):
            return validated(model, values)
        if isinstance(texts := values["texts"], list) and len(texts) > settings.max_batch:
            raise ApiError(413, f"texts: the limit is {settings.max_batch:,} in a batch", "texts")
        return validated(Batch, values)


def _allow_origin(state: State, response: Response) -> None:
    response.vary.add("Origin")
    if origin := access.allowed_origin(state):
        response.headers["Access-Control-Allow-Origin"] = origin
        response.headers["Access-Control-Allow-Headers"] = "Content-Type"
        response.headers["Access-Control-Max-Age"] = "3600"
