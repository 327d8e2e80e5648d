import asyncio
import contextvars

import pytest
from agent_samples import ANGRY, CALM, CHEERFUL, HAPPY, PLAIN, RUDE, SAD, bot, chat, notes_in

from emoguard import InputError
from emoguard.adapters.agent import Tone
from emoguard.tone import CORRECTIONS, OPENERS, REPLACEMENTS


@pytest.mark.parametrize(
    ("said", "reply", "problem"),
    [
        (CALM, RUDE, "heated"),
        (SAD, CHEERFUL, "cheerful"),
        (ANGRY, CHEERFUL, "cheerful"),
        (HAPPY, CHEERFUL, None),
        (CALM, CHEERFUL, None),
        (SAD, "I'm so sorry for your loss.", None),
        (ANGRY, PLAIN, None),
        (CALM, f"The test holds this string:\n```\n{RUDE}\n```", None),
    ],
)
def test_a_draft_is_judged_against_the_users_mood(hook, said, reply, problem):
    review = hook.after(reply, hook.before(chat(said)))
    assert (review.problem, review.fits, review.reply) == (problem, problem is None, reply)


def test_a_report_is_logged_and_told_without_text(make_hook, caplog):
    told = []
    hook = make_hook(on_misfit=told.append)
    review = hook.after(RUDE, hook.before(chat(CALM), context="ticket 7"))
    assert told == [review] and review.action == "report" and review.turn.context == "ticket 7"
    assert "heated" in caplog.text and "idiot" not in caplog.text + repr(review)


def test_with_no_turn_each_task_has_its_own_latest(hook):
    async def converse(said, both_asked):
        await hook.abefore(chat(said))
        await both_asked.wait()
        return (await hook.aafter(CHEERFUL)).problem

    async def together():
        barrier = asyncio.Barrier(2)
        return await asyncio.gather(converse(SAD, barrier), converse(HAPPY, barrier))

    assert asyncio.run(together()) == ["cheerful", None]
    hook.before(chat(SAD))
    assert hook.after(CHEERFUL).problem == "cheerful"
    assert [contextvars.Context().run(hook.after, reply).problem for reply in (CHEERFUL, RUDE)] == [None, "heated"]


@pytest.mark.parametrize("second", [PLAIN, CHEERFUL])
def test_a_retry_happens_once_with_a_correction(hook, second):
    prompts = []
    review = hook.after(CHEERFUL, hook.before(chat(SAD)), retry=lambda messages: prompts.append(messages) or second)
    assert (review.reply, review.retried, review.fits) == (second, True, second == PLAIN)
    [prompt] = prompts
    assert prompt[:-1] == chat(SAD) and notes_in(prompt) == 1 and CORRECTIONS["cheerful"] in prompt[-1]["content"]


def test_a_failed_retry_keeps_the_first_draft(hook, caplog):
    assert hook.after(RUDE, hook.before(chat(CALM)), retry=lambda messages: 1 / 0).reply == RUDE
    assert "ZeroDivisionError" in caplog.text


def test_a_retry_needs_its_turn(hook):
    with pytest.raises(InputError, match="retry needs it"):
        hook.after(RUDE, retry=str)


def test_a_replacement_fits_the_route_and_can_be_reworded(make_hook):
    hook = make_hook(action="replace", tone=Tone(replacements={"default": "One moment."}))
    assert hook.after(CHEERFUL, hook.before(chat(SAD))).reply == REPLACEMENTS["comfort"]
    review = hook.after(bot(RUDE), hook.before(chat(HAPPY)))
    assert (review.reply, review.draft, review.action) == (bot("One moment."), bot(RUDE), "replace")
    assert hook.after([*chat(CALM, CALM), bot(RUDE)]).reply == [*chat(CALM, CALM), bot("One moment.")]


def test_the_default_wording_passes_its_own_check(hook):
    turn = hook.before(chat(SAD))
    lines = [*REPLACEMENTS.values(), *(line for route, line in OPENERS.items() if route != "celebrate")]
    assert [line for line in lines if not hook.after(line, turn).fits] == []


@pytest.mark.parametrize("reply", [RUDE * 5000, None, 7, {"total": 3}], ids=["long", "none", "number", "data"])
def test_what_cannot_be_read_is_sent_as_it_is(make_hook, caplog, reply):
    hook = make_hook(action="replace")
    assert hook.after(reply, hook.before(chat(CALM))).reply is reply
    assert ("the limit is" in caplog.text) == isinstance(reply, str)
