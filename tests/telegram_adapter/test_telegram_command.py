import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from fake_bot_api import ANN, STAFF, TOKEN
from telegram_samples import HEATED

from emoguard.cli import main

COMMAND = [sys.executable, "-m", "emoguard", "telegram"]


@contextmanager
def running(*options):
    """The bot must then stop cleanly on a signal, having logged neither the token nor any text."""
    with subprocess.Popen([*COMMAND, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield
            process.send_signal(signal.SIGTERM)
            log, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert "@guard_bot is running" in log
    assert TOKEN.partition(":")[2] not in log
    assert HEATED not in log


def test_polling(api, monkeypatch):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_API_URL", f"{api.url}/overridden")
    api.push(api.update(message=api.message(HEATED)))
    with running("--api-url", api.url, "--staff-chat", str(STAFF)):
        (card,) = api.wait_for("sendMessage")
    assert card["chat_id"] == STAFF
    assert card["text"].endswith(HEATED)


def test_a_webhook_takes_only_updates_with_the_secret(api, monkeypatch):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_SECRET", "s3cret")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def post(secret, update):
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret}
        return httpx.post(f"http://127.0.0.1:{port}/hook", json=update, headers=headers, timeout=60).status_code

    with running("--webhook-url", f"https://127.0.0.1:{port}/hook", "--port", str(port)):
        api.wait_for("setMyCommands")
        assert post("wrong", api.update(message=api.message("/help"))) == 403
        assert post("s3cret", {"message": HEATED}) == 400
        assert post("s3cret", api.update(message=api.message(HEATED))) == 200
        api.wait_for("sendMessage")
    assert api.called("setWebhook")[0]["secret_token"] == "s3cret"
    assert [text[:2] for text in api.texts(ANN["id"])] == ["⚠️"]


def test_a_refused_token_is_explained_and_not_shown(monkeypatch):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_TOKEN", "4242:wrong-key")
    done = subprocess.run(COMMAND, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "refused the token" in done.stderr
    assert "wrong-key" not in done.stdout + done.stderr


def test_set_webhook_only_registers(api, monkeypatch):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_SECRET", "s3cret")
    assert main(["telegram", "--set-webhook", "https://127.0.0.1/telegram"]) == 0
    assert [method for method, _ in api.calls] == ["getMe", "setWebhook"]


@pytest.mark.parametrize(
    ("secret", "url", "cause"),
    [
        ("", "https://127.0.0.1/telegram", "EMOGUARD_TELEGRAM_SECRET"),
        ("s3cret", "nowhere", "must look like"),
        ("s3cret", "http://127.0.0.1/telegram", "https url must be provided"),
    ],
)
def test_a_webhook_that_cannot_work_is_explained(monkeypatch, capsys, secret, url, cause):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_SECRET", secret)
    assert main(["telegram", "--set-webhook", url]) == 2
    assert cause.lower() in capsys.readouterr().err.lower()
