"""Finds the turns of a log that are worth labelling, in the ways of the SS-LSTM paper."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from emoguard.analysis.progress import chunks
from emoguard.files.columns import Row
from emoguard.files.threads import author_of, conversations
from emoguard.models.embedding import Embedder
from emoguard.models.folder import ModelFolder
from emoguard.models.labels import LABELS, OTHERS_COLUMN, Floats, Label
from emoguard.models.language import EnglishCheck
from emoguard.models.normaliser import plain, words

EMOTIONAL = LABELS[:OTHERS_COLUMN]
CLOSE = 0.7  # the cosine from which a turn is like a class's seeds
MARGIN = 0.15  # a negative is this much further away
SEEDS_FOR_EACH_NEIGHBOUR = 50  # of many seeds, the nearest few count, as a lone one may be odd
LONGEST_WORDS = 40
COMMON_REPLIES = 20  # for each class
TELLING = 0.4  # a reply counts if this share of the different turns that drew it are of the class

_GLAD = {"<smile>", "<joy>", "<laugh>", "<love>", "<party>"}
_UNHAPPY = {"<sad>", "<cry>", "<heartbreak>", "<angry>", "<annoyed>", "<curse>"}
_OPPOSITES = {"happy": _UNHAPPY, "sad": _GLAD, "angry": _GLAD}


class Candidate(NamedTuple):
    row: Row
    label: Label  # a suggestion
    score: float  # higher is likelier, within one method


def gist(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return " ".join(word for word in words(plain(text)) if word[0].isalnum() or (word[0] == "<" and len(word) > 1))


class Miner:
    def __init__(self, model: ModelFolder, seeds: Mapping[Label, Sequence[str]], pool: Sequence[Row]) -> None:
        """`pool` holds the turns that may be chosen. `seeds` are examples of some or all of the emotional classes."""
        is_english, embed = EnglishCheck(model.tokenizer.english), Embedder(model)
        self._gists = {row.line: gist(row.message.text) for row in pool}
        known = {"", *(gist(text) for texts in seeds.values() for text in texts)}
        distinct = {self._gists[row.line]: row for row in reversed(pool)}
        self._rows = [
            row for key, row in reversed(distinct.items()) if key not in known and is_english(plain(row.message.text))
        ]
        self._seeds = {label: seeds[label] for label in EMOTIONAL if seeds.get(label)}

        vectors = [embed(texts) for texts in self._seeds.values()]
        centre = embed([row.message.text for row in self._rows[:: len(self._rows) // 2000 + 1]] or [""]).mean(0)
        targets = [_unit(part - centre).T for part in vectors]
        parts = [np.empty((0, len(targets)), np.float32)]
        for chunk in chunks(self._rows, "comparing"):
            found = _unit(embed([row.message.text for row in chunk]) - centre)
            parts.append(np.stack([_nearest(found @ target) for target in targets], 1))
        self._closeness = np.vstack(parts)  # of each row to its nearest seeds in each class

    def similar(self, close: float = CLOSE) -> list[Candidate]:
        """Turns close to a seed, less the long ones and those with an emoticon of the opposite feeling."""
        labels = list(self._seeds)
        found = (
            Candidate(row, labels[nearest.argmax()], float(nearest.max()))
            for row, nearest in zip(self._rows, self._closeness, strict=True)
        )
        return sorted((c for c in found if c.score >= close and self._plausible(c)), key=lambda c: -c.score)

    def drawing_replies(self, log: Sequence[Row], close: float = CLOSE) -> list[Candidate]:
        """Other turns that drew one of the commonest replies to a class's turns: its seeds, and those close to them."""
        classes = {self._gists[c.row.line]: c.label for c in self.similar(close)}
        classes |= {gist(text): label for label, texts in self._seeds.items() for text in texts}
        drew = sorted({(self._gists[row.line], reply) for row, reply in _replies(log) if row.line in self._gists})
        overall = Counter(reply for _, reply in drew)
        telling: dict[str, tuple[float, Label]] = {}
        for label in self._seeds:
            counts = Counter(reply for turn, reply in drew if classes.get(turn) == label)
            common = [reply for reply, n in counts.most_common() if 2 <= n < overall[reply] <= n / TELLING]
            for reply in common[:COMMON_REPLIES]:
                claim = counts[reply] / overall[reply], label
                telling[reply] = max(telling.get(reply, claim), claim)
        chosen = {turn: telling[reply] for turn, reply in drew if reply in telling and turn not in classes}
        found = (Candidate(row, *chosen[key][::-1]) for row in self._rows if (key := self._gists[row.line]) in chosen)
        return sorted(filter(self._plausible, found), key=lambda c: -c.score)

    def negatives(self, close: float = CLOSE) -> list[Candidate]:
        """Turns in a random order, less those close to any emotional seed."""
        nearest = self._closeness.max(1).tolist()
        found = [
            Candidate(row, "others", 1 - c) for row, c in zip(self._rows, nearest, strict=True) if c < close - MARGIN
        ]
        return random.Random(0).sample(found, len(found))

    def _plausible(self, candidate: Candidate) -> bool:
        said = self._gists[candidate.row.line].split()
        return len(said) <= LONGEST_WORDS and _OPPOSITES[candidate.label].isdisjoint(said)


def _nearest(cosines: Floats) -> Floats:
    means: Floats = np.sort(cosines)[:, -max(cosines.shape[1] // SEEDS_FOR_EACH_NEIGHBOUR, 1) :].mean(1)
    return means


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return scaled


def _replies(log: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Each turn that someone else answered, with the gist of the answer."""
    for rows in conversations(log):
        for row, reply in pairwise(rows):
            if (author_of(row) != author_of(reply) or not author_of(row)) and (said := gist(reply.message.text)):
                yield row, said
