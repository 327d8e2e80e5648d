"""What every store must do, checked against both."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from stores.redis_server import wait_until

from emoguard import Guard, InputError, MemoryStore, Policy, RedisStore
from emoguard.conversation import Conversation

ANGRY, SAD, CALM = "you are a useless idiot", "I feel so sad and lonely", "what time do you open?"


@pytest.fixture(params=["memory", "redis"])
def make_store(request):
    if request.param == "memory":
        return MemoryStore
    return partial(RedisStore, request.getfixturevalue("redis_server").url, timeout=30)


@pytest.fixture
def guard(scorer, make_store):
    return Guard(scorer, store=make_store())


def waiting(guard, **options):
    return [entry.conversation for entry in guard.inbox(**options)]


def test_an_unknown_conversation_is_empty(guard):
    assert guard.store.load("nobody") == Conversation()
    assert guard.moods("nobody") == {}
    assert guard.inbox() == []


def test_turns_add_up_to_one_escalation(guard):
    advices = [guard.observe(ANGRY, "c", "ann") for _ in range(4)]
    assert [advice.escalated for advice in advices] == [False, False, True, False]
    assert not any(advice.history_unavailable for advice in advices)
    assert guard.mood("c", "ann").streak == 4
    assert guard.mood("other", "ann").streak == 0


def test_a_retry_counts_once(guard):
    for _ in range(3):
        guard.observe(ANGRY, "c", "ann", message_id=1)
    assert guard.mood("c", "ann").streak == 1


def test_a_change_that_fails_stores_nothing(guard):
    guard.observe(ANGRY, "c")
    before = guard.store.load("c")
    with pytest.raises(ZeroDivisionError):
        guard.store.update("c", lambda stored: (Conversation(), 1 / 0))
    assert guard.store.load("c") == before


def test_threads_lose_no_turn(guard):
    with ThreadPoolExecutor(8) as pool:
        advices = list(pool.map(lambda _: guard.observe(ANGRY, "c", context=[]), range(80)))
    assert sorted(advice.mood.streak for advice in advices) == list(range(1, 81))


def test_forgetting_a_speaker_leaves_the_others(guard):
    guard.observe(ANGRY, "c", "ann")
    guard.observe(CALM, "c", "bob")
    guard.forget("c", "ann")
    assert list(guard.moods("c")) == [entry.speaker for entry in guard.inbox()] == ["bob"]
    guard.forget("c")
    assert guard.store.load("c") == Conversation()
    assert guard.inbox() == []


def test_a_conversation_expires_from_the_store_and_the_inbox(scorer, make_store):
    guard = Guard(scorer, store=make_store(ttl=0.05))
    guard.observe(ANGRY, "c")
    wait_until(lambda: guard.store.load("c") == Conversation())
    assert guard.inbox() == []


names = st.text(st.characters(), min_size=1, max_size=5)
turns = st.tuples(
    st.sampled_from([ANGRY, SAD, CALM, "", "half an emoji \ud83d"]),
    st.sampled_from(["ann", "b:ob\ud800", "\0"]),
    st.sampled_from(["user", "user", "bot", "staff"]),
    st.none() | st.integers(0, 2),
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(key=names, turns=st.lists(turns, max_size=8))
def test_a_conversation_comes_back_as_it_was_stored(guard, key, turns):
    reference = Guard(guard.scorer)
    guard.forget(key)
    for at, (text, speaker, role, message_id) in enumerate(turns):
        options = {"role": role, "message_id": message_id, "at": 1000.1 + at}
        assert guard.observe(text, key, speaker, **options) == reference.observe(text, key, speaker, **options)
    assert guard.store.load(key) == reference.store.load(key)
    assert (key in waiting(guard)) == (key in waiting(reference))


def test_the_inbox_puts_the_most_upset_first(guard):
    guard.observe(CALM, "calm")
    guard.observe(ANGRY, "angry", "ann")
    for _ in range(3):
        guard.observe(ANGRY, "furious")
    assert waiting(guard) == ["furious", "angry", "calm"]
    assert waiting(guard, limit=2) == ["furious", "angry"]
    assert waiting(guard, escalated=True) == ["furious"]
    entry = asyncio.run(guard.ainbox())[1]
    assert (entry.speaker, entry.route, entry.mood.feeling) == ("ann", "deescalate", "angry")


def test_a_calm_conversation_is_not_starved(guard):
    guard.observe(CALM, "calm", at=time.time() - 1801)
    guard.observe(CALM, "calm")  # writing again must not send it to the back
    for _ in range(5):
        guard.observe(ANGRY, "furious")
    assert waiting(guard) == ["calm", "furious"]
    assert guard.inbox()[0].waited >= 1801


def test_the_policy_sets_the_head_start(scorer, make_store):
    guard = Guard(scorer, Policy(inbox_head_start=0), make_store())
    guard.observe(CALM, "calm", at=1000)
    guard.observe(ANGRY, "angry", at=1001)
    assert waiting(guard) == ["calm", "angry"]


def test_staff_or_resolving_ends_a_wait_and_the_bot_does_not(guard):
    for key in ("bot", "staff", "resolved"):
        for _ in range(3):
            guard.observe(ANGRY, key, "ann")
    guard.observe("Sorry", "bot", role="bot")
    guard.observe("Sorry", "staff", "sam", role="staff")
    guard.resolve("resolved")
    assert waiting(guard) == waiting(guard, escalated=True) == ["bot"]
    guard.observe(CALM, "staff", "ann")
    assert sorted(waiting(guard, escalated=True)) == ["bot", "staff"]


def test_retries_and_edits_neither_start_nor_end_a_wait(guard):
    guard.observe(CALM, "c", "ann", message_id=1)
    guard.observe("At nine", "c", "sam", role="staff", message_id=2)
    guard.observe(CALM, "c", "ann", message_id=1)
    guard.observe("when do you open?", "c", "ann", message_id=1)
    assert waiting(guard) == []
    guard.observe(CALM, "c", "ann", message_id=3)
    guard.observe("At nine", "c", "sam", role="staff", message_id=2)
    guard.observe("At ten", "c", "sam", role="staff", message_id=2)
    guard.observe(ANGRY, "c", "ann", message_id=3)
    assert [entry.route for entry in guard.inbox()] == ["deescalate"]


def test_the_inbox_refuses_a_bad_limit(guard):
    with pytest.raises(InputError, match="limit"):
        guard.inbox(0)
