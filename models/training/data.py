"""Reads a data folder, and the rows and labels that ship with this package, into examples."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from emoguard.models.errors import InputError
from emoguard.models.labels import (
    EMOTION_COLUMNS,
    EMOTIONS,
    HEATED_COLUMN,
    LABEL_COLUMNS,
    LABELS,
    RATED_COLUMNS,
    TRAINING_COLUMNS,
    Floats,
    Label,
)
from emoguard.models.normaliser import own_words
from emoguard.models.tokenizer import SENTENCE_END
from emoguard.models.turns import CONTEXT_TURNS, Message, make_message, message_from_row

_HERE = Path(__file__).parent
_CLASS_CODES = dict(zip("hsao", LABELS, strict=True))
_EMOTION_CODES = dict(zip("JSALFTU", EMOTIONS, strict=True))
_UNKNOWN = np.full(TRAINING_COLUMNS, np.nan, np.float32)

PERSONAL_SOURCES = ("empathetic_dialogues", "diplomacy", "dbdc3", "convai2017")  # the most like a chat with a bot
HELD_OUT_SOURCES = (*PERSONAL_SOURCES, "davidson")
HELD_OUT_ONE_IN = 12  # of their conversations
SECOND_CHOICE_SHARE = 0.35


@dataclass(frozen=True)
class Example:
    message: Message
    source: str
    target: Floats = field(default_factory=lambda: _UNKNOWN)  # NaN where the answer is unknown
    original: tuple[str, ...] = ()  # the corpus's own label

    @property
    def label(self) -> Label:
        """Of an example that has one."""
        return LABELS[self.target[LABEL_COLUMNS].argmax()]

    @property
    def key(self) -> str:
        """Names the message without revealing it."""
        return hashlib.blake2b(json.dumps(self.message).encode(), digest_size=8).hexdigest()


class Corpus:
    """A data folder: `train/`, `unlabelled/`, `dev/` and `vader_lexicon.txt`."""

    def __init__(self, folder: Path) -> None:
        for name in ("train", "unlabelled", "dev", "vader_lexicon.txt"):
            if not (folder / name).exists():
                raise InputError(f"the data folder has no {name}: {folder}")
        self.folder = folder

    def split(self, name: str) -> list[Example]:
        """The examples of one file, such as `dev/chat`."""
        return [_example(row) for row in self._rows(name)]

    @cached_property
    def chat(self) -> list[Example]:
        """Chat with all three kinds of label, real and model-written."""
        return self.unreserved([*self.split("train/chat"), *self.split("train/written")])

    @cached_property
    def written(self) -> list[Example]:
        """This package's model-written rows."""
        return self.unreserved(written_rows())

    @cached_property
    def relabelled(self) -> list[Example]:
        """Turns of the public corpora for which this package has model-made labels."""
        turns = {example.key: example for example in (*self.rated, *self.unlabelled)}
        names = "emotional", "doubtful", "comments", "corrections", "bulk"
        return [example for name in names for example in _labelled(name, turns)]

    @cached_property
    def parts(self) -> list[Example]:
        """Earlier turns of the labelled chat's rows, and single sentences, where this package has labels for them."""
        dialogues = ({**row, "turns": [*row.get("context", ()), row]} for row in self._rows("train/chat"))
        turns = [example for dialogue in dialogues for example in _turns(dialogue)]
        return _labelled("parts", {example.key: example for example in self.unreserved(turns + sentences_of(turns))})

    def held_out_labels(self, name: str) -> list[Example]:
        """`tuning` has the conversations' turns on which two model-made labels agreed, and `tweets` the tweets."""
        return _labelled(name, {example.key: example for example in self.held_out})

    @cached_property
    def held_out(self) -> list[Example]:
        """Whole conversations that nothing learns from."""
        return [example for dialogue in self._dialogues if _is_held_out(dialogue) for example in _turns(dialogue)]

    @cached_property
    def rated(self) -> list[Example]:
        return self.unreserved(self.split("train/goemotions"))

    @cached_property
    def unlabelled(self) -> list[Example]:
        """Every unlabelled turn, and the corpora whose labels mean something else than ours."""
        examples = [*self.split("train/brighter"), *self.split("train/crowdflower")]
        examples = [replace(example, target=_UNKNOWN) for example in examples]
        examples += [example for each in self._dialogues if not _is_held_out(each) for example in _turns(each)]
        return self.unreserved(examples)

    @cached_property
    def valence(self) -> dict[str, float]:
        """VADER's words and emoticons, from -4 to 4."""
        entries = (line.split("\t") for line in read_lines(self.folder / "vader_lexicon.txt"))
        return {entry[0]: float(entry[1]) for entry in entries}

    def _rows(self, name: str) -> Iterator[dict[str, Any]]:
        paths = sorted(self.folder.glob(f"{name}.jsonl*"))
        if not paths:
            raise InputError(f"the data folder has no {name}.jsonl: {self.folder}")
        return _read(paths[0])

    @cached_property
    def _dialogues(self) -> list[dict[str, Any]]:
        return [dialogue for path in sorted(self.folder.glob("unlabelled/*.jsonl*")) for dialogue in _read(path)]

    @cached_property
    def _reserved_texts(self) -> set[str]:
        texts = [row["text"] for path in self.folder.glob("dev/*.jsonl*") for row in _read(path)]
        texts += [example.message.text for example in self.held_out]
        return {_gist(text) for text in texts if len(text.split()) > 3}  # shorter ones recur in any chat

    def unreserved(self, examples: list[Example]) -> list[Example]:
        """Those that repeat no text of `dev/` or of a held-out conversation."""
        return [example for example in examples if _gist(example.message.text) not in self._reserved_texts]


def _is_held_out(dialogue: dict[str, Any]) -> bool:
    if dialogue["source"] not in HELD_OUT_SOURCES:
        return False
    return zlib.crc32("".join(turn["text"] for turn in dialogue["turns"]).encode()) % HELD_OUT_ONE_IN == 0


def _turns(dialogue: dict[str, Any]) -> Iterator[Example]:
    turns = [{"text": turn} if isinstance(turn, str) else turn for turn in dialogue["turns"]]
    for at, turn in enumerate(turns):
        message = make_message(turn["text"], turns[max(0, at - CONTEXT_TURNS) : at], turn.get("speaker"))
        yield Example(message, dialogue["source"])


def sentences_of(examples: Iterable[Example]) -> list[Example]:
    """Each sentence of three words or more as a message of its own, in the context of the turn that it is part of."""
    return [
        Example(Message(sentence.strip(), example.message.context), example.source)
        for example in examples
        for sentence in SENTENCE_END.split(own_words(example.message.text))
        if 3 <= len(sentence.split()) < len(example.message.text.split())
    ]


def _labelled(name: str, turns: Mapping[str, Example]) -> list[Example]:
    """`labels/NAME.txt` holds a key and a short code on each line, and none of the corpus's text."""
    entries = map(str.split, read_lines(_HERE / "labels" / f"{name}.txt"))
    return [
        replace(turns[key], target=np.fmax(decode(code), turns[key].target)) for key, code in entries if key in turns
    ]


def written_rows() -> list[Example]:
    """The lines of `rows/*.txt`: `CODE | A: earlier | B: earlier | text`, where A is the author."""
    examples = []
    for path in sorted(_HERE.glob("rows/*.txt")):
        for line in read_lines(path):
            code, *earlier, text = line.split(" | ")
            context = [{"speaker": turn[0], "text": turn[3:]} for turn in earlier]
            examples.append(Example(make_message(text, context, "A"), f"written-{path.stem}", decode(code)))
    return examples


def decode(code: str) -> Floats:
    """The target for a short code: the class's letter, `!` if heated, then a capital for each further emotion.

    A close call ends with `~` and the letter of the class that came second.
    """
    code, _, second = code.partition("~")
    further = code.replace("!", "")[1:]
    target = _decoded(code[0], further, heated="!" in code)
    if second:
        target += SECOND_CHOICE_SHARE * (_decoded(second, further, heated=False) - target)
    return target


def _decoded(letter: str, further: str, *, heated: bool) -> Floats:
    present = {_EMOTION_CODES[code] for code in further + {"h": "J", "s": "S", "a": "A", "o": ""}[letter]}
    flags = {emotion: emotion in present for emotion in EMOTIONS}
    return target_of({"label": _CLASS_CODES[letter], "heated": heated, "emotions": flags})


def _example(row: dict[str, Any]) -> Example:
    return Example(message_from_row(row), row["source"], target_of(row), tuple(row.get("original", ())))


def target_of(row: dict[str, Any]) -> Floats:
    target = _UNKNOWN.copy()
    if "label" in row:
        target[LABEL_COLUMNS] = [label == row["label"] for label in LABELS]
    target[HEATED_COLUMN] = row.get("heated", np.nan)
    columns = RATED_COLUMNS if row.get("source") == "goemotions" else EMOTION_COLUMNS
    target[columns] = [row.get("emotions", {}).get(emotion, np.nan) for emotion in EMOTIONS]
    return target


def _gist(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".!?")


def _read(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, read_lines(path))


def read_lines(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as lines:
        yield from filter(None, map(str.strip, lines))
