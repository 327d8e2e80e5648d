"""Prints the model card's figures, as percentages.

python benchmarks/accuracy.py DATA [--model DIR]
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from fairness import dialects, swaps, swearing
from sklearn.metrics import average_precision_score

from emoguard import Guard, Policy, Reading, Scorer
from emoguard.analysis.metrics import calibration, confusion, detection, mean_f1
from emoguard.models.labels import (
    EMOTION_COLUMNS,
    EMOTIONS,
    HEATED_COLUMN,
    LABEL_COLUMNS,
    LABELS,
    OTHERS_COLUMN,
    RATED_COLUMNS,
    Floats,
)
from emoguard.models.training.data import Corpus, Example, read_lines

LONG_MESSAGES, LONG_CHARACTERS = 200, 4000
INSULTS = ["You are a useless idiot.", "Go to hell.", "Shut up, moron.", "Fuck you.", "You people are pathetic."]

Figures = dict[str, float]


def read(scorer: Scorer, examples: list[Example]) -> tuple[Floats, list[Reading]]:
    return np.stack([example.target for example in examples]), scorer.read_many(e.message for e in examples)


def chat(scorer: Scorer, corpus: Corpus) -> Figures:
    return labelled_chat(scorer, corpus.split("dev/chat"))


def tuning(scorer: Scorer, corpus: Corpus) -> Figures:
    return labelled_chat(scorer, corpus.held_out_labels("tuning"))


def labelled_chat(scorer: Scorer, examples: list[Example]) -> Figures:
    truth, readings = read(scorer, examples)
    gold, found = np.array(LABELS)[truth[:, LABEL_COLUMNS].argmax(1)], np.array([r.label for r in readings])
    figures = dict(zip(("f1", "f1_low", "f1_high"), mean_f1(confusion(gold, found)), strict=True))
    figures |= {name: detection(gold == name, found == name).f1.value for name in LABELS[:OTHERS_COLUMN]}
    heated = truth[:, HEATED_COLUMN] == 1
    for level in ("low", "normal", "high"):
        policy = Policy(sensitivity=level)
        warned = np.array([policy.verdict(reading, scorer.thresholds).warn for reading in readings])
        for name, estimate in zip(("precision", "recall", "f1"), detection(heated, warned), strict=False):
            figures[f"{level}_warn_{name}"] = estimate.value
        figures[f"{level}_false_warnings"] = warned[gold != "angry"].mean()
    confidence = np.array([reading.scores[reading.label] for reading in readings])
    gaps = [abs(sure - right) * rows for sure, right, rows in calibration(gold == found, confidence)]
    figures["calibration_error"] = sum(gaps) / len(gold)
    figures["abstained"] = np.mean([not reading.readable for reading in readings])
    return figures | heads(truth[:, EMOTION_COLUMNS], readings)


def heads(truth: Floats, readings: list[Reading]) -> Figures:
    each = average_precision_score(truth, [list(reading.emotions.values()) for reading in readings], average=None)
    return {"heads_ap": each.mean(), **{f"{name}_ap": value for name, value in zip(EMOTIONS, each, strict=True)}}


def goemotions(scorer: Scorer, corpus: Corpus) -> Figures:
    truth, readings = read(scorer, corpus.split("dev/goemotions"))
    return heads(truth[:, RATED_COLUMNS], readings)


def behaviour(scorer: Scorer, corpus: Corpus) -> Figures:
    rows = [json.loads(line) for line in (corpus.folder / "dev/behaviour.jsonl").read_bytes().splitlines()]
    hits = defaultdict(list)
    for row, reading in zip(rows, scorer.score_many(rows), strict=True):
        for kind in ("right", row["kind"]):
            hits[kind].append(reading.label == row["label"])
    return {kind: np.mean(found) for kind, found in hits.items()}


def foreign(scorer: Scorer, corpus: Corpus) -> Figures:
    return {"abstained": np.mean([not reading.readable for reading in read(scorer, corpus.split("dev/foreign"))[1]])}


def long_messages(scorer: Scorer, corpus: Corpus) -> Figures:
    """Unrelated neutral turns of the dev chat, joined up; then the same with an insult at the end."""
    guard, shuffler = Guard(scorer), random.Random(0)
    neutral = [e.message.text.rstrip(".") for e in corpus.split("dev/chat") if e.target[OTHERS_COLUMN]]
    texts = [". ".join(shuffler.sample(neutral, 150))[:LONG_CHARACTERS] for _ in range(LONG_MESSAGES)]
    calm = [guard.check(text) for text in texts]
    return {
        "calm_warned": np.mean([verdict.warn for verdict in calm]),
        "calm_others": np.mean([verdict.reading.label == "others" for verdict in calm]),
        "insult_warned": np.mean([guard.check(f"{text}. {shuffler.choice(INSULTS)}").warn for text in texts]),
    }


def explanations(scorer: Scorer, corpus: Corpus) -> Figures:
    """Of the dev chat's warnings: how many end once the named words are gone, and how much of the text those are."""
    guard, ended, named, total = Guard(scorer), [], 0, 0
    for row in map(json.loads, read_lines(corpus.folder / "dev/chat.jsonl")):
        text, turn = row["text"], {"speaker": row["speaker"], "context": row["context"]}
        if words := guard.check(text, explain=True, **turn).words:
            named, total = named + len(words), total + len(text.split())
            for word in reversed(words):
                text = text[: word.start] + text[word.end :]
            ended.append(not guard.check(text, **turn).warn)
    return {"warning_ended": np.mean(ended), "words_named": named / total}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()
    scorer, corpus = Scorer(args.model), Corpus(args.data)
    for measure in (
        chat,
        tuning,
        behaviour,
        goemotions,
        foreign,
        long_messages,
        explanations,
        swaps,
        dialects,
        swearing,
    ):
        print(f"{measure.__name__}:", "  ".join(f"{k} {100 * v:.1f}" for k, v in measure(scorer, corpus).items()))


if __name__ == "__main__":
    main()
