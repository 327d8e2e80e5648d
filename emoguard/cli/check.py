"""`emoguard check`: one draft, one verdict."""

import argparse
import json
import sys

from emoguard.cli.display import describe, listed
from emoguard.cli.options import Commands, add_guard_options, guard_from
from emoguard.models.errors import TooLongError
from emoguard.models.turns import MAX_CHARACTERS


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "check", help="say whether a message deserves a warning", description="Exits 0 (fine), 1 (warn) or 2 (error)."
    )
    parser.add_argument("text", metavar="TEXT", help="the message, or - to read it from standard input")
    parser.add_argument(
        "-c",
        "--context",
        metavar="EARLIER",
        action="append",
        help="an earlier turn, oldest first; the last is the other party's",
    )
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    parser.add_argument("--explain", action="store_true", help="name the words that drove a warning")
    add_guard_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    text = args.text
    if text == "-":
        text = sys.stdin.read(MAX_CHARACTERS + 2).removesuffix("\n")
        if len(text) > MAX_CHARACTERS:
            raise TooLongError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    verdict = guard_from(args).check(text, context=args.context, explain=args.explain)
    if args.json:
        words = {"words": [word._asdict() for word in verdict.words]} if args.explain else {}
        print(json.dumps({**verdict.reading.to_dict(), "warn": verdict.warn, "message": verdict.message, **words}))
    else:
        print(f"{'warn' if verdict.warn else 'fine'}: {describe(verdict.reading)}")
        if verdict.warn:
            print(verdict.message)
        if verdict.words:
            print(f"because of: {listed(verdict.words)}")
    return int(verdict.warn)
