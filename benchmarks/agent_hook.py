"""What the agent hook adds to a turn: `before` and `after` together, by the number and the size of messages.

"next turn" follows a turn that this process served. "first sight" is a history that it has never seen.
"""

import argparse
import json
import logging
import statistics
from collections.abc import Callable
from functools import partial

from measure import chat_texts, long_texts, machine, milliseconds

from emoguard import Guard, Scorer
from emoguard.adapters.agent import EmotionHook

Messages = list[dict[str, str]]


def pasted_logs(count: int, characters: int) -> list[str]:
    line = "2024-05-01 12:00:00 ERROR worker 7 failed to reach the database, will retry\n"
    return [f"{text}\n{line * (characters // len(line))}"[:characters] for text in chat_texts(count)]


SIZES: dict[str, tuple[Callable[[int], list[str]], Callable[[int], list[str]]]] = {  # the user's, and the bot's
    "chat, chat": (chat_texts, chat_texts),
    "chat, 4,000": (chat_texts, long_texts),
    "4,000, 4,000": (long_texts, long_texts),
    "20,000 of logs, 4,000": (partial(pasted_logs, characters=20_000), long_texts),
    "100,000 of logs, 4,000": (partial(pasted_logs, characters=100_000), long_texts),
}


def one_turn(hook: EmotionHook, history: Messages, reply: str) -> float:
    history = history[:-40] + json.loads(json.dumps(history[-40:]))  # new strings, as a request brings
    return milliseconds(lambda messages: hook.after(reply, hook.before(messages)), [history])[0]


def summary(times: list[float]) -> str:
    return f"{statistics.median(times):6.2f} /{statistics.quantiles(times, n=20, method='inclusive')[-1]:6.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[10, 1000], help="lengths of history")
    parser.add_argument("--turns", type=int, default=100, help="turns timed for each figure, at least 2")
    args = parser.parse_args()
    logging.getLogger("emoguard").setLevel(logging.ERROR)  # many of the sample replies do not fit
    guard = Guard(Scorer(device="cpu"))
    print(machine())
    print(f"{'characters (user, bot)':24}{'messages':>9}{'next turn':>16}{'first sight':>16}   ms, median / p95")
    distinct = args.turns + 20
    for size, (user_texts, bot_texts) in SIZES.items():
        users, bots = user_texts(distinct), bot_texts(distinct)[::-1]
        for length in args.messages:
            talk = [
                {"role": role, "content": texts[at % distinct]}
                for at in range(length // 2 + args.turns + 1)
                for role, texts in (("user", users), ("assistant", bots))
            ]
            ends = [length // 2 * 2 + 1 + 2 * turn for turn in range(args.turns + 1)]
            turns = [(talk[end - length : end], talk[end]["content"]) for end in ends]
            hook = EmotionHook(guard)
            warm = [one_turn(hook, *turn) for turn in turns][1:]
            cold = [one_turn(EmotionHook(guard), *turn) for turn in turns[1:]]
            print(f"{size:24}{length:9}{summary(warm):>16}{summary(cold):>16}")


if __name__ == "__main__":
    main()
