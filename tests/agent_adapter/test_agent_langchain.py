import asyncio

import pytest
from agent_samples import ANGRY, CALM, CHEERFUL, DEESCALATE, PLAIN, RUDE, SAD, chat, notes_in
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage

from emoguard.adapters.agent.langchain import EmotionMiddleware
from emoguard.tone import CORRECTIONS, REPLACEMENTS

LOOK_UP = AIMessage("", tool_calls=[{"name": "look_up", "args": {}, "id": "c1"}])


def look_up() -> str:
    """Look up an order."""
    return ANGRY


def agent_of(hook, *drafts):
    prompts = []

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *args, **kwargs):
            prompts.append(messages)
            return super()._generate(messages, *args, **kwargs)

    model = Model(messages=iter(drafts))
    return create_agent(model, [look_up], system_prompt="Be brief.", middleware=[EmotionMiddleware(hook)]), prompts


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run(agent, messages, **options):
        state = {"messages": messages}
        if request.param == "sync":
            return agent.invoke(state, **options)["messages"]
        return asyncio.run(agent.ainvoke(state, **options))["messages"]

    return run


def test_each_model_call_gets_one_note_and_the_state_none(make_hook, run):
    told = []
    agent, prompts = agent_of(make_hook(on_handover=told.append), LOOK_UP, PLAIN)
    saved = run(agent, chat(ANGRY, ANGRY, ANGRY), context={"ticket": 7})
    assert [notes_in(prompt) for prompt in prompts] == [1, 1] and notes_in(saved) == 0
    assert prompts[1][0].text == "Be brief." and prompts[1][1:-1] == saved[:-1]
    assert [turn.context.context for turn in told] == [{"ticket": 7}]


def test_tool_results_and_summaries_are_not_the_user(hook, run):
    agent, prompts = agent_of(hook, LOOK_UP, PLAIN)
    run(agent, [HumanMessage(CALM), HumanMessage(ANGRY, additional_kwargs={"lc_source": "summarization"})])
    assert len(prompts) == 2 and notes_in(prompts) == 0


def test_text_blocks_are_read(hook, run):
    agent, prompts = agent_of(hook, PLAIN)
    run(agent, [HumanMessage(["you are a", {"type": "text", "text": "useless idiot"}])])
    assert DEESCALATE in prompts[0][-1].text


def test_retry_and_replace(make_hook, run):
    agent, prompts = agent_of(make_hook(action="retry"), CHEERFUL, PLAIN)
    assert [message.text for message in run(agent, chat(SAD))] == [SAD, PLAIN]
    assert CORRECTIONS["cheerful"] in prompts[1][-1].text and notes_in(prompts[1]) == 1
    agent, _ = agent_of(make_hook(action="replace"), CHEERFUL)
    assert run(agent, chat(SAD))[-1].text == REPLACEMENTS["comfort"]


def test_a_handover_skips_the_model(make_hook, run):
    agent, prompts = agent_of(make_hook(on_handover=lambda turn: "One moment."))
    assert run(agent, chat(ANGRY, ANGRY, ANGRY))[-1].text == "One moment." and prompts == []


def test_a_message_past_the_limit_goes_through(hook, run, caplog):
    agent, prompts = agent_of(hook, PLAIN)
    assert run(agent, chat(ANGRY * 5000))[-1].text == PLAIN
    assert notes_in(prompts) == 0 and "the limit is" in caplog.text


def test_streamed_tokens_are_only_reported(make_hook):
    told = []
    agent, _ = agent_of(make_hook(action="retry", on_misfit=told.append), RUDE, RUDE)
    state = {"messages": chat(CALM)}

    async def streamed():
        return [chunk.text async for chunk, _ in agent.astream(state, stream_mode="messages")]

    assert "".join(chunk.text for chunk, _ in agent.stream(state, stream_mode="messages")) == RUDE
    assert "".join(asyncio.run(streamed())) == RUDE
    assert [review.action for review in told] == ["report", "report"]
