"""`emoguard serve`: the HTTP service and its live page."""

import argparse
import logging
import os
import signal
import sys

from emoguard.cli.options import Commands, add_guard_options, guard_from
from emoguard.redis_store import redis_store_from


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "serve",
        help="run the HTTP service and its live page",
        description="EMOGUARD_API_KEY, EMOGUARD_REDIS_URL and the other settings come from the environment.",
    )
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s; others need EMOGUARD_API_KEY")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")
    parser.add_argument("--threads", type=int, default=2, help="requests handled at once (default: %(default)s)")
    add_guard_options(parser)
    for name in ("model", "policy", "device"):  # the same settings as the app factory reads
        if value := os.environ.get(f"EMOGUARD_{name.upper()}"):
            parser.set_defaults(**{name: value})
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emoguard.adapters.flask import create_app, serve

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    app = create_app(guard_from(args, redis_store_from(os.environ)))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # requests in hand are finished first
    serve(app, args.host, args.port, args.threads, ready=lambda url: print(f"Listening on {url}", flush=True))
    return 0
