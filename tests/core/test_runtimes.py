import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from emoguard import DeviceError, Scorer
from emoguard.models.folder import DEFAULT_MODEL, read_folder
from emoguard.models.reader import Reader
from emoguard.models.runtime import OnnxRuntime
from emoguard.models.torch_runtime import TorchRuntime
from emoguard.models.training.data import written_rows
from emoguard.models.turns import Message

HAS_GPU = torch.cuda.is_available()
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not HAS_GPU, reason="no GPU"))


@pytest.fixture(scope="module")
def model():
    return read_folder(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def messages(model):
    rows = [row.message for row in random.Random(0).sample(written_rows(), 150)]
    rows.append(Message(" ".join(row.text for row in rows[:40]), rows[0].context))
    return [row for row, found in zip(rows, reader_on(model, "onnx").read(rows), strict=True) if found]


def reader_on(model, runtime):
    return Reader(model, OnnxRuntime(model) if runtime == "onnx" else TorchRuntime(model, runtime))


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_torch_agrees_with_onnx(model, messages, device):
    np.testing.assert_allclose(
        reader_on(model, device).read(messages), reader_on(model, "onnx").read(messages), atol=1e-3
    )


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_half_precision_stays_near(model, messages, device):
    found = Reader(model, TorchRuntime(model, device, half=True)).read(messages)
    np.testing.assert_allclose(found, reader_on(model, "onnx").read(messages), atol=1e-2)


@pytest.mark.skipif(not HAS_GPU, reason="no GPU")
def test_cuda_graphs_are_recorded_and_replayed_in_any_order(model, messages, caplog):
    reader, expected = reader_on(model, "cuda"), np.array(reader_on(model, "onnx").read(messages))
    for count in (1, 100, 10, 100, 1, 10):
        chosen = random.Random(count).sample(range(len(messages)), count)
        np.testing.assert_allclose(reader.read([messages[at] for at in chosen]), expected[chosen], atol=1e-3)
    assert "could not be recorded" not in caplog.text


@pytest.mark.parametrize("runtime", ["onnx", "cpu", CUDA])
def test_a_score_is_the_same_alone_in_any_batch_and_from_any_thread(model, messages, runtime):
    reader = reader_on(model, runtime)
    alone = np.array([reader.read([message])[0] for message in messages])
    order = random.Random(1).choices(range(len(messages)), k=1000)
    np.testing.assert_allclose(reader.read([messages[at] for at in order]), alone[order], atol=1e-3)
    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_allclose(list(pool.map(lambda m: reader.read([m])[0], messages)), alone, atol=1e-3)


@pytest.mark.skipif(HAS_GPU, reason="this machine has a GPU")
def test_cuda_without_a_gpu_is_a_clear_error():
    with pytest.raises(DeviceError, match="needs an NVIDIA GPU"):
        Scorer(device="cuda")


def test_auto_takes_a_gpu_only_if_there_is_one():
    assert Scorer().device == ("cuda" if HAS_GPU else "cpu")
    with pytest.raises(DeviceError, match="auto, cpu, cuda"):
        Scorer(device="gpu")
