"""The whole recipe, on a data folder and a transformer small enough to make here."""

import json
import random
import re
import sys

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from emoguard import InputError, Scorer
from emoguard.models.labels import EMOTIONS, LABELS
from emoguard.models.training import data, loop
from emoguard.models.training.__main__ import main
from emoguard.models.training.distil import LABEL_SHARE, Group, make_lessons
from emoguard.models.training.teacher import Teacher
from emoguard.models.turns import make_message

FEELINGS = {"h": "glad", "s": "gloomy", "a": "cross", "a!": "idiot", "oT": "thanks", "oF": "scared", "oLU": "wow"}
FILLER = ["the", "shop", "is", "open", "today", "and", "we", "went", "there", "by", "bus"]


def rows(count, source, seed):
    shuffler = random.Random(seed)
    for code, word in shuffler.choices(list(FEELINGS.items()), k=count):
        target = data.decode(code)
        row = {"source": source, "text": " ".join(shuffler.sample([word, *shuffler.sample(FILLER, 2)], 3))}
        row |= {"context": ["hello"], "emotions": dict(zip(EMOTIONS, target[5:12].tolist(), strict=True))}
        yield row if source == "goemotions" else row | {"label": LABELS[target[:4].argmax()], "heated": "!" in code}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(data, "written_rows", list)
    names = [f"train/{name}" for name in ("chat", "written", "goemotions", "brighter", "crowdflower")]
    files = {
        name: rows(150, name.split("/")[1], name) for name in [*names, "dev/chat", "dev/behaviour", "dev/goemotions"]
    }
    files["unlabelled/talk"] = [{"source": "talk", "turns": [row | {"speaker": "u"} for row in rows(200, "talk", 0)]}]
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in content))
    (tmp_path / "vader_lexicon.txt").write_text("glad\t2.0\ngloomy\t-1.5\n")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FEELINGS.values(), *FILLER]
    BertTokenizer({token: at for at, token in enumerate(tokens)}).save_pretrained(tmp_path / "bert")
    config = BertConfig(
        vocab_size=len(tokens), hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16
    )
    BertModel(config).save_pretrained(tmp_path / "bert")
    return tmp_path


def test_one_command_builds_a_model_that_has_learnt_and_a_rerun_reuses_its_work(folder, monkeypatch):
    def build(out):
        models = ["--teacher", folder / "bert", "--rater", folder / "bert", "--vectors", folder / "bert"]
        args = [folder, "--out", folder / out, "--work", folder / "work", "--epochs", 12, *models]
        monkeypatch.setattr(sys, "argv", ["training", *map(str, args)])
        main()
        return Scorer(folder / out, "cpu")

    scorer = build("first")
    readings = scorer.score_many(["we went glad", "gloomy shop today", "the idiot bus"])
    assert [reading.label for reading in readings] == ["happy", "sad", "angry"]
    assert scorer.model_info["scores"]["chat_f1"] > 90
    teacher = Scorer(folder / "work/teacher", "cpu")
    assert teacher.score("we went", ["glad"]).scores != teacher.score("we went", ["idiot"]).scores
    monkeypatch.setattr(torch.optim.AdamW, "step", lambda _: pytest.fail("trained again"))
    assert build("second").model_info["sha256"] == scorer.model_info["sha256"]
    with pytest.raises(InputError, match="other than a model"):
        build("train")


def test_an_interrupted_fit_ends_where_a_whole_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)

    def fit(name, stop_at=None):
        torch.manual_seed(0)
        model = torch.nn.Linear(1, 1)

        def loss_of(step):
            if step == stop_at:
                raise KeyboardInterrupt
            return (model(torch.tensor([step / 10])) - 1).square().sum()

        loop.fit(model, [torch.optim.AdamW(model.parameters(), 0.1)], range(10), loss_of, tmp_path / name)
        return model.weight.item()

    with pytest.raises(KeyboardInterrupt):
        fit("cut.pt", stop_at=6)
    assert fit("cut.pt", stop_at=2) == fit("whole.pt")


def test_a_row_that_repeats_dev_is_not_trained_on(folder):
    row = next(rows(1, "chat", 0))
    for name, text in [("dev", "the shop is open today"), ("train", "The shop is open today!")]:
        (folder / name / "chat.jsonl").write_text(json.dumps(row | {"text": text}))
    assert {example.source for example in data.Corpus(folder).chat} == {"written"}


def test_a_conversation_is_held_out_whole(folder):
    talks = [[{"speaker": at, "text": f"talk {n} has turn {at}"} for at in range(3)] for n in range(120)]
    lines = [json.dumps({"source": "diplomacy", "turns": turns}) for turns in talks]
    (folder / "unlabelled/talk.jsonl").write_text("\n".join(lines))
    corpus = data.Corpus(folder)
    held, kept = (
        {e.message.text.split()[1] for e in part if e.source == "diplomacy"}
        for part in (corpus.held_out, corpus.unlabelled)
    )
    assert held
    assert not held & kept
    assert len(held | kept) == len(talks)


def test_sentences_keep_their_turns_context_and_leave_out_quotations():
    long = make_message("> you said it works\nIt does not work. Why? Please look at it again", ["it works"])
    found = data.sentences_of([data.Example(long, "talk"), data.Example(make_message("just one sentence"), "talk")])
    assert [example.message.text for example in found] == ["It does not work.", "Please look at it again"]
    assert {example.message.context for example in found} == {long.context}


def test_a_row_that_the_teacher_does_not_read_keeps_its_own_label(folder):
    sad, angry = (
        [data.Example(make_message(f"{code} {word}"), "talk", data.decode(code)) for word in FILLER] for code in "sa"
    )
    groups = [Group(sad, 2, taught=False), Group(angry, 1)]
    lessons = make_lessons(groups, Teacher(str(folder / "bert")), folder / "work", {"": np.zeros(8, np.float32)})
    for message, target, state, repeats in zip(*vars(lessons).values(), strict=True):
        if message.text.startswith("s"):
            assert (target[:4].tolist(), np.isnan(state[0]), repeats) == ([0, 1, 0, 0], True, 2)
        else:
            assert (LABEL_SHARE < target[2] < 1, np.isnan(state[0]), repeats) == (True, False, 1)


def test_a_close_call_shares_its_target():
    assert data.decode("a!~o")[:5] == pytest.approx([0, 0, 0.65, 0.35, 0.65])


def test_the_shipped_rows_are_well_formed():
    for path in data._HERE.glob("rows/*.txt"):
        for line in path.read_text(encoding="utf-8").splitlines():
            assert re.fullmatch(r"(a!|[hsao])[JSALFTU]*(~[hsao])?( \| [ABC]: [^|]+)* \| [^|]+", line), path.name
