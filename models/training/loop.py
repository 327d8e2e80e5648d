"""The resumable training loop, and the loss that teacher and student share."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from emoguard.models.errors import InputError
from emoguard.models.labels import EMOTION_COLUMNS, HEATED_COLUMN, LABEL_COLUMNS, RATED_COLUMNS

Step = TypeVar("Step")

CHECKPOINT_SECONDS = 180
WARM_UP = 0.05


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write to the path that this yields; it takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"partial-{path.name}")
    yield partial
    partial.replace(path)


def label_loss(logits: Tensor, target: Tensor, rated_weight: float = 0.5) -> Tensor:
    """Each row's cross-entropy over the answers that are known. Unknown ones are NaN in `target`."""
    known, target, logits = ~target.isnan(), target.nan_to_num(), logits.float()
    classes = functional.cross_entropy(logits[:, LABEL_COLUMNS], target[:, LABEL_COLUMNS], reduction="none")
    flags = functional.binary_cross_entropy_with_logits(logits, target, reduction="none") * known
    emotions = 0.5 * flags[:, EMOTION_COLUMNS].sum(1) + rated_weight * flags[:, RATED_COLUMNS].sum(1)
    return classes + flags[:, HEATED_COLUMN] + emotions


def fit(
    model: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    steps: Sequence[Step],
    loss_of: Callable[[Step], Tensor],
    checkpoint: Path | None = None,
    after_step: Callable[[int], object] = lambda done: None,
) -> None:
    """Take `steps` in order, with a warm-up and a linear decay, going on from `checkpoint` if it exists."""
    peaks = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    done = 0
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        if state["total"] != len(steps):
            raise InputError(f"{checkpoint} was made with other data or settings; delete it to start that stage again")
        model.load_state_dict(state["model"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        done = state["done"]

    model.train()
    saved_at, mean_loss = time.monotonic(), 0.0
    with tqdm(
        desc=checkpoint.stem if checkpoint else "training",
        total=len(steps),
        initial=done,
        mininterval=2,
        smoothing=0.02,
    ) as progress:
        for at in range(done, len(steps)):
            through = (at + 0.5) / len(steps)
            loss = loss_of(steps[at])
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            for optimiser, rates in zip(optimisers, peaks, strict=True):
                for group, peak in zip(optimiser.param_groups, rates, strict=True):
                    group["lr"] = peak * min(through / WARM_UP, (1 - through) / (1 - WARM_UP))
                optimiser.step()
                optimiser.zero_grad()
            mean_loss += (loss.item() - mean_loss) / min(at - done + 1, 100)
            progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
            progress.update()
            after_step(at + 1)
            if checkpoint and (at + 1 == len(steps) or time.monotonic() - saved_at > CHECKPOINT_SECONDS):
                state = {"model": model.state_dict(), "optimisers": [each.state_dict() for each in optimisers]}
                with replacing(checkpoint) as partial:
                    torch.save({**state, "done": at + 1, "total": len(steps)}, partial)
                saved_at = time.monotonic()
    model.eval()
