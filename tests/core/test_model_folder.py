import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from emoguard import ModelError, Scorer
from emoguard.models.folder import DEFAULT_MODEL, read_folder, write_folder
from emoguard.models.reader import Reader
from emoguard.models.runtime import OnnxRuntime
from emoguard.models.torch_runtime import TorchRuntime
from emoguard.models.turns import message_from_row

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DEFAULT_MODEL, tmp_path / "model")


@pytest.mark.parametrize("runtime", [OnnxRuntime, lambda model: TorchRuntime(model, "cpu")])
@pytest.mark.parametrize("stored", [FORMAT_1, FORMAT_1.with_name("format-2")], ids=lambda path: path.name)
def test_a_folder_of_each_format_still_gives_its_answers(stored, runtime):
    """Each is a tiny untrained network. Never regenerate one: it stands for those that users have stored."""
    model = read_folder(stored / "model")
    rows = json.loads((stored / "answers.json").read_text(encoding="utf-8"))
    found = Reader(model, runtime(model)).read([message_from_row(row) for row in rows])
    np.testing.assert_allclose(found, [row["answer"] for row in rows], atol=1e-4)


def test_a_format_1_folder_is_written_again_in_the_present_format(tmp_path):
    write_folder(tmp_path / "new", read_folder(FORMAT_1 / "model"))
    assert json.loads((tmp_path / "new" / "model.json").read_text())["format"] == 2
    model, message = read_folder(tmp_path / "new"), message_from_row("you are useless")
    found = Reader(model, TorchRuntime(model, "cpu")).read([message])[0]
    assert found[4] == pytest.approx(Scorer(FORMAT_1 / "model", "cpu").score(message.text).heated, abs=1e-4)


def test_a_copy_scores_the_same(scorer, folder):
    assert Scorer(str(folder), "cpu").score("hello there") == scorer.score("hello there")


@pytest.mark.parametrize("name", ["model.json", "tokenizer.json", "weights.safetensors", "network.onnx"])
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(ModelError, match=f"damaged: {name}"):
        Scorer(folder)
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"not a whole model folder.*{name}"):
        Scorer(folder)


def test_a_newer_format_is_refused(folder):
    (folder / "model.json").write_text('{"format": 3}')
    with pytest.raises(ModelError, match=r"format 3.*upgrade emoguard"):
        Scorer(folder)
