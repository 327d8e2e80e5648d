"""Loads `emoguard serve` on loopback from this machine, and prints throughput, latency, errors and memory."""

import argparse
import json
import os
import re
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice

import numpy as np
import psutil
from measure import chat_texts, machine, resident_mb

KEY = "benchmark"
WINDOWS = 10
_LENGTH = re.compile(rb"Content-Length: (\d+)")


def requests(path: str, conversations: int, texts: list[str]) -> Iterator[bytes]:
    for at in count():
        body = json.dumps({"text": texts[at % len(texts)], "conversation": at % conversations, "speaker": "ann"})
        yield (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()


def load(clients: list[socket.socket], waiting: Iterator[bytes]) -> tuple[list[float], int]:
    """Each client sends its next request as soon as it is answered. Returns milliseconds, and how many failed."""
    times, errors = [], 0
    with selectors.DefaultSelector() as selector:

        def send(client: socket.socket) -> None:
            if request := next(waiting, None):
                selector.register(client, selectors.EVENT_READ, (time.perf_counter(), bytearray()))
                client.sendall(request)

        for client in clients:
            send(client)
        by_number = {client.fileno(): client for client in clients}
        while selector.get_map():
            for key, _ in selector.select():
                client, (start, received) = by_number[key.fd], key.data
                if not (data := client.recv(65536)):
                    raise ConnectionError("the server closed a connection")
                received += data
                head, complete, body = received.partition(b"\r\n\r\n")
                if complete and (length := _LENGTH.search(head)) and len(body) >= int(length[1]):
                    times.append(1000 * (time.perf_counter() - start))
                    errors += not head.startswith(b"HTTP/1.1 200") or b'"history_unavailable":true' in body
                    selector.unregister(client)
                    send(client)
    return times, errors


@contextmanager
def served(clients: int, redis: str = "", options: Sequence[str] = ()) -> Iterator[tuple[int, list[socket.socket]]]:
    """The id of a new server's process, and connections to it."""
    settings = {"EMOGUARD_API_KEY": KEY, "EMOGUARD_REDIS_URL": redis, "EMOGUARD_REDIS_PREFIX": "benchmark"}
    command = [sys.executable, "-m", "emoguard", "serve", "--port", "0", *options]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = "127.0.0.1", int(server.stdout.readline().rpartition(":")[2])
            yield server.pid, [socket.create_connection(address) for _ in range(clients)]
        finally:
            server.terminate()


def run(pid: int, clients: list[socket.socket], args: argparse.Namespace) -> None:
    texts = chat_texts(5000)
    load(clients, islice(requests("/v1/messages", args.conversations, texts), 2 * args.conversations))  # as context
    waiting = requests(f"/v1/{args.call}", args.conversations, texts)
    times, errors, memory = [], 0, [resident_mb(pid)]
    server = psutil.Process(pid)
    start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    for _ in range(WINDOWS):
        window, failed = load(clients, islice(waiting, args.requests // WINDOWS))
        times += window
        errors += failed
        memory.append(resident_mb(pid))
    seconds, cpu = time.perf_counter() - start, sum(server.cpu_times()[:2]) - cpu
    print(f"POST /v1/{args.call}: {len(times):,} requests, {args.clients} clients, {errors} errors")
    print(f"{len(times) / seconds:,.0f} a second; {1000 * cpu / len(times):.2f} ms of the server's CPU each")
    print("p50 {:.1f} ms, p99 {:.1f} ms, max {:.1f} ms".format(*np.percentile(times, [50, 99, 100])))
    print("resident MB, at the start and after each tenth:", " ".join(f"{mb:.1f}" for mb in memory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--call", choices=("check", "messages"), default="check")
    parser.add_argument("--redis", metavar="URL", default="", help="a Redis that may be written to (default: memory)")
    args, serve_options = parser.parse_known_args()
    print(machine())
    with served(args.clients, args.redis, serve_options) as (pid, clients):
        run(pid, clients, args)


if __name__ == "__main__":
    main()
