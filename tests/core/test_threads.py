import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from emoguard import InputError, Scorer
from emoguard.models.gathering import Gatherer
from emoguard.models.training.data import written_rows
from emoguard.threads import for_each


def test_any_number_of_threads_gives_the_same_readings_in_order():
    texts = [row.message.text for row in random.Random(0).sample(written_rows(), 600)]
    texts += ["", "das ist wirklich eine Frechheit von dir", " ".join(texts)]
    random.Random(0).shuffle(texts)
    before = threading.active_count()
    one, three = (Scorer(device="cpu", threads=count).score_many(texts) for count in (1, 3))
    assert [reading.readable for reading in one] == [reading.readable for reading in three]
    np.testing.assert_allclose([reading.heated for reading in one], [reading.heated for reading in three], atol=1e-3)
    assert threading.active_count() <= before
    with pytest.raises(InputError, match="threads"):
        Scorer(threads=0)


def test_an_error_in_any_thread_reaches_the_caller():
    both = threading.Barrier(2)

    def work(part):
        both.wait(60)
        if threading.current_thread().name == "emoguard":
            raise KeyError(part)

    with pytest.raises(KeyError):
        for_each(work, [0, 1], 2)


def test_a_thread_can_score_in_bulk_after_the_main_thread_has_returned():
    program = """
import threading
from emoguard import Scorer
def work():
    threading.main_thread().join()
    print(len(scorer.score_many(["hello there"] * 2000)))
scorer = Scorer(device="cpu", threads=2)
threading.Thread(target=work).start()
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "2000\n"


@pytest.mark.parametrize("fails", [False, True])
def test_requests_that_arrive_during_a_batch_make_up_the_next(fails):
    sizes, running = [], threading.Event()

    def run(inputs):
        sizes.append(len(inputs))
        running.set()
        while len(sizes) == 1 and len(gathered._waiting) < 5:
            threading.Event().wait(0.001)
        if fails and len(sizes) == 2:
            raise MemoryError
        return np.array(inputs)

    gathered = Gatherer(run)
    with ThreadPoolExecutor(6) as pool:
        first = pool.submit(gathered, [0])
        running.wait(60)
        rest = {at: pool.submit(gathered, [at, -at]) for at in range(1, 6)}
    answered = {at: future.result().tolist() for at, future in rest.items() if not future.exception()}
    assert first.result().tolist() == [0]
    assert len(answered) == 5 - fails
    assert all(found == [at, -at] for at, found in answered.items())
    assert sizes == ([1, 10, 8] if fails else [1, 10])
