"""Times the commands for a user's own data, and measures what fine-tuning learns and forgets.

python benchmarks/own_data.py DATA
"""

import argparse
import csv
import random
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import accuracy
from measure import chat_texts, command, machine

from emoguard import Scorer
from emoguard.models.labels import LABELS
from emoguard.models.training.data import Corpus

# Invented words, and plain ones in a sense of their own, with the label that each gives a calm sentence.
JARGON = {
    "happy": ["zorpy", "minted"],
    "sad": ["glumfed", "shelved"],
    "angry": ["skraxed", "bricked"],
    "others": ["flimmed", "killed"],
}
THINGS = ["order", "app", "parcel", "account", "ticket", "build", "router", "booking", "refund", "update"]
TAUGHT = ["the {} was {}", "my {} is {} again", "this {} looks {} to me", "{} got {} today", "so the {} is {} now"]
UNSEEN = ["our {} has been {} since Monday", "hi, {} {}", "I think that {} ended up {}"]


def jargon(frames: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (f.format(thing, word), label) for f in frames for thing in THINGS for label in LABELS for word in JARGON[label]
    ]


def save(path: Path, rows: Iterable[Sequence[object]]) -> str:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return str(path)


def fine_tuning(corpus: Corpus, folder: Path) -> None:
    rows = save(folder / "jargon.csv", [("text", "label"), *random.Random(0).sample(jargon(TAUGHT), 300)])
    print("train, 300 rows: {:.1f} s, peak {:.0f} MB".format(*command("train", rows, "--out", str(folder / "model"))))
    texts, labels = zip(*jargon(UNSEEN), strict=True)
    for name, scorer in (("before", Scorer()), ("after", Scorer(folder / "model"))):
        right = sum(r.label == label for r, label in zip(scorer.score_many(texts), labels, strict=True)) / len(texts)
        dev = accuracy.chat(scorer, corpus)
        kept = f"dev F1 {dev['f1']:.1%}, warning F1 {dev['normal_warn_f1']:.1%}"
        print(f"  {name}: jargon in new sentences {right:.1%}, {kept}")


def whole_files(folder: Path, counts: Sequence[int]) -> None:
    for count in counts:
        turns = [
            (at // 8, 1_800_000_000 + at, ("user", "bot")[at % 2], text) for at, text in enumerate(chat_texts(count))
        ]
        log = save(folder / "log.csv", [("conversation", "at", "role", "text"), *turns])
        rows = save(folder / "rows.csv", [("text", "label"), *((turn[3], LABELS[turn[1] % 4]) for turn in turns)])
        for args in (
            ("evaluate", rows, "--html", str(folder / "r.html")),
            ("triage", log, "--format", "html"),
            ("mine", log),
        ):
            print("{}, {:,} rows: {:.1f} s, peak {:.0f} MB".format(args[0], count, *command(*args)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000], help="sizes of file")
    args = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        fine_tuning(Corpus(args.data), Path(folder))
        whole_files(Path(folder), args.rows)


if __name__ == "__main__":
    main()
