"""`POST /telegram`: Telegram's own webhook, handed to the Telegram adapter."""

import os
from typing import Any

from flask import Flask, Response, request

from emoguard import InputError, faults
from emoguard.adapters.flask.bodies import read_json
from emoguard.adapters.flask.errors import ApiError
from emoguard.adapters.flask.extension import State

BRIDGE = "emoguard.telegram"  # its key in `app.extensions`

_SECRET = "X-Telegram-Bot-Api-Secret-Token"
_ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorBody"}}}


def add_webhook(app: Flask, state: State, document: dict[str, Any]) -> None:
    """Add the route to the app and to its OpenAPI document, if a bot token is set."""
    if not os.environ.get("EMOGUARD_TELEGRAM_TOKEN"):
        return
    from emoguard.adapters.telegram.bridge import Bridge

    bridge = app.extensions[BRIDGE] = Bridge.from_environment(state.guard)
    assert bridge is not None

    @app.post("/telegram")
    def telegram() -> Response:
        if not bridge.accepts(request.headers.get(_SECRET)):
            raise ApiError(403, "the secret token is missing or wrong", _SECRET)
        update = read_json(state.settings.max_body_bytes, state.settings.max_depth)
        try:
            bridge.submit(update)
        except InputError as error:
            raise ApiError(400, str(error)) from None
        except Exception as error:  # Telegram sends it again
            faults.report("flask.telegram", error)
            raise ApiError(503, "the Telegram bot cannot take updates now", headers={"Retry-After": "1"}) from None
        return Response()

    document["components"]["securitySchemes"]["telegram"] = {"type": "apiKey", "in": "header", "name": _SECRET}
    document["paths"]["/telegram"] = {
        "post": {
            "operationId": "telegram",
            "summary": "Take an Update from Telegram.",
            "security": [{"telegram": []}],
            "requestBody": {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}},
            "responses": {"200": {"description": "queued"}, "default": {"description": "refused", "content": _ERROR}},
        }
    }
