"""Joins the requests of concurrent threads into one batch, without making any of them wait for company."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from emoguard.models.batching import Input
from emoguard.models.labels import Floats


class Gatherer:
    """Requests that arrive while one batch runs make up the next, which the first of their threads runs for all."""

    def __init__(self, run: Callable[[Sequence[Input]], Floats]) -> None:
        self._run = run
        self._waiting: deque[tuple[Sequence[Input], Future[Floats]]] = deque()
        self._turn = threading.Lock()

    def __call__(self, inputs: Sequence[Input]) -> Floats:
        answer: Future[Floats] = Future()
        self._waiting.append((inputs, answer))
        with self._turn:
            if not answer.done():
                self._run_waiting(answer)
        return answer.result()

    def _run_waiting(self, own: Future[Floats]) -> None:
        requests = [self._waiting.popleft() for _ in range(len(self._waiting))]
        try:
            found = self._run([each for inputs, _ in requests for each in inputs])
        except BaseException:  # an interrupt, say, is this thread's alone: the others try again in their turn
            self._waiting.extend(request for request in requests if request[1] is not own)
            raise
        for inputs, answer in requests:
            answer.set_result(found[: len(inputs)])
            found = found[len(inputs) :]
