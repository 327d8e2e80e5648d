"""What only the Redis store does: its format, its keys, and outages."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from stores.redis_server import wait_until

from emoguard import Guard, InputError, RedisStore, StoreError, fault_counts
from emoguard.cli import main
from emoguard.store import StillDownError

ANGRY = "you are a useless idiot"
KEY = "emoguard:conversation:c"
FORMAT_1 = (
    b'{"format":1,"people":{"ann":["user",[["7",123,1000.0,["angry",0.8],[0.0,"steady",0,"calm"]]],'
    b'[0.8,"rising",2,"angry"],0,false,[1000.0,0.6,"deescalate",-80.0]]},'
    b'"turns":[["ann","7","where is it","ann"]],"at":1000.0}'
)


@pytest.fixture
def guard(scorer, redis_server):
    return Guard(scorer, store=RedisStore(redis_server.url, timeout=30, retry_after=0))


def test_format_1_is_read_and_written(guard, redis_server):
    redis_server.client.set(KEY, FORMAT_1)
    guard.store.update("c", lambda stored: (stored, None))
    assert redis_server.client.get(KEY) == FORMAT_1
    assert [(entry.speaker, entry.priority) for entry in guard.inbox()] == [("ann", 0.6)]
    assert guard.observe(ANGRY, "c", "ann", at=1001).escalated


@pytest.mark.parametrize(
    ("record", "cause"),
    [(b'{"format":2}', "format 2"), (b"private words", "damaged"), (b'{"format":1,"people":3}', "damaged")],
)
def test_a_newer_or_damaged_record_is_refused_and_left_alone(guard, redis_server, caplog, record, cause):
    guard.observe(ANGRY, "c")
    guard.observe(ANGRY, "sound")
    redis_server.client.set(KEY, record)
    with pytest.raises(StoreError, match=cause):
        guard.mood("c")
    assert guard.observe(ANGRY, "c").history_unavailable
    assert [entry.conversation for entry in guard.inbox(1)] == ["sound"]
    assert redis_server.client.get(KEY) == record
    assert cause in caplog.text
    assert "private" not in caplog.text


def test_every_key_expires_and_forgetting_leaves_none(guard, redis_server):
    for _ in range(3):
        guard.observe(ANGRY, "c")
    assert [0 < redis_server.client.ttl(key) <= 86_400 for key in redis_server.client.scan_iter()] == [True] * 4
    guard.forget("c")
    guard.check(ANGRY, "other")
    guard.resolve("other")
    assert redis_server.client.keys() == []


def test_writing_clears_expired_conversations_out_of_the_inbox(guard, redis_server):
    guard.observe(ANGRY, "lasting")
    Guard(guard.scorer, store=RedisStore(redis_server.url, ttl=0.01, timeout=30)).observe(ANGRY, "c")
    wait_until(lambda: not redis_server.client.exists(KEY))
    guard.observe(ANGRY, "lasting")
    assert redis_server.client.zrange("emoguard:inbox", 0, -1) == [b"lasting"]


def test_prefixes_keep_bots_apart(guard, redis_server):
    guard.observe(ANGRY, "c")
    other = Guard(guard.scorer, store=RedisStore(redis_server.url, prefix="other", timeout=30))
    assert (other.moods("c"), other.inbox()) == ({}, [])


def test_a_change_is_run_again_when_another_writer_comes_first(guard, redis_server):
    rival, seen = Guard(guard.scorer, store=RedisStore(redis_server.url, timeout=30)), []

    def change(stored):
        seen.append(list(stored.people))
        if len(seen) == 1:
            rival.observe(ANGRY, "c", "bob")
        return stored, "done"

    assert guard.store.update("c", change) == "done"
    assert seen == [[], ["bob"]]
    assert list(guard.moods("c")) == ["bob"]


@pytest.mark.parametrize(("fail", "mend"), [("kill", "start"), ("hang", "resume")])
def test_an_outage_is_admitted_and_then_forgotten(scorer, redis_server, caplog, fail, mend):
    guard = Guard(scorer, store=RedisStore(redis_server.url, timeout=0.2, retry_after=0.05))
    wait_until(lambda: not guard.observe(ANGRY, "before").history_unavailable)
    getattr(redis_server, fail)()
    verdict, advice = guard.check(ANGRY, "c"), guard.observe(ANGRY, "c")
    assert (verdict.warn, verdict.history_unavailable) == (True, True)
    assert (advice.route, advice.history_unavailable) == ("deescalate", True)
    assert guard.observe(ANGRY, "c", context=[]).history_unavailable
    assert not guard.check(ANGRY).history_unavailable
    for call in (guard.forget, guard.resolve, guard.mood, lambda _: guard.inbox()):
        with pytest.raises(StoreError):
            call("c")
    assert "fault in store" in caplog.text
    assert "idiot" not in caplog.text

    getattr(redis_server, mend)()
    wait_until(lambda: not guard.observe(ANGRY, "c", message_id=1).history_unavailable)
    wait_until(lambda: guard.observe(ANGRY, "c", message_id=2).mood.streak == 2)


def test_a_hung_redis_is_waited_for_once_and_not_for_every_message(scorer, redis_server):
    guard = Guard(scorer, store=RedisStore(redis_server.url, timeout=0.05, retry_after=3600))
    redis_server.hang()
    before = fault_counts().get("store", 0)
    guard.observe(ANGRY, "c")
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda key: guard.observe(ANGRY, key).history_unavailable, range(20)))
    assert fault_counts()["store"] == before + 1
    with pytest.raises(StillDownError):
        guard.forget("c")


def test_a_restart_between_messages_goes_unnoticed(guard, redis_server):
    guard.observe(ANGRY, "c")
    redis_server.kill()
    redis_server.start()
    assert not guard.observe(ANGRY, "c").history_unavailable


def test_a_full_redis_is_admitted(guard, redis_server):
    redis_server.client.config_set("maxmemory", 1)
    assert guard.observe(ANGRY, "c").history_unavailable


def test_a_wrong_password_is_named_but_not_shown(guard, redis_server):
    redis_server.client.config_set("requirepass", "right")
    store = RedisStore(redis_server.url.replace("//", "//:hunter2@"), timeout=30)
    with pytest.raises(StoreError, match="Authentication") as refusal:
        store.load("c")
    assert "hunter2" not in f"{refusal.value} {store!r}"


@pytest.mark.parametrize("form", ["hunter2", "redis://127.0.0.1:hunter2", "{url}?hunter2=1"])
def test_a_bad_url_is_refused_at_once(redis_server, form):
    with pytest.raises(InputError, match="Redis URL") as refusal:
        RedisStore(form.format(url=redis_server.url))
    assert "hunter2" not in str(refusal.value)


def test_commands_for_trying_things_out_never_touch_redis(redis_server, monkeypatch, tmp_path):
    (messages := tmp_path / "messages.txt").write_text(f"{ANGRY}\n")
    monkeypatch.setenv("EMOGUARD_REDIS_URL", redis_server.url)
    with messages.open() as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        assert [main(["chat"]), main(["check", ANGRY]), main(["score", str(messages)])] == [0, 1, 0]
    assert redis_server.client.info("stats")["total_connections_received"] == 1  # this test's own


def test_the_telegram_command_shares_its_conversations(guard, redis_server, monkeypatch):
    monkeypatch.setenv("EMOGUARD_REDIS_URL", f"{redis_server.url}?socket_timeout=30")
    monkeypatch.setenv("EMOGUARD_TELEGRAM_TOKEN", "123456:" + "a" * 35)
    monkeypatch.setattr("emoguard.adapters.telegram.bot.running.poll", lambda given, _: given.observe(ANGRY, "c"))
    assert main(["telegram"]) == 0
    assert guard.mood("c").streak == 1


def test_redis_is_optional():
    program = "import sys; sys.modules['redis'] = None; import emoguard.cli; emoguard.RedisStore('')"
    assert (
        'pip install ".[redis]"'
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
