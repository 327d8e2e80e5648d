"""Runs the GPU parity tests, then times the GPU runtime beside roberta-base in float16, both from text to answers.

python benchmarks/gpu.py [--rows DATA/dev/chat.jsonl]
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
from measure import chat_rows, machine, seconds
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from emoguard import DeviceError, Scorer
from emoguard.models.runtime import choose_device

PARITY_TESTS = Path(__file__).parents[1] / "tests" / "core" / "test_runtimes.py"
PEER = "FacebookAI/roberta-base"
PEER_BATCH_ROWS, CLIENTS = 512, 64

Rows = list[dict[str, Any]]


class Peer:
    """Reads the last turn only. Its head is untrained, as only its speed is measured."""

    def __init__(self, device: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(PEER)
        model = AutoModelForSequenceClassification.from_pretrained(PEER, num_labels=28, dtype=torch.float16)
        self._model = model.to(device).eval()

    @torch.inference_mode()
    def score_many(self, rows: Rows) -> None:
        texts = sorted((row["text"] for row in rows), key=len)
        for at in range(0, len(texts), PEER_BATCH_ROWS):
            batch = self._tokenizer(
                texts[at : at + PEER_BATCH_ROWS], padding=True, truncation=True, return_tensors="pt"
            )
            self._model(**batch.to(self._model.device)).logits.sigmoid().cpu()


def one_by_one(score_many: Callable[[Rows], object], rows: Rows, clients: int = 1) -> None:
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(lambda row: score_many([row]), rows))


def rate(call: Callable[[Rows], object], rows: Rows) -> float:
    """Messages a second, once graphs are recorded and kernels chosen. Neither side keeps any answer."""
    call(rows)
    return len(rows) / seconds(call, rows)


def compare(rows: Rows, bulk: Rows, device: Any) -> None:
    peer = Peer(device)
    single, many = rate(partial(one_by_one, peer.score_many), rows), rate(peer.score_many, bulk)
    print(f"{'messages a second':20}{'one at a time':>24}{'in bulk':>24}{f'{CLIENTS} threads':>14}")
    print(f"{'roberta-base float16':20}{single:24,.0f}{many:24,.0f}")
    for name, half in (("emoguard float32", False), ("emoguard float16", True)):
        score_many = Scorer(device=device, half=half).score_many
        ours = (rate(partial(one_by_one, score_many), rows), single), (rate(score_many, bulk), many)
        cells = "".join(f"{f'{found:,.0f} ({found / peers:.1f} times)':>24}" for found, peers in ours)
        print(f"{name:20}{cells}{rate(partial(one_by_one, score_many, clients=CLIENTS), rows):14,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=Path, help="JSON Lines of chat (default: the package's model-written rows)")
    rows = chat_rows(parser.parse_args().rows)
    try:
        choose_device("cuda")
    except DeviceError as error:
        sys.exit(str(error))
    if subprocess.run([sys.executable, "-m", "pytest", "-q", PARITY_TESTS], check=False).returncode:
        sys.exit("the parity tests failed")
    print(f"{torch.cuda.get_device_name()}; {machine()}")
    compare(rows, 40 * rows, "cuda")


if __name__ == "__main__":
    main()
