"""The API and the compose-box script, to mount in any app."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory

from emoguard.adapters.flask.access import Authorize
from emoguard.adapters.flask.api import OPERATIONS, RESOLVE
from emoguard.adapters.flask.errors import ApiError

STATIC = Path(__file__).with_name("static")


def create_blueprint(authorize: Authorize | None = None) -> Blueprint:
    """A caller needs `EMOGUARD_API_KEY`, or for `authorize()` to be true: a check of your own login, say."""
    blueprint = Blueprint("emoguard", __name__)
    blueprint.add_url_rule(
        RESOLVE, view_func=misused_resolve, methods=["GET", "DELETE", "OPTIONS"], merge_slashes=False
    )
    for operation in OPERATIONS:
        operation.add_to(blueprint, authorize)
    blueprint.add_url_rule("/emoguard.js", view_func=script)
    return blueprint


def misused_resolve(conversation: str) -> Response:
    """An id may hold slashes, so without this `GET .../c1/resolve` would succeed, for the id `c1/resolve`."""
    return ApiError(405, "a conversation is resolved with POST", headers={"Allow": "POST"}).response()


def script() -> Response:
    return send_from_directory(STATIC, "emoguard.js", mimetype="text/javascript")
