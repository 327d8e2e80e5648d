"""Times the library and the command line on one thread, beside transformers in int8 ONNX.

python benchmarks/core.py [--rows DATA/dev/chat.jsonl] [--device cuda]
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

from measure import chat_texts, command, long_texts, machine, milliseconds
from peer import Peer

from emoguard import Guard, Scorer

PEERS = ("FacebookAI/roberta-base", "distilbert/distilroberta-base")
BLOCK_ROWS = 100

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


def library(rows: list[Row], device: Any) -> None:
    peers = {name: Peer(name) for name in PEERS}
    # Each call gets a scorer of its own, so that none finds the words already in the tokenizer's cache.
    scorer, bulk_scorer, guard = Scorer(device=device), Scorer(device=device), Guard(Scorer(device=device))
    peer_calls = {name: lambda row, peer=peer: peer.score(row["text"]) for name, peer in peers.items()}
    calls = {
        "Scorer.score": lambda row: scorer.score(row["text"], row.get("context"), row.get("speaker")),
        "Guard.observe": lambda row: guard.observe(row["text"], len(row["text"]), "user"),
    }
    side_by_side("One message with two turns of context", calls | peer_calls, rows)
    bulk = {name: lambda rows, peer=peer: peer.score_many([r["text"] for r in rows]) for name, peer in peers.items()}
    side_by_side("In bulk", {"Scorer.score_many": bulk_scorer.score_many} | bulk, [rows], len(rows))
    long = [{"text": text} for text in long_texts(20)]
    side_by_side("4,000 characters (the peers stop at 512 tokens)", calls | peer_calls, long)
    longest = milliseconds(scorer.score, long_texts(5, 40_000))
    print(f"\n40,000 characters: Scorer.score median {median(longest):.1f} ms")


def command_line(rows: list[Row], device: str) -> None:
    for text in ("you are useless", "das ist wirklich eine Frechheit von dir"):
        seconds, peak = zip(*(command("check", text) for _ in range(7)), strict=True)
        print(f"emoguard check {text!r} from cold: median {median(seconds):.2f} s, peak {max(peak):.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 100_000):
            path = Path(folder, "rows.jsonl")
            path.write_text("".join(json.dumps(rows[at % len(rows)]) + "\n" for at in range(count)))
            spent, held = command("score", str(path), "--format", "jsonl", "--device", device)
            print(f"emoguard score, {count:,} rows: {count / spent:,.0f} a second, peak {held:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=Path, help="JSON Lines of chat (default: the package's model-written rows)")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    if args.rows:
        rows = [json.loads(line) for line in args.rows.read_text(encoding="utf-8").splitlines()]
        rows = [row for row in rows if len(row["context"]) == 2]
    else:
        texts = chat_texts(4500)
        rows = [{"text": texts[at + 2], "context": texts[at : at + 2]} for at in range(0, len(texts), 3)]
    print(f"{machine()}; {len(rows):,} rows")
    library(rows, args.device)
    command_line(rows, args.device)


if __name__ == "__main__":
    main()
