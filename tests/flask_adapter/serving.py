"""Starts the service for a test: in this process, or as users do."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from os import environ

from werkzeug.serving import make_server

ANGRY, SAD, CALM = "you are a useless idiot", "I feel so sad and lonely", "what time do you open?"
KEY = "test-key"
AUTHORIZED = {"Authorization": f"Bearer {KEY}"}


@contextmanager
def in_thread(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()


@contextmanager
def process(*arguments, settings, **options):
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, env=environ | settings, text=True, **options) as server:
        try:
            yield server
        finally:
            server.terminate()


@contextmanager
def emoguard_serve(**settings):
    with process("emoguard", "serve", "--port", "0", settings=settings, stdout=subprocess.PIPE) as server:
        yield server.stdout.readline().split()[-1]
    assert server.returncode == 0
