"""The live page."""

from functools import partial

from flask import Flask, Response, send_from_directory

from emoguard.adapters.flask.blueprint import STATIC

_FILES = {  # the types are given because Windows may guess them wrong
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def add_page(app: Flask) -> None:
    for rule, (name, mimetype) in _FILES.items():
        app.add_url_rule(rule, name.replace(".", "_"), partial(_send, name, mimetype))


def _send(name: str, mimetype: str) -> Response:
    response = send_from_directory(STATIC, name, mimetype=mimetype)
    response.headers.update({"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"})
    return response
