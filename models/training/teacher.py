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
from emoguard.models.training.data import Example
from emoguard.models.training.loop import best_device, fast_dtype, fit, label_loss, mixed_precision
from emoguard.models.transformer.inputs import encode_turns, like_lengths, padded
from emoguard.models.transformer.outputs import TEACHER_LABELS
from emoguard.models.turns import Message

FROZEN_SHARE = 4  # the lowest quarter of the layers stays as pretrained


class Teacher:
    def __init__(self, name: str) -> None:
        self.device = best_device()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(
            name,
            id2label=dict(enumerate(TEACHER_LABELS)),
            hidden_dropout_prob=0.0,  # drawing its masks takes a tenth of a step on a CPU, and passes are few
            attention_probs_dropout_prob=0.0,
            classifier_dropout=0.1,
        )
        self.model.to(self.device)
        layers = self.model.base_model.encoder.layer
        self.model.base_model.embeddings.requires_grad_(False)
        layers[: len(layers) // FROZEN_SHARE].requires_grad_(False)

    def learn(self, examples: Sequence[Example], rate: float, checkpoint: Path) -> None:
        """One pass, which is too little to learn the labels by heart: its answers on these rows still add to them."""
        shuffler = random.Random(0)
        examples = shuffler.sample(examples, len(examples))
        rows = encode_turns(self.tokenizer, [example.message for example in examples])
        batches = [([rows[i] for i in batch], [examples[i].target for i in batch]) for batch in like_lengths(rows)]
        steps = shuffler.sample(batches, len(batches))

        def loss_of(step: tuple[list[list[int]], list[Floats]]) -> Tensor:
            rows, targets = step
            with mixed_precision(self.device):
                logits = self.model(**padded(self.tokenizer, rows, self.device)).logits
            return label_loss(logits, torch.from_numpy(np.stack(targets)).to(self.device)).mean()

        trained = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        fit(self.model, [torch.optim.AdamW(trained, rate, fused=True)], steps, loss_of, checkpoint)

    @torch.inference_mode()
    def read(self, messages: Sequence[Message]) -> tuple[Floats, Floats]:
        """Each message's logits, and the hidden state that they came from."""
        model = copy.deepcopy(self.model).to(fast_dtype(self.device)).eval()
        rows = encode_turns(self.tokenizer, messages)
        logits = np.empty((len(rows), TRAINING_COLUMNS), np.float32)
        states = np.empty((len(rows), model.config.hidden_size), np.float32)
        for batch in like_lengths(rows, scale=4):  # a CPU repacks the weights for each batch
            output = model(**padded(self.tokenizer, [rows[i] for i in batch], self.device), output_hidden_states=True)
            logits[batch] = output.logits.float().cpu().numpy()
            states[batch] = output.hidden_states[-1][:, 0].float().cpu().numpy()
        return logits, states

    def save(self, path: Path) -> None:
        """As a folder that a Scorer can run."""
        self.model.save_pretrained(path)
        self.tokenizer.save_pretrained(path)
