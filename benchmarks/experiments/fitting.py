"""Trains a small network on frozen vectors, and keeps the epoch that does best on validation rows."""

import copy
import random
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from emoguard.models.batching import Ids, Input, in_batches, stack
from emoguard.models.training.loop import fit

Batcher = Callable[[Sequence[Input]], Iterable[list[int]]]


class Rows(NamedTuple):
    inputs: Sequence[Input]
    targets: np.ndarray

    def part(self, indices: Iterable[int]) -> "Rows":
        indices = list(indices)
        return Rows([self.inputs[at] for at in indices], self.targets[indices])

    def split(self, *cuts: float) -> list["Rows"]:
        order = np.random.default_rng(0).permutation(len(self.inputs))
        return [self.part(part) for part in np.split(order, [round(cut * len(order)) for cut in cuts])]


def logits_of(network: nn.Module, text: Ids, context: Ids) -> Tensor:
    return network(torch.from_numpy(text), torch.from_numpy(context))


@torch.no_grad()
def predict(network: nn.Module, inputs: Sequence[Input], batcher: Batcher) -> Tensor:
    network.eval()
    return torch.from_numpy(in_batches(lambda *ids: logits_of(network, *ids).numpy(), inputs, batcher(inputs)))


def train(
    network: nn.Module,
    rows: Rows,
    validation: Rows,
    loss: Callable[[Tensor, Tensor], Tensor],
    batcher: Batcher,
    epochs: int,
) -> nn.Module:
    """`loss` is a sum over rows."""
    shuffler, steps, best = random.Random(0), [], (float("inf"), network)
    for _ in range(epochs):
        shuffled = rows.part(shuffler.sample(range(len(rows.inputs)), len(rows.inputs)))
        epoch = [shuffled.part(batch) for batch in batcher(shuffled.inputs)]
        steps += shuffler.sample(epoch, len(epoch))
    largest = max(len(step.inputs) for step in steps)

    def loss_of(step: Rows) -> Tensor:
        return loss(logits_of(network, *stack(step.inputs)), torch.from_numpy(step.targets)) / largest

    def validate(done: int) -> None:
        nonlocal best
        if done % (len(steps) // epochs) == 0:
            found = loss(predict(network, validation.inputs, batcher), torch.from_numpy(validation.targets)).item()
            best = (found, copy.deepcopy(network)) if found < best[0] else best
            network.train()

    fit(network, [torch.optim.Adam(network.parameters(), 3e-3, fused=True)], steps, loss_of, after_step=validate)
    return best[1]
