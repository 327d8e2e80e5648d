"""Real transformers, small enough to make and teach here."""

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification, BertModel, BertTokenizer

from emoguard import Guard, ModelError, Scorer

WORDS = {"glad": "amusement", "gloomy": "grief", "cross": "annoyance", "thanks": "gratitude", "bus": "neutral"}
LABELS = tuple(WORDS.values())
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]


def save(path, kind=BertForSequenceClassification, labels=LABELS, **options):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    model = kind(
        BertConfig(vocab_size=len(TOKENS), id2label=dict(enumerate(labels)), **sizes, initializer_range=0.3, **options)
    )
    BertTokenizer({token: at for at, token in enumerate(TOKENS)}).save_pretrained(path)
    model.save_pretrained(path)
    return model


@pytest.fixture(scope="module", params=["multi_label_classification", "single_label_classification"])
def classifier(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("classifier")
    model = save(path, problem_type=request.param)
    ids, optimiser = torch.tensor([[2, 5 + at, 3] for at in range(5)]), torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(300):
        optimiser.zero_grad()
        model(ids, labels=torch.eye(5) if "multi" in request.param else torch.arange(5)).loss.backward()
        optimiser.step()
    model.save_pretrained(path)
    return path


def test_labels_are_mapped_to_the_same_reading(classifier):
    scorer = Scorer(classifier, "cpu")
    readings = scorer.score_many([*WORDS, "", "das ist wirklich eine Frechheit von dir"])
    assert [reading.label for reading in readings] == ["happy", "sad", "angry", *["others"] * 4]
    assert [reading.detected for reading in readings[:5]] == [("joy",), ("sadness",), ("anger",), ("thankfulness",), ()]
    assert [reading.readable for reading in readings[4:]] == [True, False, False]
    assert sum(readings[0].scores.values()) == pytest.approx(1)
    assert Guard(scorer).check("cross").warn
    assert scorer.score_many([]) == []


def test_a_long_text_is_read_whole_and_a_batch_changes_nothing(classifier):
    scorer, texts = Scorer(classifier, "cpu"), ["glad", "bus " * 2000, "bus " * 2000 + "cross " * 60]
    alone = [scorer.score(text).heated for text in texts]
    assert alone == pytest.approx([reading.heated for reading in scorer.score_many(texts)], abs=1e-3)
    assert alone[1] != pytest.approx(alone[2], rel=0.01)


def test_the_command_line_takes_one(run, classifier):
    assert run("check", "cross", "--model", classifier)[0] == 1
    assert run("check", "bus", "--model", f"hf:{classifier}")[0] == 0


def test_a_model_that_would_answer_at_random_is_refused(tmp_path):
    save(tmp_path / "encoder", BertModel)
    save(tmp_path / "sentiment", labels=("positive", "negative"))
    save(tmp_path / "cut")
    (tmp_path / "cut/model.safetensors").write_bytes(b"cut")
    for name, cause in [("encoder", "not a trained classifier"), ("sentiment", "positive"), ("cut", "cannot load")]:
        with pytest.raises(ModelError, match=cause):
            Scorer(tmp_path / name)
