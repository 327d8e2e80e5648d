import asyncio
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoguard import Guard, InputError, MemoryStore, Mood
from emoguard.conversation import KEPT_TURNS, LEDGER_ENTRIES, MAX_SPEAKERS

ANGRY, SAD, HAPPY = "you are a useless idiot", "I feel so sad and lonely", "I am so happy today!"
AFRAID, CALM, FOREIGN = "I'm really scared and worried", "what time do you open?", "ты полный идиот"
NOW = 1_800_000_000


def context(guard, speaker, role="user"):
    return [turn.text for turn in guard.store.load("c").context_for(speaker, role)]


@pytest.mark.parametrize(
    ("text", "route"),
    [(ANGRY, "deescalate"), (SAD, "comfort"), (AFRAID, "reassure"), (HAPPY, "celebrate"), (CALM, "default")],
)
def test_routes_and_guidance(guard, text, route):
    advice = guard.observe(text)
    assert advice.route == route
    assert bool(advice.guidance) == (route != "default")
    assert len(guard.store) == 0


def test_upset_people_come_first(guard):
    angry, sad, calm = (guard.observe(text).priority for text in (ANGRY, SAD, CALM))
    assert 1 >= angry > sad > calm == 0


def test_check_reads_stored_turns_and_records_nothing(guard):
    assert guard.check(ANGRY, "c", "ann").warn
    assert len(guard.store) == 0
    guard.observe("I got the job", "c", "ann")
    guard.observe("Congratulations!", "c", role="bot")
    expected = guard.scorer.score("I started crying", ["I got the job", "Congratulations!"])
    assert guard.check("I started crying", "c", "ann").reading == expected
    assert guard.check("I started crying", "c", "ann", context=[]).reading == guard.scorer.score("I started crying")


@pytest.mark.parametrize("texts", [[ANGRY] * 3, [SAD, AFRAID, SAD]])
def test_the_third_upset_turn_goes_to_a_person_until_resolved(guard, texts):
    advices = []
    for text in [*texts, CALM]:
        advices.append(guard.observe(text, "c", "ann"))
        guard.observe("One moment", "c", role="bot")
    assert [advice.route == "human" for advice in advices] == [False, False, True, True]
    assert [advice.escalated for advice in advices] == [False, False, True, False]
    guard.resolve("c")
    assert guard.observe(ANGRY, "c", "ann").route == "deescalate"


def test_a_calm_turn_ends_a_streak_and_an_unread_one_does_not(guard):
    moods = [guard.observe(text, "c", "ann").mood for text in (ANGRY, FOREIGN, ANGRY, CALM)]
    assert [mood.streak for mood in moods] == [1, 1, 2, 0]
    assert [moods[0].trend, moods[3].trend] == ["rising", "easing"]


def test_mood_fades_with_time_and_the_hold_expires(guard):
    level = guard.observe(ANGRY, "c", "ann", at=datetime.fromtimestamp(NOW, UTC)).mood.level
    assert guard.mood("c", "ann", at=NOW + 1800).level == pytest.approx(level / 2)
    streaks = [guard.observe(ANGRY, "c", "ann", at=NOW + 7200 + turn).mood.streak for turn in range(3)]
    assert streaks == [1, 2, 3]
    assert guard.observe(CALM, "c", "ann", at=NOW + 20_000).route == "human"
    assert guard.observe(CALM, "c", "ann", at=NOW + 200_000).route == "default"


def test_a_retry_is_counted_once(guard):
    first = guard.observe(ANGRY, "c", "ann", message_id=1)
    assert [guard.observe(ANGRY, "c", "ann", message_id="1") for _ in range(3)] == [first] * 3
    assert context(guard, "ann") == [ANGRY]


def test_a_retry_or_edit_never_escalates_again(guard):
    for message_id in (1, 2, 3):
        guard.observe(ANGRY, "c", "ann", message_id=message_id)
    assert not guard.observe(ANGRY, "c", "ann", message_id=3).escalated
    guard.resolve("c")
    for text in (ANGRY, ANGRY + "!"):
        assert guard.observe(text, "c", "ann", message_id=3).route != "human"
    assert guard.mood("c", "ann") == Mood()


@given(st.lists(st.sampled_from([ANGRY, SAD, CALM, HAPPY, FOREIGN]), min_size=1, max_size=6), st.data())
def test_an_edit_gives_the_mood_of_having_sent_it_that_way(scorer, texts, data):
    position, replacement = data.draw(st.integers(0, len(texts) - 1)), data.draw(st.sampled_from([ANGRY, CALM]))
    edited, direct = Guard(scorer), Guard(scorer)
    for at, text in enumerate(texts):
        options = {"message_id": at, "at": NOW + 60 * at, "context": []}
        edited.observe(text, "c", "ann", **options)
        direct.observe(replacement if at == position else text, "c", "ann", **options)
    edited.observe(replacement, "c", "ann", message_id=position, at=NOW + 500, context=[])
    assert edited.mood("c", "ann", at=NOW + 600) == direct.mood("c", "ann", at=NOW + 600)
    assert context(edited, "ann") == context(direct, "ann")


def test_one_speakers_anger_is_not_anothers(guard):
    for _ in range(3):
        guard.observe(ANGRY, "c", "ann")
    advice = guard.observe(CALM, "c", "bob")
    assert (advice.route, advice.mood) == ("default", Mood())
    staff = guard.observe(ANGRY, "c", "sam", role="staff")
    assert (staff.route, staff.priority, guard.mood("c", "sam")) == ("default", 0, Mood())
    assert guard.mood("other", "ann") == Mood()


def test_a_group_gives_no_strangers_talk_as_context(guard):
    guard.observe("from ann", "c", "ann")
    guard.observe("to ann", "c", role="bot")
    for speaker in ("bob", "cy", "bob", "cy"):
        guard.observe(f"from {speaker}", "c", speaker)
    assert context(guard, "ann") == ["from ann", "to ann"]
    assert context(guard, "dee") == []
    assert context(guard, "bot", "bot") == ["from cy", "from cy"]
    guard.observe("late, to bob", "c", role="bot", to="bob")
    assert context(guard, "bob") == ["from bob", "late, to bob"]
    assert context(guard, "cy") == ["from cy", "from cy"]


def test_forget(guard):
    guard.observe(ANGRY, "c", "ann")
    guard.observe(SAD, "c", "bob")
    guard.forget("c", "ann")
    assert "idiot" not in repr(guard.store.load("c"))
    assert guard.mood("c", "ann") == Mood()
    assert guard.mood("c", "bob").feeling == "sad"
    guard.forget("c")
    guard.resolve("never seen")
    assert len(guard.store) == 0


def test_a_conversation_is_bounded(guard):
    for at in range(50):
        guard.observe("word " * 100, "c", "ann", message_id=at)
    stored = guard.store.load("c")
    assert [len(turn.text) for turn in stored.turns] == [200] * KEPT_TURNS
    assert len(stored.people["ann"].ledger) == LEDGER_ENTRIES
    for _ in range(3):
        guard.observe(ANGRY, "c", "ann")
    for speaker in range(MAX_SPEAKERS + 20):
        guard.observe("hi", "c", speaker)
    assert len(guard.store.load("c").people) == MAX_SPEAKERS
    assert guard.observe(CALM, "c", "ann").route == "human"


def test_the_store_is_bounded_in_conversations(scorer):
    guard = Guard(scorer, store=MemoryStore(max_conversations=5))
    for conversation in range(20):
        guard.observe(ANGRY, conversation)
    assert len(guard.store) == 5
    assert [guard.mood(0).streak, guard.mood(19).streak] == [0, 1]


def test_the_store_is_bounded_in_real_bytes(scorer):
    guard = Guard(scorer, store=MemoryStore(max_bytes=200_000))
    guard.observe("😀 hi " * 40)
    tracemalloc.start()
    for turn in range(1200):
        guard.observe("😀 hi " * 8 + "." * turn, turn // 6, "ann", message_id=turn)
    held = tracemalloc.get_traced_memory()[0]
    del guard
    freed = held - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 50_000 < freed <= 200_000


def test_the_store_expires(scorer):
    guard = Guard(scorer, store=MemoryStore(ttl=0.01))
    guard.observe(ANGRY, "c")
    time.sleep(0.02)
    assert (guard.mood("c"), len(guard.store)) == (Mood(), 0)


def test_threads_lose_no_turn_and_escalate_once(guard):
    with ThreadPoolExecutor(8) as pool:
        advices = list(pool.map(lambda at: guard.observe(ANGRY, "c", "ann", message_id=at // 2), range(60)))
    assert guard.mood("c", "ann").streak == 30
    assert sum(advice.escalated for advice in advices) == 1


def test_async_twins(guard):
    async def talk():
        assert (await guard.acheck(ANGRY, "c", "ann", context=["hi"])).warn
        await asyncio.gather(*(guard.aobserve(ANGRY, "c", "ann", message_id=at) for at in range(3)))
        assert (await guard.amood("c", "ann")).streak == 3
        await guard.aresolve("c")
        assert (await guard.amood("c", "ann")).streak == 0
        await guard.aforget("c")

    asyncio.run(talk())
    assert len(guard.store) == 0


@pytest.mark.parametrize(
    "options",
    [
        {"role": "admin"},
        {"conversation": ""},
        {"speaker": "x" * 300},
        {"message_id": 1.5},
        {"at": 1.8e12},
        {"at": "now"},
    ],
)
def test_bad_options_are_named_and_nothing_is_recorded(guard, options):
    with pytest.raises(InputError, match=next(iter(options))):
        guard.observe(CALM, **{"conversation": "c", **options})
    assert len(guard.store) == 0
