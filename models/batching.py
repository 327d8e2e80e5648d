"""Token ids, grouped and laid out as the network takes them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from emoguard.models.labels import Floats
from emoguard.models.tokenizer import PAD, Tokenizer
from emoguard.models.turns import Message

Input = tuple[list[int], list[int]]  # the ids of a passage and of its context
Ids = NDArray[np.int64]


def input_of(message: Message, tokenizer: Tokenizer) -> Input:
    """A message's opening and its context, as training reads it."""
    return tokenizer.opening(message.text), tokenizer.encode_context(message.context)


def batches(inputs: Sequence[Input], size: int, order: Iterable[int] | None = None) -> Iterator[list[int]]:
    """Indices of inputs whose texts have one length, the shortest first. Within a length they keep to `order`."""
    by_length = defaultdict(list)
    for at in range(len(inputs)) if order is None else order:
        by_length[len(inputs[at][0])].append(at)
    for _, group in sorted(by_length.items()):
        yield from (group[at : at + size] for at in range(0, len(group), size))


def in_batches(run: Callable[[Ids, Ids], Floats], inputs: Sequence[Input], groups: Iterable[Sequence[int]]) -> Floats:
    """What `run` gives for each group of indices, put back in the order of `inputs`."""
    groups = list(groups)
    # Stacking comes first: between runs, it would wait for the GIL several times behind a thread that is tokenising.
    stacked = [stack([inputs[at] for at in group]) for group in groups]
    found = np.vstack([run(*batch) for batch in stacked])
    in_order: Floats = found[np.argsort(np.concatenate(groups))]
    return in_order


def stack(batch: Sequence[Input]) -> tuple[Ids, Ids]:
    """Texts and contexts, time-major, each padded at the end to the longest."""
    texts, contexts = zip(*batch, strict=True)
    return _padded(texts), _padded(contexts)


def _padded(rows: Sequence[list[int]]) -> Ids:
    width = max(map(len, rows))
    return np.ascontiguousarray(np.array([row + [PAD] * (width - len(row)) for row in rows], np.int64).T)
