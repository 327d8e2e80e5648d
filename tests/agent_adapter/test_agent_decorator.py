import asyncio
import inspect

import pytest
from agent_samples import ANGRY, CALM, CHEERFUL, DEESCALATE, PLAIN, RUDE, SAD, bot, chat, notes_in, user

from emoguard import InputError
from emoguard.tone import CORRECTIONS, REPLACEMENTS

WHOLE = ["sync", "async", "returns_awaitable"]
STREAMS = ["generator", "async_generator", "returns_generator", "awaits_generator"]


def agent_of(kind, *drafts):
    """A reply function that gives each draft in turn and adds it to its list, and the prompts that it saw."""
    prompts, remaining = [], list(drafts)

    def sync(messages, ticket=None):
        prompts.append(list(messages))
        messages.append(bot(draft := remaining.pop(0)))
        if isinstance(draft, Exception):
            raise draft
        return draft

    async def coroutine(messages, ticket=None):
        return sync(messages)

    def generator(messages, ticket=None):
        draft = sync(messages)
        yield from (draft[:7], draft[7:])

    async def async_generator(messages, ticket=None):
        for chunk in generator(messages):
            yield chunk

    async def awaits_generator(messages, ticket=None):
        return async_generator(messages)

    kinds = {
        "sync": sync,
        "async": coroutine,
        "returns_awaitable": lambda messages: coroutine(messages),
        "generator": generator,
        "async_generator": async_generator,
        "returns_generator": lambda messages: generator(messages),
        "awaits_generator": awaits_generator,
    }
    return kinds[kind], prompts


def text_of(result):
    async def settle(result):
        if inspect.isawaitable(result):
            result = await result
        return "".join([chunk async for chunk in result] if inspect.isasyncgen(result) else result)

    return asyncio.run(settle(result))


@pytest.mark.parametrize("kind", WHOLE + STREAMS)
def test_it_guides_and_reports_and_keeps_the_kind_of_function(make_hook, kind):
    told, history = [], chat(ANGRY)
    agent, prompts = agent_of(kind, RUDE)
    wrapped = make_hook(on_misfit=told.append)(agent)
    assert text_of(wrapped(history)) == RUDE
    assert DEESCALATE in prompts[0][-1]["content"]
    assert [(review.problem, review.action) for review in told] == [("heated", "report")]
    assert history == [user(ANGRY), bot(RUDE)]
    for is_kind in (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction):
        assert is_kind(wrapped) == is_kind(agent)
    assert inspect.signature(wrapped) == inspect.signature(agent)


@pytest.mark.parametrize("kind", WHOLE + STREAMS)
def test_retry_and_replace(make_hook, kind):
    agent, prompts = agent_of(kind, CHEERFUL, PLAIN, CHEERFUL)
    history = chat(SAD)
    assert text_of(make_hook(action="retry")(buffer=True)(agent)(history)) == PLAIN
    assert CORRECTIONS["cheerful"] in prompts[1][-1]["content"] and prompts[1][:-1] == chat(SAD)
    assert history == [user(SAD), bot(PLAIN)]
    assert text_of(make_hook(action="replace")(buffer=True)(agent)(chat(SAD))) == REPLACEMENTS["comfort"]


@pytest.mark.parametrize("action", ["retry", "replace"])
@pytest.mark.parametrize("kind", STREAMS)
def test_a_stream_that_is_not_buffered_is_only_reported(make_hook, kind, action):
    told = []
    agent, prompts = agent_of(kind, RUDE)
    assert text_of(make_hook(action=action, on_misfit=told.append)(agent)(chat(CALM))) == RUDE
    assert len(prompts) == 1 and [review.action for review in told] == ["report"]


def test_a_stream_is_not_held_back_and_can_be_closed(hook):
    events = []

    @hook
    def reply(messages):
        try:
            yield "first"
            events.append("went on")
        finally:
            events.append("closed")

    stream = reply(chat(CALM))
    assert next(stream) == "first"
    stream.close()
    assert events == ["closed"]


@pytest.mark.parametrize("kind", ["sync", "async", "generator", "async_generator"])
def test_a_handover_can_answer_in_place_of_the_agent(make_hook, kind):
    agent, prompts = agent_of(kind, PLAIN)
    wrapped = make_hook(on_handover=lambda turn: f"Ticket {turn.context['ticket']}")(agent)
    assert text_of(wrapped(chat(ANGRY, ANGRY, ANGRY), ticket=7)) == "Ticket 7"
    assert prompts == []
    assert text_of(wrapped(chat(ANGRY, ANGRY, ANGRY, ANGRY), ticket=7)) == PLAIN


@pytest.mark.parametrize("callback", [lambda turn: None, lambda turn: {"id": 7}, lambda turn: 1 / 0])
def test_otherwise_the_agent_answers(make_hook, callback):
    agent, prompts = agent_of("sync", PLAIN)
    assert make_hook(on_handover=callback)(agent)(chat(ANGRY, ANGRY, ANGRY)) == PLAIN
    assert "needs a person" in prompts[0][-1]["content"]


def test_an_async_callback_needs_an_async_function(make_hook, caplog):
    async def hand_over(turn):
        return "One moment."

    hook, history = make_hook(on_handover=hand_over), chat(ANGRY, ANGRY, ANGRY)
    assert text_of(hook(agent_of("async")[0])(history)) == "One moment."
    assert hook(agent_of("sync", PLAIN)[0])(history) == PLAIN
    assert "needs an async caller" in caplog.text


@pytest.mark.parametrize("kind", WHOLE + STREAMS)
def test_the_agents_own_error_reaches_its_caller(hook, kind):
    with pytest.raises(TimeoutError):
        text_of(hook(agent_of(kind, TimeoutError())[0])(chat(ANGRY)))


def test_the_messages_may_be_any_parameter(hook):
    class Bot:
        @hook
        def method(self, history):
            return notes_in(history)

    assert Bot().method(history=chat(ANGRY)) == 1
    assert hook(lambda user_id, messages: notes_in(messages))(7, chat(ANGRY)) == 1
    assert hook(argument="prompt")(lambda user_id, *, prompt: notes_in(prompt))(7, prompt=ANGRY) == 1
    with pytest.raises(InputError, match="no parameter named 'prompt'"):
        hook(argument="prompt")(lambda messages: "")
    with pytest.raises(InputError, match="needs a named parameter"):
        hook(lambda *args: "")


def test_after_a_failed_retry_the_history_holds_the_first_draft(make_hook):
    history, (agent, prompts) = chat(SAD), agent_of("sync", CHEERFUL)
    assert make_hook(action="retry")(agent)(history) == CHEERFUL
    assert len(prompts) == 2 and history == [user(SAD), bot(CHEERFUL)]


def test_a_function_may_trim_its_history(hook):
    history = chat(CALM, ANGRY)
    hook(lambda messages: messages.pop(0))(history)
    assert history == [bot(), user(ANGRY)]


def test_a_message_past_the_limit_reaches_the_agent_unchanged(hook):
    agent, prompts = agent_of("sync", PLAIN)
    assert hook(agent)(chat(ANGRY * 5000)) == PLAIN
    assert prompts == [chat(ANGRY * 5000)]
