"""Chooses the text that the teacher labels, and turns its answers into the student's lessons."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from tqdm import tqdm

from emoguard.models.labels import COLUMNS, EMOTIONS, HEATED_COLUMN, OTHERS_COLUMN, RATED_COLUMNS, Floats
from emoguard.models.network import probabilities
from emoguard.models.normaliser import plain, spell_out
from emoguard.models.training.data import PERSONAL_SOURCES, Corpus, Example, sentences_of
from emoguard.models.training.loop import replacing
from emoguard.models.training.teacher import Teacher
from emoguard.models.training.vocabulary import reduced
from emoguard.models.turns import Message

SHARD_ROWS = 8192
STATE_SIZE = 128
LABEL_SHARE = 0.5  # of a target, where there is a label; the rest is the teacher's answer
RATED_SHARE = 0.4  # the same for GoEmotions' labels, on which its raters often differ
LONGEST_CHARACTERS = 320

_ROOMS = ("irc_ubuntu", "gitter_fcc")  # where the turns before one are mostly strangers' talk
_SOURCE_WEIGHTS = {**dict.fromkeys(PERSONAL_SOURCES, 5.0), "crowdflower": 2.0}


@dataclass(frozen=True)
class Lessons:
    messages: list[Message]
    targets: Floats
    states: Floats  # the teacher's hidden state and the rater's, reduced; NaN where one has not read the row
    repeats: list[float]  # how often an epoch has each row


class Group(NamedTuple):
    examples: Sequence[Example]
    repeats: float
    taught: bool = True  # whether the teacher reads it; if not, its labels stand alone


def choose_labelled(corpus: Corpus, count: int) -> list[Example]:
    """Of this package's rows and labels, those that the teacher has time for: personal and emotional ones first."""
    pool = corpus.written + corpus.relabelled
    weights = [
        (5 if e.source in PERSONAL_SOURCES else 2 if e.source.startswith("written") else 1)
        * (1 if e.target[OTHERS_COLUMN] == 1 else 2)
        for e in pool
    ]
    return _drawn(pool, np.array(weights, np.float32), count)


def choose_unlabelled(corpus: Corpus, count: int) -> list[Example]:
    """Most chat is neutral and teaches little, so draw by how emotional a quick n-gram model finds each turn."""
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=r"<\w+>|[\w']+|[!?]")
    known = vectoriser.fit_transform(spell_out(plain(example.message.text)) for example in corpus.chat)
    emotional = [example.target[OTHERS_COLUMN] == 0 for example in corpus.chat]
    model = SGDClassifier("log_loss", alpha=2e-5, random_state=0).fit(known, emotional)
    labelled = {e.message.text for e in (*corpus.chat, *corpus.relabelled)}
    sentences = corpus.unreserved(sentences_of(e for e in corpus.unlabelled if e.source in PERSONAL_SOURCES))
    by_text = {e.message.text: e for e in sentences + corpus.unlabelled if len(e.message.text) <= LONGEST_CHARACTERS}
    pool = [example for text, example in by_text.items() if text not in labelled]
    chance = model.predict_proba(vectoriser.transform(spell_out(plain(e.message.text)) for e in pool))[:, 1]
    weights = chance**2 * [_SOURCE_WEIGHTS.get(example.source, 1.0) for example in pool]
    chosen = _drawn(pool, weights + 1e-6, count)
    return [replace(e, message=Message(e.message.text)) if e.source in _ROOMS else e for e in chosen]


def _drawn(pool: Sequence[Example], weights: Floats, count: int) -> list[Example]:
    """Sorting by these keys draws without replacement, and a larger count extends a smaller one."""
    return [pool[at] for at in np.argsort(np.random.default_rng(0).exponential(size=len(pool)) / weights)[:count]]


def rate(groups: Sequence[Sequence[Example]], rater: Teacher, cache: Path) -> dict[str, Floats]:
    """By text: the answers in the style of GoEmotions, followed by the reduced hidden state."""
    examples, found, states = read_groups(groups, rater, cache)
    rows = np.hstack([found[:, RATED_COLUMNS], reduced(states.astype(np.float32), STATE_SIZE)])
    return {example.message.text: row for example, row in zip(examples, rows, strict=True)}


def make_lessons(groups: Sequence[Group], teacher: Teacher, cache: Path, ratings: Mapping[str, Floats]) -> Lessons:
    """`ratings`, from `rate`, take the place of the teacher's own answers in that style."""
    groups = sorted(groups, key=lambda group: not group.taught)
    examples = [example for group in groups for example in group.examples]
    _, guesses, states = read_groups([group.examples for group in groups if group.taught], teacher, cache)
    guesses, states = (
        np.pad(found, [(0, len(examples) - len(found)), (0, 0)], constant_values=np.nan)
        for found in (guesses, reduced(states.astype(np.float32), STATE_SIZE))
    )
    unknown = np.full_like(next(iter(ratings.values())), np.nan)
    rated = np.stack([ratings.get(example.message.text, unknown) for example in examples])
    guesses[:, RATED_COLUMNS] = rated[:, : len(EMOTIONS)]
    labels = np.stack([example.target for example in examples])
    share = np.where(np.arange(labels.shape[1]) < COLUMNS, LABEL_SHARE, RATED_SHARE).astype(np.float32)
    share[HEATED_COLUMN] = 1  # the teacher, which meets few heated rows in its one pass, is no better at them
    blend = share * labels + (1 - share) * np.where(np.isnan(guesses), labels, guesses)
    return Lessons(
        [example.message for example in examples],
        np.where(np.isnan(labels), guesses, blend),
        np.hstack([states, rated[:, len(EMOTIONS) :]]),
        [group.repeats for group in groups for _ in group.examples],
    )


def read_groups(
    groups: Sequence[Sequence[Example]], teacher: Teacher, cache: Path
) -> tuple[list[Example], Floats, Floats]:
    """The examples in one list, with the teacher's probabilities and hidden states."""
    shards = [group[at : at + SHARD_ROWS] for group in groups for at in range(0, len(group), SHARD_ROWS)]
    answers = [read_shard(shard, teacher, cache) for shard in tqdm(shards, cache.name, unit="shard")]
    logits, states = (np.vstack(part) for part in zip(*answers, strict=True))
    return [example for shard in shards for example in shard], probabilities(torch.from_numpy(logits)).numpy(), states


def read_shard(shard: Sequence[Example], teacher: Teacher, cache: Path) -> tuple[Floats, Floats]:
    path = cache / f"{hashlib.blake2b(''.join(e.key for e in shard).encode(), digest_size=8).hexdigest()}.npz"
    if not path.exists():
        logits, states = teacher.read([example.message for example in shard])
        with replacing(path) as partial:
            np.savez(partial, logits=logits, states=states.astype(np.float16))
    with np.load(path) as stored:
        return stored["logits"], stored["states"]
