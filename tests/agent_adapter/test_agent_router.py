import asyncio

import pytest
from agent_samples import ANGRY, CALM, PLAIN, SAD

from emoguard import InputError
from emoguard.adapters.agent import Router, Tone
from emoguard.tone import OPENERS


def test_a_route_finds_its_handler_or_the_default(guard):
    router = Router({"default": PLAIN, "deescalate": lambda text, advice: (text, advice.route)}, guard)
    assert [router.reply(text) for text in (CALM, SAD, ANGRY)] == [PLAIN, PLAIN, (ANGRY, "deescalate")]
    assert router.reply(f"{CALM}\n```\n{ANGRY}\n```") == PLAIN


def test_openers_fit_the_route(guard):
    router = Router({"default": PLAIN}, guard, openers=True, tone=Tone(openers={"comfort": "Oh no."}))
    assert [router.reply(text) for text in (CALM, SAD, ANGRY)] == [
        PLAIN,
        f"Oh no. {PLAIN}",
        f"{OPENERS['deescalate']} {PLAIN}",
    ]


def test_a_conversation_reaches_a_person_until_it_is_resolved(guard):
    router = Router({"default": PLAIN, "human": "Wait."}, guard)
    assert [router.reply(ANGRY, "c", message_id=number) for number in (1, 2, 2, 3)] == [PLAIN] * 3 + ["Wait."]
    assert router.reply(ANGRY, "other") == PLAIN
    router.guard.resolve("c")
    assert router.reply(CALM, "c") == PLAIN


def test_handlers_may_be_async(guard):
    async def handler(text, advice):
        return PLAIN

    router = Router({"default": handler}, guard, openers=True)
    assert asyncio.run(router.areply(SAD, "c")) == f"{OPENERS['comfort']} {PLAIN}"


def test_a_message_past_the_limit_goes_to_the_default(guard, caplog):
    router = Router({"default": lambda text, advice: len(text), "deescalate": "Sorry."}, guard)
    assert router.reply(ANGRY * 5000) == len(ANGRY) * 5000
    assert "agent.router" in caplog.text


@pytest.mark.parametrize(
    ("handlers", "cause"),
    [({"comfort": ""}, "include 'default'"), ({"default": "", "angry": ""}, "a route"), ({"default": 3}, "a string")],
)
def test_bad_handlers_are_named(guard, handlers, cause):
    with pytest.raises(InputError, match=cause):
        Router(handlers, guard)
