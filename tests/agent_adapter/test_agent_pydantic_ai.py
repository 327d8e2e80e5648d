import asyncio

import pytest
from agent_samples import ANGRY, CALM, CHEERFUL, DEESCALATE, PLAIN, RUDE, SAD, notes_in
from pydantic_ai import Agent, ToolReturn, models
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel

from emoguard.adapters.agent.pydantic_ai import EmotionCapability
from emoguard.tone import CORRECTIONS, REPLACEMENTS

models.ALLOW_MODEL_REQUESTS = False


def look_up() -> ToolReturn:
    """Look up an order."""
    return ToolReturn(ANGRY, content=ANGRY)


def agent_of(hook, *drafts, **options):
    prompts, remaining = [], list(drafts)

    def model(messages, info):
        prompts.append(messages)
        draft = remaining.pop(0)
        return ModelResponse([ToolCallPart("look_up", {}) if draft is look_up else TextPart(draft)])

    return Agent(FunctionModel(model), tools=[look_up], capabilities=[EmotionCapability(hook)], **options), prompts


def converse(agent, *texts, **options):
    history = None
    for text in texts:
        result = asyncio.run(agent.run(text, message_history=history, **options))
        history = result.all_messages()
    return result


def test_each_model_call_gets_one_note_and_the_history_none(make_hook):
    told = []
    agent, prompts = agent_of(
        make_hook(on_handover=told.append), PLAIN, PLAIN, look_up, PLAIN, instructions="Be brief."
    )
    result = converse(agent, ANGRY, ["you are a", "useless idiot"], ANGRY, deps="ticket 7")
    assert [notes_in(prompt) for prompt in prompts] == [1] * 4 and notes_in(result.all_messages()) == 0
    assert DEESCALATE in prompts[0][-1].parts[-1].content and prompts[0][-1].instructions == "Be brief."
    assert [turn.context.deps for turn in told] == ["ticket 7"]


def test_what_a_tool_returns_or_attaches_is_not_the_user(hook):
    agent, prompts = agent_of(hook, look_up, PLAIN)
    converse(agent, CALM)
    assert len(prompts) == 2 and notes_in(prompts) == 0


def test_mood_carries_across_runs_with_structured_output(make_hook):
    told = []
    agent = Agent(TestModel(), output_type=int, capabilities=[EmotionCapability(make_hook(on_handover=told.append))])
    converse(agent, ANGRY, ANGRY, ANGRY, ANGRY)
    assert [turn.advice.mood.streak for turn in told] == [3]


@pytest.mark.parametrize("second", [PLAIN, CHEERFUL])
def test_a_retry_happens_once_and_leaves_no_trace(make_hook, second):
    agent, prompts = agent_of(make_hook(action="retry"), CHEERFUL, second, retries=0)
    result = converse(agent, SAD)
    assert result.output == second and len(result.all_messages()) == 2
    assert CORRECTIONS["cheerful"] in prompts[1][-1].parts[-1].content and notes_in(prompts[1]) == 1


def test_a_replacement_is_what_is_saved(make_hook):
    result = converse(agent_of(make_hook(action="replace"), CHEERFUL)[0], SAD)
    assert result.output == result.all_messages()[-1].text == REPLACEMENTS["comfort"]


def test_a_handover_skips_the_model(make_hook):
    agent, prompts = agent_of(make_hook(on_handover=lambda turn: "One moment."), PLAIN, PLAIN)
    assert converse(agent, ANGRY, ANGRY, ANGRY).output == "One moment." and len(prompts) == 2


def test_runs_at_the_same_time_keep_their_own_moods(make_hook):
    capability = EmotionCapability(make_hook(action="replace"))
    agent = Agent(TestModel(custom_output_text=CHEERFUL), capabilities=[capability])

    async def together():
        return [result.output for result in await asyncio.gather(agent.run(SAD), agent.run(CALM))]

    assert asyncio.run(together()) == [REPLACEMENTS["comfort"], CHEERFUL]


def test_a_stream_is_only_reported(make_hook):
    told = []
    capability = EmotionCapability(make_hook(action="retry", on_misfit=told.append))
    agent = Agent(TestModel(custom_output_text=RUDE), capabilities=[capability])

    async def streamed():
        async with agent.run_stream(CALM) as result:
            return await result.get_output()

    assert asyncio.run(streamed()) == RUDE
    assert [review.action for review in told] == ["report"]
