"""Trains the network that ships."""

import random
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

BATCH_ROWS = 192
MATRIX_RATE, RATE, TOKEN_RATE = 3e-3, 2e-3, 1e-3
WEIGHT_DECAY = 0.03
DROPOUT = 0.25
RATED_WEIGHT = 2.0  # of the outputs in the style of GoEmotions
STATE_WEIGHT = 6.0  # of matching the hidden states, beside the answers

Step = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]  # rows of the lessons, texts, contexts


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


def train_student(student: Student, lessons: Lessons, tokenizer: Tokenizer, epochs: int, checkpoint: Path) -> None:
    device = best_device()
    student.to(device)
    targets, states = torch.from_numpy(lessons.targets).to(device), torch.from_numpy(lessons.states).to(device)

    def loss_of(step: Step) -> Tensor:
        rows, text, context = (torch.from_numpy(array).to(device, torch.long) for array in step)
        with mixed_precision(device):
            logits, guess = student(text, context)
        state = states[rows]
        mismatch = ((guess - state.nan_to_num()) * ~state.isnan()).square().mean(1)
        return torch.sum(label_loss(logits, targets[rows], RATED_WEIGHT) + STATE_WEIGHT * mismatch) / BATCH_ROWS

    fit(student, _optimisers(student), _steps(lessons, tokenizer, epochs), loss_of, checkpoint)
    student.cpu()


def _optimisers(student: Student) -> list[torch.optim.Optimizer]:
    """Muon for the layers' matrices, where it gains about two points over AdamW, and AdamW for the rest."""
    by_token = [student.corrections, student.sentiment]
    shared = [p for p in student.parameters() if p.requires_grad and all(p is not table for table in by_token)]
    matrices = [p for p in shared if p.ndim == 2 and min(p.shape) >= 16]
    rest = [p for p in shared if all(p is not matrix for matrix in matrices)]
    groups = [{"params": rest, "lr": RATE}, {"params": by_token, "lr": TOKEN_RATE}]
    return [
        torch.optim.Muon(matrices, MATRIX_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True),
    ]


def _steps(lessons: Lessons, tokenizer: Tokenizer, epochs: int) -> list[Step]:
    augment, shuffler, steps = Augmenter(lessons, seed=0), random.Random(0), []
    encode_context = lru_cache(maxsize=None)(tokenizer.encode_context)
    encode = lru_cache(maxsize=2 * len(lessons.messages))(tokenizer.opening)
    for _ in trange(epochs, desc="augment", unit="epoch"):
        rows = [at for at, times in enumerate(lessons.repeats) for _ in range(int(times + shuffler.random()))]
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
