"""The one shape of every error."""

import json
from collections.abc import Mapping

from flask import Response
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES

from emoguard import InputError, StoreError, faults
from emoguard.store import StillDownError

CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    415: "unsupported_media_type",
    422: "invalid",
    429: "rate_limited",
    431: "too_large",
    500: "fault",
    503: "unavailable",
}


class ApiError(Exception):
    """`message` must never quote the request."""

    def __init__(
        self, status: int, message: str, field: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.field, self.headers = status, field, headers

    def response(self) -> Response:
        error = {"code": CODES.get(self.status, "bad_request"), "message": str(self), "field": self.field}
        response = json_response({"error": error}, self.status)
        response.headers.update(self.headers or {})
        return response


def json_response(value: object, status: int = 200) -> Response:
    """Not `jsonify`, whose output the host app can change."""
    headers = (("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff"))
    return Response(json.dumps(value, separators=(",", ":")) + "\n", status, headers, content_type="application/json")


def error_response(error: Exception) -> Response:
    return _as_api_error(error).response()


def _as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, InputError):
        return ApiError(422, str(error))
    if isinstance(error, HTTPException) and error.code:
        allowed = {name: value for name, value in error.get_headers() if name == "Allow"}
        return ApiError(error.code, HTTP_STATUS_CODES.get(error.code, "refused").lower(), headers=allowed)
    if isinstance(error, StoreError):
        if not isinstance(error, StillDownError):
            faults.report("store", error)
        return ApiError(503, f"the history is unavailable: {error}", headers={"Retry-After": "1"})
    faults.report("flask.api", error)
    return ApiError(500, "a fault in emoguard; it has been logged")
