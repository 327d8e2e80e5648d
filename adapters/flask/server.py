"""Runs the service on waitress."""

import logging
import socket
from collections.abc import Callable
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask

from emoguard.adapters.flask.access import is_loopback
from emoguard.adapters.flask.errors import ApiError
from emoguard.adapters.flask.settings import Settings
from emoguard.adapters.flask.webhook import BRIDGE
from emoguard.models.errors import InputError
from emoguard.validation import check_number


def serve(
    app: Flask, host: str = "127.0.0.1", port: int = 8000, threads: int = 2, ready: Callable[[str], object] = print
) -> None:
    """Serve an app from `create_app` until interrupted. `ready` is given its URL once it is listening.

    Threads share the GIL, so more of them help only while Redis is slow to answer, and lengthen the slowest answers.
    """
    settings: Settings = app.extensions["emoguard"].settings
    check_number("port", port, 0, 65535, whole=True)
    check_number("threads", threads, 1, 1000, whole=True)
    if not settings.api_key and not is_loopback(host):
        raise InputError(f"set EMOGUARD_API_KEY to listen on {host!r}: without a key, only loopback is allowed")
    host = host.strip("[]")
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that waits for a thread
    server = create_server(
        app,
        sockets=[listener],
        threads=threads,
        ident="emoguard",
        connection_limit=500,
        # A body a little too large is read, so that its sender sees the answer and not a broken connection.
        max_request_body_size=8 * max(settings.max_body_bytes, settings.public_max_body_bytes),
        clear_untrusted_proxy_headers=False,  # the app decides which to trust
    )
    cast(BaseWSGIServer, server).channel_class = _Channel
    ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    try:
        server.run()
    finally:
        server.close()
        if bridge := app.extensions.get(BRIDGE):
            bridge.close()


class _JsonErrorTask(ErrorTask):
    """Waitress's own refusals are plain text, and some quote the request."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        response = ApiError(400 if error.code == 501 else error.code, error.reason.lower()).response()
        self.status = response.status
        self.response_headers = response.headers.to_wsgi_list()
        self.set_close_on_finish()
        self.write(response.get_data())


class _Channel(HTTPChannel):
    error_task_class = _JsonErrorTask

    def writable(self) -> bool:
        """A worker sends its own answer. Polling for it meanwhile would spin, and keep the GIL from the workers."""
        busy = self.requests and self.total_outbufs_len < self.adj.outbuf_high_watermark
        return not busy and bool(super().writable())
