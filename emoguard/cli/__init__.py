"""The command line. Each command is a module with `add_to`, and imports what is slow or optional only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from emoguard import __version__, faults
from emoguard.cli import chat, check, evaluate, mine, score, serve, telegram, train, triage
from emoguard.models.errors import EmoguardError

COMMANDS = (check, score, chat, serve, telegram, evaluate, train, mine, triage)
ERROR = 2


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="emoguard", description="Tells a bot how the person in a chat feels.")
    parser.add_argument("--version", action="version", version=f"emoguard {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_to(commands)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (EmoguardError, OSError) as error:
        print(f"emoguard: {error}", file=sys.stderr)
    except Exception as error:  # Python would exit with 1, which means "warn", and might print the text
        faults.report("cli", error)
    return ERROR
