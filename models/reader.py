"""Messages in, probabilities out: the language check, passages and the runtime, put together."""

from collections.abc import Sequence

import numpy as np

from emoguard.models.batching import Input
from emoguard.models.folder import ModelFolder
from emoguard.models.labels import ANGRY_COLUMN, HEATED_COLUMN, LABEL_COLUMNS, OTHERS_COLUMN, Floats
from emoguard.models.language import EnglishCheck
from emoguard.models.normaliser import own_words, plain
from emoguard.models.runtime import Runtime
from emoguard.models.tokenizer import START
from emoguard.models.turns import Message

# Every passage is another chance of a false alarm, so the odds of an emotion are divided by
# (passages / USUAL_PASSAGES) ** LENGTH_DISCOUNT.
USUAL_PASSAGES, LENGTH_DISCOUNT = 6, 0.75
CLASS_DISCOUNT, CLASS_LENGTH_DISCOUNT = 0.6, 0.4  # the same for mean odds, whose sentences are read out of their place
ANGRY_FOR_EACH_HEATED = 3  # in odds: a heated message is angry, whatever else it holds


class Reader:
    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        self.device, self.thresholds, self.info = runtime.device, model.thresholds, model.manifest
        self._runtime = runtime
        self._tokenizer = model.tokenizer
        self._is_english = EnglishCheck(model.tokenizer.english)

    def read(self, messages: Sequence[Message]) -> list[list[float] | None]:
        """A row of probabilities for each message, or None where it is empty or not English."""
        inputs: list[Input] = []
        spans = []
        for message in messages:
            text, start = plain(own_words(message.text)), len(inputs)
            if self._is_english(text):
                context = self._tokenizer.encode_context(message.context)
                for passage in self._tokenizer.passages(text):
                    inputs.append((passage, context))
                    context = [START]  # only the opening answers the earlier turns
            spans.append((start, len(inputs)))
        if not inputs:
            return [None] * len(messages)
        found = self._runtime.run(inputs)
        return [combined(found[start:end]).tolist() if end > start else None for start, end in spans]


def combined(passages: Floats) -> Floats:
    """One row for a whole message.

    A class gets its odds in the opening or, if higher, its mean odds: one sure sentence carries a long message, and
    one doubtful sentence does not. `heated` and each emotion get their highest, discounted.
    """
    row: Floats = passages[0]
    if len(passages) > 1:
        row, length = passages.max(axis=0), max(len(passages) / USUAL_PASSAGES, 1)
        row /= row + (1 - row) * length**LENGTH_DISCOUNT
        each = passages[:, LABEL_COLUMNS] / passages[:, OTHERS_COLUMN, None].clip(1e-6)
        odds = np.maximum(each[0], CLASS_DISCOUNT / length**CLASS_LENGTH_DISCOUNT * each.mean(axis=0))
        odds[OTHERS_COLUMN] = 1
        heated = row[HEATED_COLUMN] / max(1 - row[HEATED_COLUMN], 1e-6)
        odds[ANGRY_COLUMN] = max(
            odds[ANGRY_COLUMN], ANGRY_FOR_EACH_HEATED * heated * np.delete(odds, ANGRY_COLUMN).max()
        )
        row[LABEL_COLUMNS] = odds / odds.sum()
    return row
