"""`POST /telegram`, with the real bot and a Bot API on loopback."""

import pytest
import requests
from serving import ANGRY, AUTHORIZED, KEY, emoguard_serve
from telegram_adapter.fake_bot_api import TOKEN, FakeBotApi

from emoguard import InputError
from emoguard.adapters.flask.webhook import BRIDGE

SECRET = {"X-Telegram-Bot-Api-Secret-Token": "test-secret"}


@pytest.fixture
def api(monkeypatch, tmp_path):
    with FakeBotApi() as api:
        monkeypatch.setenv("EMOGUARD_TELEGRAM_TOKEN", TOKEN)
        monkeypatch.setenv("EMOGUARD_TELEGRAM_SECRET", "test-secret")
        monkeypatch.setenv("EMOGUARD_TELEGRAM_API_URL", api.url)
        monkeypatch.setenv("EMOGUARD_TELEGRAM_STATE", str(tmp_path / "state.sqlite3"))
        yield api


@pytest.fixture
def bot_client(api, make_client):
    client = make_client(api_key=KEY)
    yield client
    client.application.extensions[BRIDGE].close()


def test_there_is_no_webhook_without_a_token(client):
    assert client.post("/telegram", json={}, headers=SECRET).status_code == 404
    assert "/telegram" not in client.get("/openapi.json").json["paths"]


def test_there_is_no_webhook_without_a_secret(api, make_client, monkeypatch):
    monkeypatch.delenv("EMOGUARD_TELEGRAM_SECRET")
    with pytest.raises(InputError, match="EMOGUARD_TELEGRAM_SECRET"):
        make_client()


def test_the_secret_takes_the_place_of_the_key(api, bot_client):
    update = api.update(inline_query={})
    for headers in ({}, AUTHORIZED, dict.fromkeys(SECRET, "wrong")):
        assert bot_client.post("/telegram", json=update, headers=headers).status_code == 403
    assert bot_client.get("/v1/inbox", headers=SECRET).status_code == 401
    assert "/telegram" in bot_client.get("/openapi.json").json["paths"]
    assert api.calls == []


def test_a_malformed_update_is_refused_without_quoting_it(bot_client):
    response = bot_client.post("/telegram", json={"update_id": 1, "message": ANGRY}, headers=SECRET)
    assert (response.status_code, "idiot" in response.text) == (400, False)


def test_an_update_that_cannot_be_taken_is_asked_for_again(api, bot_client, caplog):
    update = api.inline(ANGRY)
    api.fail("getMe")
    assert [bot_client.post("/telegram", json=update, headers=SECRET).status_code for _ in range(2)] == [503, 200]
    assert len(api.wait_for("answerInlineQuery")) == 1
    assert TOKEN not in caplog.text


def test_accepted_updates_are_answered_before_the_server_stops(api):
    with emoguard_serve(EMOGUARD_API_KEY=KEY) as url:
        for _ in range(5):
            assert requests.post(f"{url}/telegram", json=api.inline(ANGRY), headers=SECRET, timeout=60).ok
    assert len(api.called("answerInlineQuery")) == 5
