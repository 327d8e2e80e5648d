"""Sentiment-specific word embeddings (SSWE-u, Tang et al. 2014), from text whose polarity is known or given away."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from emoguard.models.labels import EMOTION_COLUMNS, EMOTIONS, RATED_COLUMNS, Floats
from emoguard.models.normaliser import plain, spell_out
from emoguard.models.tokenizer import PAD, Tokenizer
from emoguard.models.training.data import Corpus, Example
from emoguard.models.training.loop import fit

WINDOW = 3
SYNTAX_WEIGHT = 0.4  # the rest of the loss is sentiment
BATCH = 4096
EPOCHS = 3

_POLARITY = {"joy": 1, "love": 1, "thankfulness": 1, "sadness": -1, "anger": -1, "fear": -1}
_EMOTION_POLARITY = np.array([_POLARITY.get(emotion, 0) for emotion in EMOTIONS])
_TWEET_POLARITY = {"happiness": 1, "love": 1, "fun": 1, "relief": 1, "sadness": -1, "hate": -1, "anger": -1}
_POSITIVE = re.compile("<(?:smile|joy|love|party)>")
_NEGATIVE = re.compile("<(?:sad|cry|angry|annoyed|heartbreak)>")


def train_sswe(corpus: Corpus, tokenizer: Tokenizer, size: int, checkpoint: Path) -> Floats:
    """A window of words must outscore a corrupted copy, both as language and as its text's polarity."""
    rows = []
    for text, polarity in _polar_texts(corpus):
        ids = [PAD, *tokenizer.encode(plain(text)), PAD]
        rows += [(*ids[at : at + WINDOW], polarity) for at in range(len(ids) - WINDOW + 1)]
    windows = torch.tensor(rows)
    torch.manual_seed(0)
    vectors = nn.Embedding(len(tokenizer.tokens), size)
    nn.init.normal_(vectors.weight, std=0.01)
    model = nn.Sequential(vectors, nn.Flatten(), nn.Linear(WINDOW * size, 20), nn.Hardtanh(), nn.Linear(20, 2))

    def loss_of(batch: Tensor) -> Tensor:
        true, polarity = windows[batch, :WINDOW], windows[batch, WINDOW]
        corrupted = true.clone()
        corrupted[:, WINDOW // 2] = windows[torch.randint(len(windows), (len(batch),)), WINDOW // 2]
        syntax, sentiment = torch.unbind(model(true) - model(corrupted), 1)
        return (SYNTAX_WEIGHT * (1 - syntax).relu() + (1 - SYNTAX_WEIGHT) * (1 - polarity * sentiment).relu()).mean()

    steps = [batch for _ in range(EPOCHS) for batch in torch.split(torch.randperm(len(windows)), BATCH)]
    fit(model, [torch.optim.AdamW(model.parameters(), 5e-3, fused=True)], steps, loss_of, checkpoint)
    return vectors.weight.detach().numpy()


def _polar_texts(corpus: Corpus) -> Iterator[tuple[str, int]]:
    for example in (*corpus.chat, *corpus.written, *corpus.relabelled, *corpus.rated, *corpus.unlabelled):
        if polarity := _polarity(example):
            yield example.message.text, 1 if polarity > 0 else -1
    for word, valence in corpus.valence.items():
        yield from [(word, 1 if valence > 0 else -1)] * round(2 * abs(valence))


def _polarity(example: Example) -> float:
    if example.original and example.source == "crowdflower":
        return _TWEET_POLARITY.get(example.original[0], 0)
    for columns in (EMOTION_COLUMNS, RATED_COLUMNS):
        if not np.isnan(example.target[columns.start]):
            return float(example.target[columns] @ _EMOTION_POLARITY)
    text = spell_out(plain(example.message.text))
    return bool(_POSITIVE.search(text)) - bool(_NEGATIVE.search(text))
