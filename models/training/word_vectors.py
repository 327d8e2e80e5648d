"""Reads word vectors from the text files of GloVe, Word2Vec, fastText and ConceptNet Numberbatch."""

import gzip
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from emoguard.models.errors import InputError
from emoguard.models.labels import Floats


def read_vectors(path: Path, words: Sequence[str]) -> Floats:
    """A row for each of `words`, which are lower case: zeros where the file has none. The file may be gzipped."""
    rows: dict[str, list[int]] = {}
    for at, word in enumerate(words):
        rows.setdefault(word, []).append(at)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
        lines = ((number, line.rstrip()) for number, line in enumerate(stream, 1) if line.strip())
        first = next(lines, (1, ""))
        head = first[1].split(" ")
        counted = len(head) == 2 and all(map(str.isdecimal, head))  # all but GloVe start with a count and a size
        size = int(head[1]) if counted else len(head) - 1
        vectors, exact = np.zeros((len(words), size), np.float32), set()
        for number, line in chain([] if counted else [first], lines):
            written = line.partition(" ")[0].removeprefix("/c/en/")  # Numberbatch's multilingual form
            word = written.lower()
            if word not in rows or word in exact or (word != written and vectors[rows[word][0]].any()):
                continue
            values = line.split(" ")[1:]
            if len(values) > size:  # a few of GloVe's entries are several words
                continue
            try:
                vectors[rows[word]] = np.array(values, np.float32).reshape(size)
            except ValueError:
                raise InputError(f"{path}, line {number}: expected a word and {size} numbers, in a text file") from None
            if word == written:
                exact.add(word)
    if not vectors.any():
        raise InputError(f"{path} has no vector for any English word: it must be a text file, with a word on each line")
    return vectors
