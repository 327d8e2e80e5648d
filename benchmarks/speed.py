"""Times every interface on the CPU, beside transformers in int8 ONNX.

python benchmarks/speed.py [--rows DATA/dev/chat.jsonl]
"""

import argparse
import multiprocessing
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

from interfaces import INTERFACES
from measure import chat_rows, chat_texts, command, long_texts, machine, milliseconds, seconds
from peer import Peer

from emoguard import Scorer

PEERS = ("FacebookAI/roberta-base", "distilbert/distilroberta-base")
BLOCK_ROWS = 100
USUAL_SHORT, USUAL_LONG = 1000, 25  # messages
BULK_ROUNDS = 7

Row = dict[str, Any]


def side_by_side(title: str, calls: dict[str, Callable[[Any], object]], inputs: Sequence[Any], rows: int = 1) -> None:
    """The contenders take turns in blocks, so that a slow moment of the machine falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for at in range(0, len(inputs), BLOCK_ROWS):
        for name, call in calls.items():
            times[name] += [spent / rows for spent in milliseconds(call, inputs[at : at + BLOCK_ROWS])]
    print(f"\n{title}, ms a message")
    for name, spent in times.items():
        ratio = mean(times[PEERS[0]]) / mean(spent)
        print(f"  {name:32} mean {mean(spent):8.3f}  median {median(spent):8.3f}  {ratio:5.1f} times roberta-base")


def against_peers(rows: list[Row]) -> None:
    peers = {name: Peer(name) for name in PEERS}
    # Each call gets a scorer of its own, so that none finds the words already in the tokenizer's cache.
    scorer, bulk_scorer = (Scorer(device="cpu", threads=1) for _ in range(2))
    calls = {"Scorer.score": lambda row: scorer.score(row["text"], row.get("context"), row.get("speaker"))}
    calls |= {name: lambda row, peer=peer: peer.score(row["text"]) for name, peer in peers.items()}
    side_by_side("One message with two turns of context, one thread", calls, rows)
    bulk = {name: lambda rows, peer=peer: peer.score_many([r["text"] for r in rows]) for name, peer in peers.items()}
    side_by_side("In bulk, one thread", {"Scorer.score_many": bulk_scorer.score_many} | bulk, [rows], len(rows))
    long = [{"text": text} for text in long_texts(20)]
    side_by_side("4,000 characters (the peers stop at 512 tokens)", calls, long)


def in_bulk(rows: list[Row], threads: int = 1) -> float:
    return seconds(Scorer(device="cpu", threads=threads).score_many, rows)


def on_two_cores(rows: list[Row]) -> None:
    """Two processes, which share no GIL, show the most that the machine's two cores give."""
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        rounds = [
            (in_bulk(rows), in_bulk(rows, 2), max(pool.map(in_bulk, [rows, rows], 1)) / 2) for _ in range(BULK_ROUNDS)
        ]
    one, threads, processes = (1000 * median(spent) / len(rows) for spent in zip(*rounds, strict=True))
    print(f"\n{len(rows):,} rows in bulk, ms a message: {one:.3f} on one thread")
    for name, spent in (("two threads", threads), ("two processes", processes)):
        print(f"  {spent:.3f} on {name}: {one / spent:.2f} times as fast")


def every_interface() -> None:
    loads = {f"{count:,} short": chat_texts(count) for count in (USUAL_SHORT, 10 * USUAL_SHORT)}
    loads |= {f"{count:,} of 4,000": long_texts(count) for count in (USUAL_LONG, 10 * USUAL_LONG)}
    print(f"\n{'ms a message':24}" + "".join(f"{name:>14}" for name in loads))
    for name, interface in INTERFACES.items():
        print(f"{name:24}" + "".join(f"{1000 * interface(texts) / len(texts):14.2f}" for texts in loads.values()))


def from_cold() -> None:
    print()
    for text in ("you are useless", "das ist wirklich eine Frechheit von dir"):
        spent, peak = zip(*(command("check", text) for _ in range(7)), strict=True)
        print(f"emoguard check {text!r} from cold: median {median(spent):.2f} s, peak {max(peak):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=Path, help="JSON Lines of chat (default: the package's model-written rows)")
    rows = chat_rows(parser.parse_args().rows)
    print(f"{machine()}; {len(rows):,} rows")
    against_peers(rows)
    on_two_cores(rows)
    on_two_cores(chat_rows(None, 10 * USUAL_SHORT))
    every_interface()
    from_cold()


if __name__ == "__main__":
    main()
