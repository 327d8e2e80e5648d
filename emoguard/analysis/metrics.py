"""Scores of a classifier, with their 95% intervals."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoguard.models.labels import LABELS, OTHERS_COLUMN, Label

Array = NDArray[Any]

_Z = 1.959964
_RESAMPLES = 2000
_BINS = 10


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Detection(NamedTuple):
    """How well one thing is found. A figure is None where no row bears on it."""

    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    rows: int  # that have the thing


def share(count: int, total: int) -> Estimate | None:
    """With Wilson's interval, which holds for few rows and for shares near 0 or 1."""
    if not total:
        return None
    middle, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return Estimate(
        count / total, max(middle - spread, 0) / (total + _Z**2), min((middle + spread) / (total + _Z**2), 1)
    )


def detection(truth: Array, found: Array) -> Detection:
    hits = int((truth & found).sum())
    overlap = share(hits, int((truth | found).sum()))  # F1 rises with this share, so its interval carries over
    f1 = overlap and Estimate(*(2 * part / (1 + part) for part in overlap))
    return Detection(share(hits, int(found.sum())), share(hits, int(truth.sum())), f1, int(truth.sum()))


def confusion(gold: Sequence[Label], found: Sequence[Label]) -> Array:
    """Counts, with a row for each true label and a column for each answer."""
    cells = [
        LABELS.index(truth) * len(LABELS) + LABELS.index(answer) for truth, answer in zip(gold, found, strict=True)
    ]
    return np.bincount(cells, minlength=len(LABELS) ** 2).reshape(len(LABELS), len(LABELS))


def mean_f1(counts: Array) -> Estimate | None:
    """Over those of happy, sad and angry that some row is labelled with. The interval is a seeded bootstrap."""
    present = np.flatnonzero(counts.sum(1)[:OTHERS_COLUMN])
    if not len(present):
        return None
    drawn = np.random.default_rng(0).multinomial(counts.sum(), counts.ravel() / counts.sum(), _RESAMPLES)
    tables = np.vstack([counts.ravel(), drawn]).reshape(-1, *counts.shape)
    each = 2 * tables.diagonal(axis1=1, axis2=2) / (tables.sum(1) + tables.sum(2)).clip(1)
    means = each[:, present].mean(1)
    return Estimate(float(means[0]), *np.quantile(means[1:], [0.025, 0.975]).tolist())


class Comparison(NamedTuple):
    only_first: int  # rows that the first gets right and the second wrong
    only_second: int
    p: float


def mcnemar(first_right: Array, second_right: Array) -> Comparison:
    """The exact, two-sided test."""
    counts = int((first_right & ~second_right).sum()), int((second_right & ~first_right).sum())
    total = sum(counts)
    scale = math.lgamma(total + 1) - total * math.log(2)
    tail = sum(math.exp(scale - math.lgamma(k + 1) - math.lgamma(total - k + 1)) for k in range(min(counts) + 1))
    return Comparison(*counts, min(2 * tail, 1.0))


def precision_by_recall(truth: Array, scores: Array) -> list[tuple[float, float]]:
    """Recall and precision at each threshold."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-1))
    hits = np.cumsum(truth[order])[ends]
    return list(zip((hits / truth.sum()).tolist(), (hits / (ends + 1)).tolist(), strict=True))


def calibration(right: Array, confidence: Array) -> list[tuple[float, float, int]]:
    """For each tenth of confidence that has rows: their mean confidence, the share that is right, and their count."""
    bins = (confidence * _BINS).astype(int).clip(max=_BINS - 1)
    groups = (bins == at for at in np.unique(bins))
    return [(float(confidence[rows].mean()), float(right[rows].mean()), int(rows.sum())) for rows in groups]
