"""`emoguard triage`: a backlog, the most upset first."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from emoguard.cli.display import excerpt, print_table, sheet
from emoguard.cli.inputs import Source, add_file_options
from emoguard.cli.options import Commands, add_guard_options, count, guard_from
from emoguard.models.errors import InputError


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("triage", help="sort a backlog of conversations, the most upset first")
    add_file_options(parser, "the chat log")
    parser.add_argument("--format", choices=("table", "csv", "jsonl", "html"), default="table", help="default: table")
    parser.add_argument("--top", metavar="N", type=count, help="only this many conversations")
    parser.add_argument("--unanswered", action="store_true", help="only those where staff have not written since")
    add_guard_options(parser, device="auto")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emoguard.analysis.triage import triage
    from emoguard.analysis.triage_page import triage_page

    source = Source(args)
    cases = triage(guard_from(args), source.log(), args.staff)
    if not cases:
        raise InputError("every message in the file is the bot's or the staff's")
    names = list(cases[0].to_dict())
    cases = [case for case in cases if not (args.unanswered and case.answered)][: args.top]
    if args.format == "html":
        sys.stdout.buffer.write(triage_page(Path(args.file).name, cases))
    elif args.format == "table":
        header = ["priority", "conversation", "speaker", "feeling", "route", "turns", "answered", "last message"]
        print_table([header, *(_shown(case.name, case.to_dict()) for case in cases)])
    elif args.format == "csv":
        write = sheet(names)
        for case in cases:
            write(case.to_dict().values())
    else:
        for case in cases:
            print(json.dumps(case.to_dict()))
    return source.finish()


def _shown(name: str, found: dict[str, Any]) -> list[object]:
    state = [found["feeling"], found["route"], found["turns"], "yes" if found["answered"] else "no"]
    return [
        f"{found['priority']:.0%}",
        excerpt(name, 24),
        excerpt(found["speaker"], 16),
        *state,
        excerpt(found["text"], 50),
    ]
