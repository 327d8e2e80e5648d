"""The BiGRU paper: seven independent classifiers trained on GoEmotions, then run unchanged on CrowdFlower."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from fitting import Rows, predict, train
from networks import BiGru
from sklearn.metrics import f1_score
from torch.nn import functional

from emoguard.models.batching import Input
from emoguard.models.labels import EMOTIONS, RATED_COLUMNS
from emoguard.models.tokenizer import PAD, START, Tokenizer
from emoguard.models.training.data import Corpus, Example

TOKENS, BATCH_ROWS, EPOCHS = 35, 250, 20
PUBLISHED = dict(zip(EMOTIONS, (82.1, 79.2, 83.7, 80.3, 78.1, 83.6, 75.6), strict=True))
ON_CROWDFLOWER = {  # its label, and the published F1
    "joy": ("happiness", 64),
    "sadness": ("sadness", 65),
    "anger": ("anger", 62),
    "love": ("love", 66),
    "fear": ("worry", 65),
    "surprise": ("surprise", 66),
}


def comparison(corpus: Corpus, tokenizer: Tokenizer, vectors: np.ndarray) -> list[list[str]]:
    comments, dev, tweets = corpus.rated, corpus.split("dev/goemotions"), corpus.split("train/crowdflower")
    inputs, dev_inputs, tweet_inputs = (_inputs(part, tokenizer) for part in (comments, dev, tweets))
    flags, dev_flags = (np.stack([example.target[RATED_COLUMNS] for example in part]) for part in (comments, dev))
    loss, figures = partial(functional.binary_cross_entropy_with_logits, reduction="sum"), []
    for at, emotion in enumerate(EMOTIONS):
        rows = Rows(inputs, flags[:, at]).part(_balanced(flags[:, at] == 1, flags.any(1)))
        training, validation, test = rows.split(0.8, 0.9)
        torch.manual_seed(0)
        network = train(BiGru(vectors), training, validation, loss, _batches, EPOCHS)
        on_test, on_dev = (predict(network, part, _batches).numpy() > 0 for part in (test.inputs, dev_inputs))
        found = [100 * f1_score(test.targets, on_test), PUBLISHED[emotion], *_natural(dev_flags[:, at] == 1, on_dev)]
        if emotion in ON_CROWDFLOWER:
            name, published = ON_CROWDFLOWER[emotion]
            truth, answers = (
                np.array([name in t.original for t in tweets]),
                predict(network, tweet_inputs, _batches) > 0,
            )
            even = _balanced(truth, np.array([t.original[0] not in ("neutral", "empty") for t in tweets]))
            found += [100 * f1_score(truth[even], answers[even]), published, *_natural(truth, answers.numpy())]
        figures.append(found + [np.nan] * (8 - len(found)))
    figures.append(np.nanmean(figures, 0))
    columns = ["balanced", "published", "natural", "always yes"]
    cells = [[f"{figure:.1f}".replace("nan", "") for figure in row] for row in figures]
    header = ["F1", "GoEmotions: balanced", *columns[1:], "CrowdFlower: balanced", *columns[1:]]
    return [header, *([name, *row] for name, row in zip([*EMOTIONS, "mean"], cells, strict=True))]


def _inputs(examples: Sequence[Example], tokenizer: Tokenizer) -> list[Input]:
    texts = (tokenizer.opening(example.message.text)[1 : TOKENS + 1] for example in examples)
    return [([PAD] * (TOKENS - len(text)) + text, [START]) for text in texts]


def _batches(inputs: Sequence[Input]) -> list[list[int]]:
    return [list(range(len(inputs))[at : at + BATCH_ROWS]) for at in range(0, len(inputs), BATCH_ROWS)]


def _balanced(positive: np.ndarray, emotional: np.ndarray) -> np.ndarray:
    """The positives, and as many rows of the other emotions."""
    negatives = np.random.default_rng(0).permutation(np.flatnonzero(emotional & ~positive))[: positive.sum()]
    return np.concatenate([np.flatnonzero(positive), negatives])


def _natural(truth: np.ndarray, answers: np.ndarray) -> list[float]:
    """F1 at the natural rate, and that of always answering yes."""
    return [100 * f1_score(truth, found) for found in (answers, np.ones_like(truth))]
