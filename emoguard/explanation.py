"""Finds the words that drove a warning, by reading the draft again without them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

from emoguard.models.normaliser import own_words
from emoguard.models.turns import Message
from emoguard.scorer import Reading, Scorer

# Each word of a stretch costs a reading of that stretch, so these bound the work.
STRETCH_WORDS, STRETCH_CHARACTERS, MOST_STRETCHES = 40, 300, 3
MOST_WORDS = 6  # of each stretch
ALONE_WEIGHT = 0.5
STRONG_SHARE = 0.6  # a word with this much of the strongest's effect is named even if the warning ends without it

_CHUNK = re.compile(r"\S{1,60}")
_MARKS = "\"'“”‘’()[]{}<>.,;:!?…"


class Word(NamedTuple):
    """A word of a draft, and where it stands: `draft[start:end]`."""

    text: str
    start: int
    end: int


def driving_words(message: Message, scorer: Scorer, warns: Callable[[Reading], bool]) -> tuple[Word, ...]:
    """The words of a message that warns, in their order there."""
    message = message._replace(text=own_words(message.text))
    stretches = [_Stretch(message, words, at == 0) for at, words in enumerate(_stretches(message.text)) if words]
    readings = scorer.read_many(stretch.without(()) for stretch in stretches)
    hottest = sorted(zip(stretches, readings, strict=True), key=lambda pair: (not warns(pair[1]), -_heat(pair[1])))
    chosen = [pair for pair in hottest[:MOST_STRETCHES] if warns(pair[1])] or hottest[:1]
    found = [word for stretch, reading in chosen for word in _strongest(stretch, reading, scorer, warns)]
    return tuple(sorted(map(_trimmed, found), key=lambda word: word.start))


class _Stretch(NamedTuple):
    message: Message
    words: list[Word]
    opening: bool  # only the opening answers the earlier turns

    def without(self, omitted: Sequence[Word]) -> Message:
        draft, pieces, at = self.message.text, [], self.words[0].start
        for word in sorted(omitted, key=lambda word: word.start):
            pieces.append(draft[at : word.start])
            at = word.end
        return Message("".join(pieces) + draft[at : self.words[-1].end], self.message.context if self.opening else ())


def _strongest(stretch: _Stretch, whole: Reading, scorer: Scorer, warns: Callable[[Reading], bool]) -> list[Word]:
    """Take words, the one with most effect first, until the warning ends.

    The effect is how far the heat falls without the word, plus its heat alone: of two insults, neither is missed.
    """
    words = stretch.words
    rests = scorer.read_many(stretch.without([word]) for word in words)
    # Where the rest no longer passes for English, the fall says nothing about the word.
    falls = [_heat(whole) - _heat(rest) if rest.readable else 0.0 for rest in rests]
    alone = [_heat(reading) for reading in scorer.read_many(Message(word.text) for word in words)]
    effects = [fall + ALONE_WEIGHT * max(heat - median_low(alone), 0) for fall, heat in zip(falls, alone, strict=True)]
    order = sorted(range(len(words)), key=lambda at: -effects[at])[:MOST_WORDS]
    ranked = [words[at] for at in order if effects[at] > 0 or at == order[0]]
    rests = scorer.read_many(stretch.without(ranked[:count]) for count in range(1, len(ranked)))
    needed = next((count for count, rest in enumerate(rests, 1) if not warns(rest)), len(ranked))
    return ranked[: max(needed, sum(effect >= STRONG_SHARE * effects[order[0]] for effect in effects))]


def _heat(reading: Reading) -> float:
    """In log odds, where a word's effect shows even if the model is sure without it."""
    return sum(math.log((chance + 1e-7) / (1 - chance + 1e-7)) for chance in (reading.heated, reading.scores["angry"]))


def _stretches(text: str) -> Iterator[list[Word]]:
    """A short message whole, and a long one sentence by sentence."""
    words = [Word(match[0], *match.span()) for match in _CHUNK.finditer(text)]
    long, stretch = len(words) > STRETCH_WORDS or len(text) > STRETCH_CHARACTERS, list[Word]()
    for word in words:
        if long and stretch:
            ended = stretch[-1].text[-1] in ".!?" or "\n" in text[stretch[-1].end : word.start]
            if ended or len(stretch) == STRETCH_WORDS or word.end - stretch[0].start > STRETCH_CHARACTERS:
                yield stretch
                stretch = []
        stretch.append(word)
    yield stretch


def _trimmed(word: Word) -> Word:
    """Less the punctuation around it, unless that is what it is made of, as an emoticon is."""
    text = word.text.strip(_MARKS)
    if len(text) < 2:
        return word
    start = word.start + word.text.index(text)
    return Word(text, start, start + len(text))
