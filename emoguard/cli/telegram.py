"""`emoguard telegram`: the ready bot."""

import argparse
import logging
import os
from pathlib import Path

from emoguard.cli.options import Commands, add_guard_options, guard_from
from emoguard.redis_store import redis_store_from


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "telegram",
        help="run a Telegram bot that warns before a heated message is sent",
        description="The token is read from EMOGUARD_TELEGRAM_TOKEN, and a webhook's secret from "
        "EMOGUARD_TELEGRAM_SECRET. Each option of the bot has a variable too, such as EMOGUARD_TELEGRAM_STAFF_CHAT.",
    )
    bot = parser.add_argument_group("the bot")
    bot.add_argument("--staff-chat", type=int, metavar="ID", help="relay private messages to this chat (see /id)")
    bot.add_argument(
        "--hold-customers", action="store_true", default=None, help="ask customers too before a heated message goes"
    )
    bot.add_argument("--ephemeral", action="store_true", default=None, help="offer /say in groups (Bot API 10.3)")
    bot.add_argument("--cooldown", type=float, metavar="SECONDS", help="between nudges in a group (default: 300)")
    bot.add_argument("--draft-ttl", type=float, metavar="SECONDS", help="how long a draft is held (default: 900)")
    bot.add_argument("--state", type=Path, metavar="FILE", help="what outlasts a restart (default: a per-user file)")
    bot.add_argument("--api-url", metavar="URL", help="another Bot API server, as http://HOST:PORT")
    webhook = parser.add_argument_group("a webhook, in place of polling")
    mode = webhook.add_mutually_exclusive_group()
    mode.add_argument("--webhook-url", metavar="URL", help="the public address that leads to --host and --port")
    mode.add_argument("--set-webhook", metavar="URL", help="only register this address, for `emoguard serve`, and exit")
    webhook.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    webhook.add_argument("--port", type=int, default=8443, help="default: %(default)s")
    add_guard_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emoguard.adapters.telegram.bot import running
    from emoguard.adapters.telegram.bot.settings import NAMES, Settings

    settings = Settings.from_environment(**{name: getattr(args, name, None) for name in NAMES})
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    if args.set_webhook:
        running.set_webhook(settings, args.set_webhook)
        print("The webhook is set.")
    elif args.webhook_url:
        running.serve_webhook(
            guard_from(args, redis_store_from(os.environ)), settings, args.webhook_url, args.host, args.port
        )
    else:
        running.poll(guard_from(args, redis_store_from(os.environ)), settings)
    return 0
