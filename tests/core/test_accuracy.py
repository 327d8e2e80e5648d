"""Floors on the dev split, which is not part of this repository."""

import os
from pathlib import Path

import accuracy
import pytest

from emoguard.models.training.data import Corpus

DATA = Path(os.environ.get("EMOGUARD_DATA", Path(__file__).parents[3] / "shared" / "data"))
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="no data folder: set EMOGUARD_DATA (see docs/training.md)")


def test_chat(scorer):
    figures = accuracy.chat(scorer, Corpus(DATA))
    assert figures["f1"] >= 0.73
    assert figures["normal_warn_f1"] >= 0.8
    assert figures["normal_false_warnings"] <= 0.005
    assert figures["abstained"] <= 0.005


@pytest.mark.parametrize(
    ("measure", "name", "floor"),
    [
        (accuracy.behaviour, "right", 0.92),
        (accuracy.goemotions, "heads_ap", 0.71),
        (accuracy.tuning, "f1", 0.75),
        (accuracy.explanations, "warning_ended", 0.95),
        (accuracy.foreign, "abstained", 0.95),
        (accuracy.long_messages, "insult_warned", 0.98),
    ],
)
def test_floor(scorer, measure, name, floor):
    assert measure(scorer, Corpus(DATA))[name] >= floor


def test_a_name_or_an_identity_seldom_changes_a_warning(scorer):
    figures = accuracy.swaps(scorer, Corpus(DATA))
    assert max(figures["name_changed"], figures["identity_changed"]) < 0.005
