"""Prometheus metrics. Every label is a fixed name, so no id or text can reach them."""

import os
import threading
import time

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from emoguard import fault_counts

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5)
_FLAGS = {
    "warn": ("warnings", "Drafts that were warned about"),
    "escalated": ("escalations", "Turns that first routed to a person"),
    "history_unavailable": ("history_unavailable", "Answers given without history, as the store was down"),
}


class Metrics:
    def __init__(self, app: Flask) -> None:
        self._registry = CollectorRegistry()
        self._seconds = Histogram(
            "emoguard_request_seconds", "Time to answer", ["operation"], buckets=_BUCKETS, registry=self._registry
        )
        self._requests = self._counter("requests", "Requests answered", "operation", "status")
        self._messages = self._counter("messages", "Turns observed", "route")
        self._faults = self._counter("faults", "Faults that were contained", "where")
        self._flags = {flag: self._counter(name, meaning) for flag, (name, meaning) in _FLAGS.items()}
        self._lock = threading.Lock()
        self._counted_faults: dict[str, int] = {}
        app.before_request(self._start)
        app.after_request(self._finish)

    def response(self) -> Response:
        self._count_faults()
        registry = self._registry
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"emoguard_{name}", meaning, labels, registry=self._registry)

    def _start(self) -> None:
        g.emoguard_started = time.perf_counter()

    def _finish(self, response: Response) -> Response:
        operation = (request.endpoint or "unknown").rpartition(".")[2]
        self._requests.labels(operation, response.status_code).inc()
        self._seconds.labels(operation).observe(time.perf_counter() - g.emoguard_started)
        if isinstance(answer := g.get("emoguard_answer"), dict):
            for flag, counter in self._flags.items():
                if answer.get(flag):
                    counter.inc()
            if operation == "observe":
                self._messages.labels(answer["route"]).inc()
        self._count_faults()
        return response

    def _count_faults(self) -> None:
        """Copied to a counter, which unlike a collector is summed over a server's processes."""
        with self._lock:
            counts = fault_counts()
            for where, count in counts.items() - self._counted_faults.items():
                self._faults.labels(where).inc(count - self._counted_faults.get(where, 0))
            self._counted_faults = counts
