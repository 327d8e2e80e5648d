import json
import logging
import multiprocessing
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_bot_api import ANN, STAFF, TOKEN

from emoguard import InputError
from emoguard.adapters.telegram import bridge as bridge_module
from emoguard.adapters.telegram.bot import BotError
from emoguard.adapters.telegram.bridge import Bridge


@pytest.fixture
def make_bridge(guard, monkeypatch, request):
    def make(**variables):
        for name, value in {"SECRET": "s3cret", **variables}.items():
            monkeypatch.setenv(f"EMOGUARD_TELEGRAM_{name}", value)
        bridge = Bridge.from_environment(guard)
        request.addfinalizer(bridge.close)
        return bridge

    return make


def test_no_token_means_no_bridge(guard, monkeypatch):
    monkeypatch.delenv("EMOGUARD_TELEGRAM_TOKEN")
    assert Bridge.from_environment(guard) is None


def test_a_secret_is_required(guard):
    with pytest.raises(InputError, match="EMOGUARD_TELEGRAM_SECRET"):
        Bridge.from_environment(guard)


def test_only_the_secret_is_accepted_and_nothing_starts(make_bridge, api):
    bridge = make_bridge()
    assert bridge.accepts("s3cret")
    assert not any(map(bridge.accepts, [None, "", "s3cre", "s3cret ", "sécret", "\udc80"]))
    assert api.calls == []


def test_close_finishes_what_many_threads_submitted(make_bridge, api):
    bridge = make_bridge(STAFF_CHAT=str(STAFF))
    updates = [api.update(message=api.message("hello", {**ANN, "id": 100 + n})) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(bridge.submit, updates + updates))
    bridge.close()
    assert len(api.sent_to(STAFF)) == 8
    assert len(api.called("getMe")) == 1
    with pytest.raises(BotError, match="closed"):
        bridge.submit(updates[0])


@pytest.mark.parametrize(
    "update",
    [
        [],
        {},
        {"update_id": "1"},
        {"update_id": 1, "message": "private words"},
        {"update_id": 1, "message": {"message_id": 1, "date": 1}},
        {"update_id": 1, "message": {"message_id": 1, "date": 1, "chat": {"id": 1, "type": "private"}, "text": 5}},
    ],
)
def test_a_malformed_update_is_refused_before_the_bot_starts(make_bridge, api, update):
    with pytest.raises(InputError, match="update") as caught:
        make_bridge().submit(update)
    assert "private words" not in str(caught.value)
    assert api.calls == []


def test_a_failed_start_is_tried_again(make_bridge, api):
    bridge, update = make_bridge(), api.update(message=api.message("/help"))
    api.fail("getMe", 502, "Bad Gateway")
    with pytest.raises(BotError, match="cannot reach"):
        bridge.submit(update)
    bridge.submit(update)
    assert api.wait_for("sendMessage")[0]["chat_id"] == ANN["id"]


def test_a_bad_state_file_is_not_blamed_on_the_update(make_bridge, api, tmp_path):
    with pytest.raises(BotError, match="state file"):
        make_bridge(STATE=str(tmp_path)).submit(api.update())


def test_a_full_queue_refuses(make_bridge, api, monkeypatch):
    monkeypatch.setattr(bridge_module, "MAX_PENDING", 0)
    with pytest.raises(BotError, match="waiting"):
        make_bridge().submit(api.update())


def test_neither_token_nor_text_is_logged_at_any_level(make_bridge, api, caplog):
    caplog.set_level(logging.DEBUG)
    refused = make_bridge(TOKEN="4242:wrong-key")
    with pytest.raises(BotError, match="refused the token") as caught:
        refused.submit(api.update())
    bridge = make_bridge(TOKEN=TOKEN, STAFF_CHAT=str(STAFF))
    api.fail("sendMessage", 400, "Bad Request: private words")
    bridge.submit(api.update(message=api.message("private words")))
    bridge.close()
    written = caplog.text + "".join(traceback.format_exception(caught.value))
    assert "fault in telegram.delivery" in written
    assert not any(secret in written for secret in ("wrong-key", TOKEN.partition(":")[2], "private words"))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_bridge_made_before_a_fork_works_after_it(make_bridge, api):
    bridge, update = make_bridge(), api.update(message=api.message("/help"))
    child = multiprocessing.get_context("fork").Process(target=lambda: (bridge.submit(update), bridge.close()))
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert len(api.sent_to(ANN["id"])) == 1


def test_a_process_that_exits_without_closing_still_scores_and_delivers(api, monkeypatch):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_SECRET", "s3cret")
    monkeypatch.setenv("EMOGUARD_TELEGRAM_STAFF_CHAT", str(STAFF))
    updates = [api.update(message=api.message("you are a useless idiot", {**ANN, "id": 100 + n})) for n in range(8)]
    host = """
import json, sys
from emoguard import Guard
from emoguard.adapters.telegram.bridge import Bridge
bridge = Bridge.from_environment(Guard())
for update in json.load(sys.stdin):
    bridge.submit(update)
"""
    done = subprocess.run([sys.executable, "-c", host], input=json.dumps(updates), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert ["Angry" in sent["text"] for sent in api.sent_to(STAFF)] == [True] * 8
