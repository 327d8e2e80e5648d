"""How much labelling `emoguard mine` saves, against a random sample."""

import json
import random
from collections.abc import Mapping, Sequence

from emoguard import Scorer
from emoguard.analysis.mining import EMOTIONAL, Candidate, Miner
from emoguard.files.columns import Row
from emoguard.models.folder import ModelFolder
from emoguard.models.labels import LABELS, Label
from emoguard.models.training.data import Corpus, read_lines
from emoguard.models.turns import Message

SEEDS = 300
LOGS = ("empathetic_dialogues", "dbdc3", "convai2017", "diplomacy", "casino", "star")
HEADER = ["Method", "Class", "Suggested", "Right", "In a random sample", "Labelling saved"]


def on_labelled_turns(corpus: Corpus, model: ModelFolder) -> list[list[str]]:
    """The dev chat, judged by its labels."""
    dev = corpus.split("dev/chat")
    miner = Miner(model, _seeds(corpus), [Row(at, example.message, {}) for at, example in enumerate(dev)])
    labels = {at: example.label for at, example in enumerate(dev)}
    return [HEADER, *_rows("similar", miner.similar(), labels), *_rows("negatives", miner.negatives(), labels)]


def on_a_log(corpus: Corpus, model: ModelFolder) -> list[list[str]]:
    """Whole dialogues, which replies need. They have no labels, so the shipped model judges."""
    log: list[Row] = []
    for name in LOGS:
        for at, line in enumerate(read_lines(next(corpus.folder.glob(f"unlabelled/{name}.jsonl*")))):
            for turn in json.loads(line)["turns"]:
                fields = {"conversation": f"{name} {at}", "speaker": turn["speaker"]}
                log.append(Row(len(log), Message(turn["text"]), fields))
    labels = [reading.label for reading in Scorer().read_many(row.message for row in log)]
    miner = Miner(model, _seeds(corpus), log)
    similar = miner.similar()
    rest = dict(enumerate(labels))  # replies add to what `similar` finds, so they are set against a sample of the rest
    for candidate in similar:
        del rest[candidate.row.line]
    return [
        HEADER,
        *_rows("similar", similar, dict(enumerate(labels))),
        *_rows("replies", miner.drawing_replies(log), rest),
    ]


def _seeds(corpus: Corpus) -> dict[Label, list[str]]:
    texts = {label: [e.message.text for e in corpus.chat if e.label == label] for label in EMOTIONAL}
    return {label: random.Random(0).sample(found, SEEDS) for label, found in texts.items()}


def _rows(method: str, candidates: Sequence[Candidate], labels: Mapping[int, Label]) -> list[list[str]]:
    """A random sample needs 1 / its share of rows labelled for each one found."""
    rows = []
    for label in LABELS:
        if hits := [labels[c.row.line] == label for c in candidates if c.label == label]:
            right, usual = sum(hits) / len(hits), list(labels.values()).count(label) / len(labels)
            saved = f"{1 - usual / right:.0%}" if right else "none"
            rows.append([method, label, f"{len(hits):,}", f"{right:.0%}", f"{usual:.1%}", saved])
    return rows
