"""`emoguard chat`: play both sides of a conversation, and watch context and mood at work."""

import argparse
import contextlib
import sys

from emoguard.cli.display import describe, excerpt, listed
from emoguard.cli.options import Commands, add_guard_options, guard_from
from emoguard.guard import Guard
from emoguard.models.errors import InputError

CONVERSATION, YOU = "chat", "you"
HELP = """Type a message as the user. Commands:
  /bot TEXT   add the bot's reply, which becomes context
  /resolve    a person has dealt with it
  /reset      start again
  /quit       leave (or Ctrl-D)"""


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("chat", help="try it out interactively")
    add_guard_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    guard = guard_from(args)
    print(HELP)
    with contextlib.suppress(EOFError):
        while (line := _ask("\nyou> ")) != "/quit":
            try:
                _handle(guard, line)
            except InputError as error:
                print(f"  {error}")
    print()
    return 0


def _handle(guard: Guard, line: str) -> None:
    command, _, rest = line.partition(" ")
    if command == "/bot" and rest:
        guard.observe(rest, CONVERSATION, role="bot")
    elif command == "/resolve":
        guard.resolve(CONVERSATION)
        print("  resolved")
    elif command == "/reset":
        guard.forget(CONVERSATION)
        print("  forgotten")
    elif command.startswith("/"):
        print(HELP)
    elif line:
        _send(guard, line)


def _send(guard: Guard, text: str) -> None:
    # Without a terminal nobody is there to answer, and the next line is the next message.
    while (verdict := guard.check(text, CONVERSATION, YOU, explain=True)).warn:
        print(f"  warning   {verdict.message}")
        print(f"  words     {listed(verdict.words)}")
        answer = _ask("  [s]end, [e]dit or [c]ancel? ").lower() if sys.stdin.isatty() else "s"
        if answer in ("s", "send"):
            break
        if answer in ("e", "edit"):
            text = _ask("edit> ")
        if answer in ("c", "cancel") or not text:
            print("  cancelled")
            return

    context = guard.store.load(CONVERSATION).context_for(YOU, "user")
    advice = guard.observe(text, CONVERSATION, YOU)
    mood = advice.mood
    print(f"  reading   {describe(advice.reading)}")
    if context:
        print("  context  ", " / ".join(f"{YOU if turn.own else 'bot'}: {excerpt(turn.text, 30)}" for turn in context))
        if (alone := guard.scorer.score(text)).label != advice.reading.label:
            print(f"  alone     {describe(alone)}")
    print(f"  mood      [{'#' * round(10 * mood.level):.<10}] {mood.feeling}, {mood.trend}, streak {mood.streak}")
    print(f"  route     {advice.route}{' (escalated now)' if advice.escalated else ''}, priority {advice.priority:.2f}")
    if advice.guidance:
        print(f"  guidance  {advice.guidance}")


def _ask(prompt: str) -> str:
    line = input(prompt).strip()
    if not sys.stdin.isatty():
        print(excerpt(line, 100))
    return line
