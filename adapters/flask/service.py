"""The whole service as a WSGI app."""

from collections.abc import Mapping
from typing import Any

from flask import Flask, Response
from werkzeug.middleware.proxy_fix import ProxyFix

from emoguard import Guard, StoreError
from emoguard.adapters.flask import api
from emoguard.adapters.flask.access import is_local_program
from emoguard.adapters.flask.blueprint import create_blueprint
from emoguard.adapters.flask.errors import error_response, json_response
from emoguard.adapters.flask.extension import EmoGuard, State
from emoguard.adapters.flask.inputs import ReadyQuery
from emoguard.adapters.flask.metrics import Metrics
from emoguard.adapters.flask.openapi import describe
from emoguard.adapters.flask.operation import Operation
from emoguard.adapters.flask.outputs import StatusBody
from emoguard.adapters.flask.page import add_page
from emoguard.adapters.flask.webhook import add_webhook


def create_app(guard: Guard | None = None, config: Mapping[str, Any] | None = None) -> Flask:
    """Settings come from the `EMOGUARD_*` keys of `config`, and then of the environment."""
    app = Flask(__name__, static_folder=None)
    app.config.update(config or {})
    app.url_map.merge_slashes = False
    EmoGuard(app, guard=guard)
    state: State = app.extensions["emoguard"]
    collected = Metrics(app)

    def metrics(state: State) -> Response:
        """Prometheus metrics."""
        return collected.response()

    own = (
        Operation("GET", "/healthz", health, audience="anyone"),
        Operation("GET", "/readyz", ready, query=ReadyQuery, audience="anyone"),
        Operation("GET", "/metrics", metrics),
    )
    authorize = None if state.settings.api_key else is_local_program
    app.register_blueprint(create_blueprint(authorize))
    for operation in own:
        operation.add_to(app, authorize)
    document = describe((*api.OPERATIONS, *own), state.settings)
    app.add_url_rule("/openapi.json", "openapi", lambda: json_response(document))
    add_page(app)
    add_webhook(app, state, document)
    app.register_error_handler(Exception, error_response)
    if proxies := state.settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=0)  # type: ignore[method-assign]
    return app


def health(state: State) -> StatusBody:
    """The process is up."""
    return {"status": "ok"}


def ready(state: State, query: ReadyQuery) -> StatusBody:
    """The model is loaded. While the store is down it says `degraded`, as messages are still answered."""
    try:
        state.guard.store.load("")  # no conversation has this key
    except StoreError:
        if query.strict:
            raise
        return {"status": "degraded"}
    return {"status": "ok"}
