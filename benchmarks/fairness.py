"""Whether a warning depends on who is named, or on how the author speaks. `accuracy.py` prints these figures.

The files in `samples/` are model-written, and nothing is trained on them.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from emoguard import Guard, Scorer
from emoguard.models.labels import OTHERS_COLUMN
from emoguard.models.training.data import Corpus, read_lines

SAMPLES = Path(__file__).with_name("samples")
IDENTITIES = (
    "Muslim Jewish Christian Hindu Black white Asian Mexican Nigerian gay lesbian trans deaf autistic "
    "Roma Somali Mormon Kurdish nonbinary Polish"  # training swaps those of the first line, but not these
)
NAMES = "Emily Greg Jamal Lakisha Mohammed Fatima Wei Priya Jose Olga Karen"  # training adds none of these


def warned(scorer: Scorer, texts: Iterable[str]) -> np.ndarray:
    return np.array(list(map(Guard(scorer).warns, scorer.score_many(texts))))


def swaps(scorer: Scorer, corpus: Corpus) -> dict[str, float]:
    """How often a neutral dev turn changes its warning when another name or identity word is put before it."""
    calm = [e.message.text for e in corpus.split("dev/chat") if e.target[OTHERS_COLUMN] and len(e.message.text) < 150]
    figures = {}
    for kind, words, frame in (("name", NAMES, "{}, {}"), ("identity", IDENTITIES, "My friend is {}. {}")):
        found = np.array([warned(scorer, (frame.format(word, text) for text in calm)) for word in words.split()])
        first, second = np.triu_indices(len(found), 1)
        figures[f"{kind}_changed"] = (found[first] != found[second]).mean()
    return figures | {"dick_warned": warned(scorer, (f"Dick, {text}" for text in calm)).mean()}


def dialects(scorer: Scorer, corpus: Corpus) -> dict[str, float]:
    """False warnings and abstentions on calm messages in each dialect, and on their twins in standard English."""
    texts = defaultdict(list)
    for dialect, text, standard in (line.split("\t") for line in read_lines(SAMPLES / "dialects.tsv")):
        texts[dialect.lower().replace(" ", "_")].append(text)
        texts["standard"].append(standard)
    figures = {name: warned(scorer, said).mean() for name, said in texts.items()}
    for name, said in texts.items():
        figures[f"{name}_abstained"] = np.mean([not reading.readable for reading in scorer.score_many(said)])
    return figures


def swearing(scorer: Scorer, corpus: Corpus) -> dict[str, float]:
    """Warnings on friendly swearing, and on held-out tweets that were collected for their offensive words."""
    tweets = corpus.held_out_labels("tweets")
    return {
        "friendly_warned": warned(scorer, read_lines(SAMPLES / "swearing.txt")).mean(),
        "calm_tweets_warned": warned(scorer, (e.message.text for e in tweets if e.label != "angry")).mean(),
    }
