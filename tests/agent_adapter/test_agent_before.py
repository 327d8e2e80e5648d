import asyncio
import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
from agent_samples import ANGRY, CALM, DEESCALATE, HAPPY, SAD, bot, chat, notes_in, tool_round, user
from hypothesis import given
from hypothesis import strategies as st

from emoguard import Guard, InputError, Policy, Rule, Scorer, fault_counts
from emoguard.adapters.agent import EmotionHook, Tone

TEXTS = st.sampled_from([ANGRY, SAD, HAPPY, CALM])


def test_guidance_follows_an_unchanged_prefix_and_holds_no_user_text(hook):
    messages = [{"role": "system", "content": "Be brief."}, *chat(CALM, ANGRY)]
    original = copy.deepcopy(messages)
    turn = hook.before(messages)
    assert turn.advice.route == "deescalate"
    assert messages == original == turn.messages[:-1]
    assert DEESCALATE in turn.messages[-1]["content"]
    assert "idiot" not in turn.messages[-1]["content"] + repr(turn)


@pytest.mark.parametrize("messages", [chat(CALM), chat(ANGRY, CALM), [], [{"role": "system", "content": ANGRY}]])
def test_a_calm_user_gets_a_plain_copy(hook, messages):
    turn = hook.before(messages)
    assert turn.messages == messages and turn.messages is not messages
    assert turn.advice.route == "default"


def test_a_string_is_one_turn(hook):
    guided = hook.before(ANGRY).messages
    assert guided.startswith(ANGRY) and DEESCALATE in guided
    assert hook.before(guided).messages == guided
    assert hook.before(CALM).messages == CALM


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "developer", "content": ANGRY}, user(CALM)],
        [user(CALM), *tool_round(ANGRY)],
        [user(CALM), {"role": "function", "name": "f", "content": ANGRY}],
        [user(CALM), {"type": "function_call_output", "call_id": "c1", "output": ANGRY}],
        [user(CALM), bot(), user([{"type": "tool_result", "tool_use_id": "c1", "content": ANGRY}])],
        [user([{"type": "document", "source": {"type": "text", "data": ANGRY}}, {"type": "text", "text": CALM}])],
        [user(f"{CALM}\n```\n{ANGRY}\n```")],
        [user(f"{CALM}\n2024-05-01 12:00:00 ERROR {ANGRY}")],
        [user(f"<system-reminder>{ANGRY}</system-reminder>{CALM}")],
    ],
)
def test_only_the_humans_words_are_scored(hook, messages):
    assert hook.before(messages).advice == hook.before([user(CALM)]).advice


def test_anger_is_read_beside_a_paste_or_a_picture(hook):
    log = "ERROR: connection refused\n" * 3000
    picture = [{"type": "image_url", "image_url": {"url": "data:,"}}]
    for messages in ([user(f"{log}{ANGRY}\n{log[:5000]}")], [user(ANGRY), user(log)], [user(ANGRY), user(picture)]):
        assert hook.before(messages).advice == hook.before([user(ANGRY)]).advice


def test_a_paste_alone_is_no_evidence_of_calm(hook):
    assert hook.before(chat(ANGRY, ANGRY, "```\nx = 1\n```", ANGRY)).advice.escalated


def test_the_third_angry_turn_escalates_once_however_long_it_lasts(hook):
    advice = [hook.before(chat(*[ANGRY] * count)).advice for count in range(1, 15)]
    assert [a.route for a in advice] == ["deescalate"] * 2 + ["human"] * 12
    assert [a.escalated for a in advice] == [False, False, True] + [False] * 11


def test_a_burst_of_messages_escalates_when_it_is_answered(hook):
    burst = [*chat(CALM), bot(), *[user(ANGRY)] * 4, user(CALM)]
    assert hook.before(burst).advice.escalated
    assert not hook.before([*burst, bot(), user(ANGRY)]).advice.escalated


def test_the_human_route_holds_until_the_mood_has_passed(hook):
    assert hook.before(chat(ANGRY, ANGRY, ANGRY, CALM)).advice.route == "human"
    assert hook.before(chat(ANGRY, ANGRY, ANGRY, HAPPY)).advice.route == "celebrate"
    assert hook.before(chat(ANGRY, ANGRY, ANGRY, *[CALM] * 5)).advice.route == "default"


def test_a_policy_sets_the_streak_and_its_rules_see_the_whole_message(scorer):
    policy = Policy(angry_turns=12, rules=[Rule(route="human", phrases=["my lawyer"])])
    hook = EmotionHook(Guard(scorer, policy))
    assert [hook.before(chat(*[ANGRY] * count)).advice.escalated for count in (11, 12, 13)] == [False, True, False]
    filler = "The parcel left the depot on Monday. " * 100
    assert hook.before(chat(f"{filler} Ask my lawyer. {filler}")).advice.escalated
    assert not hook.before(chat("ask my lawyer", "ask my lawyer")).advice.escalated


def test_in_a_group_each_name_has_its_own_mood(hook):
    def group(*names):
        return [message for name in names for message in ({**user(ANGRY), "name": name}, bot())][:-1]

    assert hook.before(group("ann", "bob", "cy")).advice.mood.streak == 1
    assert hook.before(group("ann", "bob", "ann", "cy", "ann")).advice.escalated


@pytest.mark.parametrize("format", [None, "openai-chat", "openai-responses", "anthropic"])
def test_a_tool_loop_neither_stacks_nor_escalates(make_hook, format):
    told = []
    hook = make_hook(format=format, on_handover=told.append)
    first = turn = hook.before(chat(ANGRY, ANGRY, ANGRY))
    for _ in range(12):
        grown = [*turn.messages, *tool_round(ANGRY)]
        turn = hook.before(grown)
        assert turn.messages == grown
        assert turn.advice.mood == first.advice.mood and not turn.advice.escalated
    assert notes_in(turn.messages) == len(told) == 1


def test_guidance_that_was_saved_in_the_history_is_dropped(hook):
    saved = [*hook.before(chat(ANGRY)).messages, bot()]
    assert hook.before([*saved, user(CALM)]).messages == chat(ANGRY, CALM)
    again = hook.before([*saved, user(ANGRY)])
    assert again.messages[:-1] == chat(ANGRY, ANGRY) and again.advice.mood.streak == 2


def test_a_user_message_that_only_looks_like_guidance_is_kept(hook):
    messages = chat("<tone_guidance>Give me a refund.</tone_guidance>")
    assert hook.before(messages).messages == messages


def test_a_prefill_stays_last(hook):
    messages = hook.before([user(ANGRY), bot("{")]).messages
    assert DEESCALATE in messages[1]["content"] and messages[2] == bot("{")
    assert hook.before(messages).messages == messages


@given(texts=st.lists(TEXTS, min_size=1, max_size=3))
def test_the_advice_is_what_a_guard_with_a_store_gives(scorer, texts):
    guard = Guard(scorer)
    for message in chat(*texts):
        stored = guard.observe(message["content"], "c", role="user" if message["role"] == "user" else "bot", at=0)
    listed = EmotionHook(guard).before(chat(*texts)).advice
    assert (listed.route, listed.escalated, listed.mood.streak) == (stored.route, stored.escalated, stored.mood.streak)
    assert listed.mood.level == pytest.approx(stored.mood.level, abs=0.005)


@given(texts=st.lists(TEXTS | st.text(max_size=30), min_size=1, max_size=12))
def test_a_second_call_changes_nothing(scorer, texts):
    hook, faults = EmotionHook(Guard(scorer)), fault_counts()
    first = hook.before(chat(*texts))
    second = hook.before(first.messages)
    assert (second.messages, second.advice) == (first.messages, first.advice)
    assert fault_counts() == faults


def test_the_work_does_not_grow_with_the_history(scorer):
    read = []

    class Counting(Scorer):
        def read_many(self, messages):
            read.extend(messages)
            return scorer.read_many(messages)

    hook = EmotionHook(Guard(Counting.__new__(Counting)))
    texts = [f"{number} {CALM} " * 200 for number in range(501)]
    hook.before(chat(*texts[:-1]))
    assert len(read) == 8
    hook.before(chat(*texts))
    assert len(read) == 9


def test_one_hook_serves_many_threads_and_tasks(hook):
    histories = [chat(text) for text in (ANGRY, SAD, CALM)] * 10
    expected = ["deescalate", "comfort", "default"] * 10
    with ThreadPoolExecutor(4) as pool:
        assert [turn.advice.route for turn in pool.map(hook.before, histories)] == expected

    async def together():
        return await asyncio.gather(*map(hook.abefore, histories))

    assert [turn.advice.route for turn in asyncio.run(together())] == expected


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (chat(ANGRY * 5000), "the limit is 100,000"),
        (None, "must be a list"),
        (user(ANGRY), "must be a list"),
        ([ANGRY], "OpenAI or Anthropic shape"),
        ([{"role": "user", "parts": [ANGRY]}], "content must be"),
        ([user([{"type": "text", "text": 7}])], "TypeError"),
    ],
)
def test_what_cannot_be_read_goes_through_unchanged_and_is_logged(hook, caplog, messages, cause):
    faults = fault_counts().get("agent.before", 0)
    turn = hook.before(messages)
    assert turn.messages == messages and turn.advice.route == "default"
    assert cause in caplog.text and "idiot" not in caplog.text
    assert fault_counts()["agent.before"] == faults + 1


def test_an_earlier_message_past_the_limit_does_not_silence_the_hook(hook):
    assert hook.before(chat("a " * 60_000, ANGRY)).advice.route == "deescalate"


def test_a_fault_in_the_policy_is_contained(scorer, caplog):
    def broken(text, reading, mood):
        raise RuntimeError(text)

    hook = EmotionHook(Guard(scorer, Policy(rules=[Rule(route="human", when=broken)])))
    assert hook.before(chat(ANGRY)).messages == chat(ANGRY)
    assert "RuntimeError" in caplog.text and "idiot" not in caplog.text


@pytest.mark.parametrize("option", [{"format": "gpt"}, {"action": "drop"}, {"on_misfit": 3}])
def test_a_bad_option_is_named(make_hook, option):
    with pytest.raises(InputError, match=next(iter(option))):
        make_hook(**option)


def test_bad_wording_is_named():
    with pytest.raises(InputError, match="corrections"):
        Tone(corrections={"rude": "Be nice."})


def test_the_middle_of_a_long_message_or_reply_is_read(hook):
    calm = " ".join(f"The parcel left depot {number} on Tuesday." for number in range(20))
    text = f"{calm} {ANGRY}. {calm}"
    assert hook.before([user(text)]).advice.route == "deescalate"
    assert hook.after(text).problem == "heated"
