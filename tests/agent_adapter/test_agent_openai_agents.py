import asyncio

import pytest
from agent_samples import ANGRY, CALM, CHEERFUL, DEESCALATE, PLAIN, SAD, chat, notes_in
from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.run import ModelInputData
from agents.testing import ScriptedModel, assistant_message, function_call

from emoguard import InputError
from emoguard.adapters.agent.openai_agents import emotion_run_config

QUIET = RunConfig(tracing_disabled=True)


@function_tool
def look_up() -> str:
    """Look up an order."""
    return ANGRY


def agent_of(*drafts):
    call = function_call("look_up", {}, call_id="c1")
    model = ScriptedModel([[call if draft is look_up else assistant_message(draft)] for draft in drafts])
    return Agent(name="support", instructions="Be brief.", model=model, tools=[look_up])


@pytest.fixture(params=["whole", "streamed"])
def run(request):
    async def run(agent, items, hook, base=QUIET, **options):
        options["run_config"] = emotion_run_config(hook, base)
        if request.param == "whole":
            return await Runner.run(agent, items, **options)
        result = Runner.run_streamed(agent, items, **options)
        async for _ in result.stream_events():
            pass
        return result

    return lambda *args, **options: asyncio.run(run(*args, **options))


def test_each_model_call_gets_one_note_and_the_history_none(make_hook, run):
    told, agent = [], agent_of(look_up, PLAIN)
    result = run(agent, chat(ANGRY, ANGRY, ANGRY), make_hook(on_handover=told.append), context="ticket 7")
    assert [(notes_in(call.input), call.system_instructions) for call in agent.model.calls] == [(1, "Be brief.")] * 2
    assert notes_in(result.to_input_list()) == 0
    assert [turn.context for turn in told] == ["ticket 7"]


def test_a_tool_result_is_not_the_user(hook, run):
    agent = agent_of(look_up, PLAIN)
    run(agent, CALM, hook)
    assert [notes_in(call.input) for call in agent.model.calls] == [0, 0]


def test_a_session_carries_the_mood_and_no_guidance(hook, run):
    session = SQLiteSession("s")
    results = [run(agent_of(PLAIN), ANGRY, hook, session=session) for _ in range(3)]
    turns = [result.output_guardrail_results[0].output.output_info.turn for result in results]
    assert [turn.advice.mood.streak for turn in turns] == [1, 2, 3]
    assert notes_in(asyncio.run(session.get_items())) == 0
    session.close()


def test_a_reply_that_does_not_fit_is_reported(make_hook, run):
    told = []
    assert run(agent_of(CHEERFUL), SAD, make_hook(on_misfit=told.append)).final_output == CHEERFUL
    assert [review.problem for review in told] == ["cheerful"]


def test_an_existing_filter_still_runs(hook, run):
    base = RunConfig(
        tracing_disabled=True, call_model_input_filter=lambda data: ModelInputData(data.model_data.input, "Other.")
    )
    run(agent := agent_of(PLAIN), ANGRY, hook, base)
    [call] = agent.model.calls
    assert call.system_instructions == "Other." and DEESCALATE in call.input[-1]["content"]


def test_a_retry_goes_through_the_decorator(make_hook):
    hook, agent = make_hook(action="retry"), agent_of(CHEERFUL, PLAIN)
    with pytest.raises(InputError, match="decorate the function"):
        emotion_run_config(hook)

    @hook
    async def reply(items):
        return (await Runner.run(agent, items, run_config=QUIET)).final_output

    assert asyncio.run(reply(chat(SAD))) == PLAIN
