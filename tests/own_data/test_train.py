import random
import shutil
from pathlib import Path

import pytest

from emoguard import Scorer
from emoguard.cli.train import split
from emoguard.files.columns import Row
from emoguard.files.labelled import Labelled
from emoguard.models.folder import DEFAULT_MODEL, read_folder, write_folder
from emoguard.models.labels import LABEL_COLUMNS, LABELS
from emoguard.models.training import data, finetune
from emoguard.models.turns import Message

WORDS = {"zorply": "happy", "glumfed": "sad", "skraxed": "angry", "flimmed": "others"}
FRAMES = ["the {} was {}", "my {} is {} again", "this {} looks {}", "{} got {} today", "is the {} {} now"]
THINGS = ["order", "app", "parcel", "account", "ticket"]
ROWS = [(frame.format(thing, word), label) for frame in FRAMES for thing in THINGS for word, label in WORDS.items()]


def test_it_learns_new_words_and_keeps_what_it_knew(run, sheet, tmp_path, scorer, monkeypatch):
    rows = random.Random(0).sample(data.written_rows(), 4000)
    monkeypatch.setattr(finetune, "written_rows", lambda: rows[500:])
    out = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    status, printed, _ = run("train", sheet([("text", "label"), *ROWS]), "--model", out, "--out", out)
    assert status == 0
    assert "On 20 held-out rows" in printed
    tuned = Scorer(out, "cpu")
    assert [tuned.score(f"our delivery was {word}").label for word in WORDS] == list(WORDS.values())

    def right(model):
        answers = model.read_many(row.message for row in rows[:500])
        return sum(a.label == LABELS[r.target[LABEL_COLUMNS].argmax()] for a, r in zip(answers, rows, strict=False))

    assert right(tuned) >= right(scorer) - 15
    assert {path.name for path in tmp_path.iterdir()} == {"model", "rows.csv"}


@pytest.mark.parametrize(("method", "call"), [("write_bytes", 2), ("rename", 1), ("rename", 2)])
def test_an_interrupted_write_leaves_the_old_model(tmp_path, monkeypatch, method, call):
    out = shutil.copytree(Path(__file__).parents[1] / "core/format-1/model", tmp_path / "model")
    real, calls = getattr(Path, method), []

    def interrupted(*args):
        calls.append(args)
        if len(calls) == call:
            raise KeyboardInterrupt
        return real(*args)

    monkeypatch.setattr(Path, method, interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(out, read_folder(DEFAULT_MODEL))
    assert Scorer(out).model_info["version"] == "untrained"
    assert list(tmp_path.iterdir()) == [out]


def test_what_it_refuses(run, sheet, tmp_path):
    rows = sheet([("text", "label"), *ROWS])
    assert "other than a model" in run("train", rows, "--out", tmp_path)[2]
    assert "ships with emoguard" in run("train", rows, "--out", DEFAULT_MODEL)[2]
    assert "transformers model" in run("train", rows, "--out", tmp_path / "m", "--model", "hf:a/b")[2]
    assert "at least 20" in run("train", sheet([("text", "label"), *ROWS[:5]]), "--out", tmp_path / "m")[2]


def test_no_copy_of_a_held_out_text_is_taught():
    rows = [
        Labelled(Row(0, Message(form(text)), {}), label, None, {}) for text, label in ROWS for form in (str, str.upper)
    ]
    taught, held_out = ({e.row.message.text.lower() for e in part} for part in split(rows, 0.2))
    assert (len(taught), len(held_out), taught & held_out) == (80, 20, set())
