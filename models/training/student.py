"""Trains the network that ships."""

import random
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from emoguard.models.batching import batches, stack
from emoguard.models.labels import Floats
from emoguard.models.network import Network, Sizes
from emoguard.models.tokenizer import Tokenizer
from emoguard.models.training.augment import Augmenter
from emoguard.models.training.distil import Lessons
from emoguard.models.training.loop import best_device, fit, label_loss, mixed_precision

BATCH_ROWS = 128
STATE_WEIGHT = 0.5  # of matching the teacher's hidden state, beside its answers
DROPOUT = 0.15

Step = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]  # rows of the lessons, texts, contexts


@dataclass(frozen=True)
class Stage:
    """How hard a stage learns, and how often in an epoch it sees each kind of row."""

    rate: float  # token vectors learn at half of it
    rated_weight: float  # of the outputs in the style of GoEmotions
    labelled: float
    rated: float
    unlabelled: float


BROAD = Stage(rate=3e-3, rated_weight=1.0, labelled=2, rated=1, unlabelled=1)
FOCUSED = Stage(rate=1.5e-3, rated_weight=2.0, labelled=1.4, rated=2, unlabelled=0.5)


class Student(nn.Module):
    """The network, with the parts that only training needs.

    A semantic vector is a learned map of the token's pretrained description, which carries over to words that
    training never shows, plus a correction of the token's own. The two are added up into one table for shipping.
    """

    descriptions: Tensor

    def __init__(self, sizes: Sizes, descriptions: Floats, sswe: Floats, state_size: int) -> None:
        super().__init__()
        self.network = Network(sizes)
        self.register_buffer("descriptions", torch.from_numpy(descriptions), persistent=False)
        self.projection = nn.Linear(descriptions.shape[1], sizes.semantic, bias=False)
        self.corrections = nn.Parameter(torch.zeros(len(descriptions), sizes.semantic))
        self.sentiment = nn.Parameter(torch.from_numpy(0.3 * sswe / sswe.std()))
        self.dropout = nn.Dropout(DROPOUT)
        self.state_guess = nn.Linear(self.network.feature_count, state_size)

    def vectors(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        semantic = self.projection(self.descriptions[ids]) + functional.embedding(ids, self.corrections)
        sentiment = functional.embedding(ids, self.sentiment)
        return self.dropout(semantic), self.dropout(sentiment)

    def forward(self, text: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        features = self.network.features_from(self.vectors, text, context)
        return self.network.logits(self.dropout(features)), self.state_guess(features)


def train_student(
    student: Student, lessons: Lessons, tokenizer: Tokenizer, stage: Stage, epochs: int, checkpoint: Path
) -> None:
    device = best_device()
    student.to(device)
    targets, states = torch.from_numpy(lessons.targets).to(device), torch.from_numpy(lessons.states).to(device)

    def loss_of(step: Step) -> Tensor:
        rows, text, context = (torch.from_numpy(array).to(device, torch.long) for array in step)
        with mixed_precision(device):
            logits, guess = student(text, context)
        state = states[rows]
        mismatch = ((guess - state.nan_to_num()) * ~state.isnan()).square().mean(1)
        return torch.sum(label_loss(logits, targets[rows], stage.rated_weight) + STATE_WEIGHT * mismatch) / BATCH_ROWS

    by_token = [student.corrections, student.sentiment]
    shared = [p for p in student.parameters() if p.requires_grad and all(p is not table for table in by_token)]
    groups = [{"params": shared, "lr": stage.rate}, {"params": by_token, "lr": stage.rate / 2}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    fit(student, optimiser, _steps(lessons, tokenizer, stage, epochs), loss_of, checkpoint)
    student.cpu()


def _steps(lessons: Lessons, tokenizer: Tokenizer, stage: Stage, epochs: int) -> list[Step]:
    augment, shuffler, steps = Augmenter(lessons, seed=0), random.Random(0), []
    encode_context = lru_cache(maxsize=None)(tokenizer.encode_context)
    encode = lru_cache(maxsize=2 * len(lessons.messages))(tokenizer.opening)
    repeats = np.select([lessons.labelled, lessons.rated], [stage.labelled, stage.rated], stage.unlabelled).tolist()
    for _ in trange(epochs, desc="augment", unit="epoch"):
        rows = [at for at, times in enumerate(repeats) for _ in range(int(times + shuffler.random()))]
        shuffler.shuffle(rows)
        messages = (augment(lessons.messages[at]) for at in rows)
        inputs = [(encode(message.text), encode_context(message.context)) for message in messages]
        epoch: list[Step] = []
        for batch in batches(inputs, BATCH_ROWS):
            text, context = stack([inputs[at] for at in batch])
            epoch.append(
                (np.array([rows[at] for at in batch], np.int32), text.astype(np.int32), context.astype(np.int32))
            )
        steps += shuffler.sample(epoch, len(epoch))
    return steps
