"""Real server processes, and a real Redis."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
import requests
from serving import ANGRY, AUTHORIZED, KEY, emoguard_serve, process
from stores.redis_server import wait_until

from emoguard import InputError
from emoguard.adapters.flask import create_app, serve

TURN = {"text": ANGRY, "conversation": "c"}


@pytest.fixture(scope="module")
def url():
    with emoguard_serve(EMOGUARD_API_KEY=KEY, EMOGUARD_PUBLIC_ORIGINS="*", EMOGUARD_PUBLIC_RATE_LIMIT="0") as url:
        yield url


@contextmanager
def gunicorn(**settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--bind", f"fd://{listener.fileno()}", "--workers", "2", "--preload", "--no-control-socket"]
        factory = "emoguard.adapters.flask:create_app()"
        with process("gunicorn", *options, factory, settings=settings, pass_fds=[listener.fileno()]):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def call(method, url, **options):
    return requests.request(method, url, headers=AUTHORIZED, timeout=60, **options)


def test_it_listens_on_loopback_and_needs_a_key_for_more(url, guard):
    assert url.startswith("http://127.0.0.1:")
    with pytest.raises(InputError, match="EMOGUARD_API_KEY"):
        serve(create_app(guard), "0.0.0.0", 0, ready=pytest.fail)


@pytest.mark.parametrize(
    ("headers", "status"),
    [({"Content-Length": "999999999"}, 413), ({"Content-Length": "idiot"}, 400), ({"Transfer-Encoding": "idiot"}, 400)],
)
def test_the_servers_own_refusals_have_the_same_shape(url, headers, status):
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("POST", "/v1/check", headers=headers)
        response = connection.getresponse()
        body = response.read()
    assert (response.status, list(json.loads(body)["error"])) == (status, ["code", "message", "field"])
    assert b"idiot" not in body


def test_a_whole_batch_is_answered_and_too_large_a_body_is_not(url):
    assert len(call("POST", f"{url}/v1/score", json={"texts": [""] * 1000}).json()["readings"]) == 1000
    assert call("POST", f"{url}/v1/score", json={"texts": ["a" * 2000] * 1000}).status_code == 413


def test_the_service_does_what_its_openapi_says(url, tmp_path):
    # 413 is a refusal too.
    (tmp_path / "schemathesis.toml").write_text('checks.negative_data_rejection.expected-statuses = ["4xx"]')
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--no-color", "--seed", "1"]
    command += ["--header", f"Authorization: Bearer {KEY}", "--phases", "coverage,fuzzing", "--max-examples", "12"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_two_servers_lose_no_turn(redis_server, tmp_path):
    settings = {"EMOGUARD_API_KEY": KEY, "EMOGUARD_REDIS_URL": f"{redis_server.url}?socket_timeout=30"}
    (metrics := tmp_path / "metrics").mkdir()
    with gunicorn(**settings, PROMETHEUS_MULTIPROC_DIR=str(metrics)) as one, emoguard_serve(**settings) as other:
        with ThreadPoolExecutor(8) as pool:
            urls = [f"{one}/v1/messages", f"{other}/v1/messages"] * 50
            advices = list(pool.map(lambda url: call("POST", url, json=TURN).json(), urls))
        assert sorted(advice["mood"]["streak"] for advice in advices) == list(range(1, 101))
        assert sum(advice["escalated"] for advice in advices) == 1
        assert 'operation="observe",status="200"} 50.0' in call("GET", f"{one}/metrics").text

        chunked = {"data": iter([b" " * 1_000_001]), "headers": {**AUTHORIZED, "Content-Type": "application/json"}}
        assert requests.post(f"{one}/v1/check", timeout=60, **chunked).status_code == 413


def test_requests_are_answered_while_redis_is_hung_or_dead(redis_server):
    with emoguard_serve(EMOGUARD_REDIS_URL=redis_server.url) as url:
        for fail, mend in ((redis_server.hang, redis_server.resume), (redis_server.kill, redis_server.start)):
            fail()
            advice, verdict = (call("POST", f"{url}/v1/{name}", json=TURN).json() for name in ("messages", "check"))
            assert (advice["route"], advice["history_unavailable"]) == ("deescalate", True)
            assert (verdict["warn"], verdict["history_unavailable"]) == (True, True)
            for method, path in (
                ("DELETE", "v1/conversations/c"),
                ("POST", "v1/conversations/c/resolve"),
                ("GET", "v1/conversations/c"),
                ("GET", "v1/inbox"),
                ("GET", "readyz?strict=true"),
            ):
                assert call(method, f"{url}/{path}").status_code == 503
            assert call("GET", f"{url}/readyz").json() == {"status": "degraded"}
            assert call("GET", f"{url}/healthz").json() == {"status": "ok"}
            mend()
            wait_until(lambda: call("GET", f"{url}/readyz").json() == {"status": "ok"})
            wait_until(lambda: not call("POST", f"{url}/v1/messages", json=TURN).json()["history_unavailable"])


def test_a_forked_worker_can_exit():
    program = "import os, signal, emoguard; child = os.fork(); signal.alarm(30); child and exit(bool(os.wait()[1]))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_benchmark_runs():
    script = Path(__file__).parents[2] / "benchmarks" / "http_checks.py"
    command = [sys.executable, script, "--requests", "100", "--conversations", "5"]
    assert "100 requests, 16 clients, 0 errors" in subprocess.run(command, capture_output=True, text=True).stdout
