"""The teacher: a transformer that reads context, learns from the labels, and then labels everything else."""

import copy
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from emoguard.models.labels import TRAINING_COLUMNS, Floats
from emoguard.models.normaliser import plain, spell_out
from emoguard.models.training.data import Example
from emoguard.models.training.loop import best_device, fast_dtype, fit, label_loss
from emoguard.models.turns import Message

TEXT_TOKENS = 72
ROW_TOKENS = 44  # context gets what the text leaves of these: the longer a text, the less its context matters
BATCH_TOKENS = 1024
BATCH_ROWS = 64
FROZEN_SHARE = 4  # the lowest quarter of the layers stays as pretrained


class Teacher:
    def __init__(self, name: str) -> None:
        self.device = best_device()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(
            name,
            num_labels=TRAINING_COLUMNS,
            hidden_dropout_prob=0.0,  # drawing its masks takes a tenth of a step on a CPU, and passes are few
            attention_probs_dropout_prob=0.0,
            classifier_dropout=0.1,
        )
        self.model.to(self.device)
        layers = self.model.base_model.encoder.layer
        self.model.base_model.embeddings.requires_grad_(False)
        layers[: len(layers) // FROZEN_SHARE].requires_grad_(False)

    def learn(self, epochs: Sequence[Sequence[Example]], rate: float, checkpoint: Path) -> None:
        """One pass over each of `epochs`."""
        shuffler, steps = random.Random(0), []
        for examples in epochs:
            examples = shuffler.sample(examples, len(examples))
            rows = self._encode([example.message for example in examples])
            batches = [([rows[i] for i in batch], [examples[i].target for i in batch]) for batch in _batches(rows)]
            steps += shuffler.sample(batches, len(batches))
        dtype = fast_dtype(self.device)

        def loss_of(step: tuple[list[list[int]], list[Floats]]) -> Tensor:
            rows, targets = step
            with torch.autocast(self.device.type, dtype, enabled=dtype != torch.float32):
                logits = self.model(**self._padded(rows)).logits
            return label_loss(logits, torch.from_numpy(np.stack(targets)).to(self.device)).mean()

        trained = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        fit(self.model, torch.optim.AdamW(trained, rate, fused=True), steps, loss_of, checkpoint)

    @torch.inference_mode()
    def read(self, messages: Sequence[Message]) -> tuple[Floats, Floats]:
        """Each message's logits, and the hidden state that they came from."""
        model = copy.deepcopy(self.model).to(fast_dtype(self.device)).eval()
        rows = self._encode(messages)
        logits = np.empty((len(rows), TRAINING_COLUMNS), np.float32)
        states = np.empty((len(rows), model.config.hidden_size), np.float32)
        for batch in _batches(rows):
            output = model(**self._padded([rows[i] for i in batch]), output_hidden_states=True)
            logits[batch] = output.logits.float().cpu().numpy()
            states[batch] = output.hidden_states[-1][:, 0].float().cpu().numpy()
        return logits, states

    def _encode(self, messages: Sequence[Message]) -> list[list[int]]:
        """The text, then the earlier turns from the latest back, each behind the name of its speaker."""
        texts = ["me:", "them:"]
        for message in messages:
            texts += [" " + spell_out(plain(text)) for text in (message.text, *(turn.text for turn in message.context))]
        encoded = iter(self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])
        names = {True: next(encoded), False: next(encoded)}
        start, end, rows = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, []
        for message in messages:
            text = next(encoded)[:TEXT_TOKENS]
            row, room = [start, *text, end], ROW_TOKENS - len(text)
            earlier = [(turn.own, next(encoded)) for turn in message.context]
            if earlier and room >= 20:
                for own, tokens in reversed(earlier):
                    row += names[own] + tokens[-(room // 2 - 2) :]
            rows.append(row)
        return rows

    def _padded(self, rows: list[list[int]]) -> dict[str, Tensor]:
        width, pad = max(map(len, rows)), self.tokenizer.pad_token_id
        ids = torch.tensor([row + [pad] * (width - len(row)) for row in rows], device=self.device)
        return {"input_ids": ids, "attention_mask": ids != pad}


def _batches(rows: list[list[int]]) -> list[list[int]]:
    """Indices of rows of like length, in batches."""
    batches: list[list[int]] = [[]]
    for at in sorted(range(len(rows)), key=lambda at: len(rows[at])):
        size = len(batches[-1]) + 1
        if size > BATCH_ROWS or size * len(rows[at]) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(at)
    return batches
