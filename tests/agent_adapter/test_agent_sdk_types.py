"""The hook against the types of the real openai and anthropic SDKs."""

from collections.abc import Iterator

import pytest
from agent_samples import ANGRY, CALM, PLAIN, RUDE, bot, chat, notes_in, tool_round, user
from anthropic import types as anthropic
from openai.types import chat as openai_chat
from openai.types import responses
from pydantic import TypeAdapter, ValidationError

from emoguard.tone import REPLACEMENTS

ADAPTERS = {
    "openai-chat": TypeAdapter(list[openai_chat.ChatCompletionMessageParam]),
    "openai-responses": TypeAdapter(responses.ResponseInputParam),
    "anthropic": TypeAdapter(list[anthropic.MessageParam]),
}
OUTPUT = {
    "type": "message",
    "id": "m1",
    "role": "assistant",
    "status": "completed",
    "phase": "final_answer",
    "content": [{"type": "output_text", "text": RUDE, "annotations": []}],
}
TOOL_USE = {"type": "tool_use", "id": "c1", "name": "look_up", "input": {}}
HISTORIES = {
    "openai-chat": [{"role": "system", "content": PLAIN}, user([{"type": "text", "text": ANGRY}]), *tool_round()],
    "openai-responses": [
        user(CALM),
        OUTPUT,
        {"type": "message", **user([{"type": "input_text", "text": ANGRY}])},
        {"type": "reasoning", "id": "r1", "summary": []},
        {"type": "function_call", "call_id": "c1", "name": "look_up", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "shipped"},
    ],
    "anthropic": [
        user([{"type": "text", "text": ANGRY, "cache_control": {"type": "ephemeral"}}]),
        bot([{"type": "thinking", "thinking": "...", "signature": "s"}, TOOL_USE]),
        user([{"type": "tool_result", "tool_use_id": "c1", "content": "shipped"}]),
    ],
}


def validated(api, messages):
    """Pydantic checks an `Iterable` field only as it is consumed."""

    def consumed(value):
        if isinstance(value, dict):
            return {key: consumed(item) for key, item in value.items()}
        return [consumed(item) for item in value] if isinstance(value, list | Iterator) else value

    return consumed(ADAPTERS[api].validate_python(messages))


@pytest.mark.parametrize("api", ADAPTERS)
def test_the_check_can_fail(api):
    with pytest.raises(ValidationError):
        validated(api, [user([{"type": "wrong_text", "text": ANGRY}])])


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("api", ADAPTERS)
def test_the_output_is_valid_for_the_api_that_it_came_from(make_hook, api, named):
    messages = make_hook(format=api if named else None).before(HISTORIES[api]).messages
    assert messages[:-1] == HISTORIES[api] and notes_in(messages[-1]) == 1
    assert validated(api, messages)[-1] == messages[-1]
    roles = {"openai-chat": "system", "openai-responses": "developer", "anthropic": "user"}
    assert messages[-1]["role"] == (roles[api] if named else "user")


@pytest.mark.parametrize("api", ADAPTERS)
def test_the_default_output_is_valid_for_all_three(hook, api):
    messages = hook.before(chat(CALM, ANGRY)).messages
    assert validated(api, messages) == messages and notes_in(messages) == 1


def completion():
    choice = {"index": 0, "finish_reason": "stop", "message": bot(RUDE)}
    return openai_chat.ChatCompletion(id="1", object="chat.completion", created=0, model="m", choices=[choice])


def response():
    fields = {"parallel_tool_calls": False, "tool_choice": "auto", "tools": []}
    return responses.Response(id="1", object="response", created_at=0, model="m", output=[OUTPUT, OUTPUT], **fields)


def message():
    content = [{"type": "text", "text": RUDE}, {"type": "text", "text": RUDE}, TOOL_USE]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return anthropic.Message(id="1", type="message", role="assistant", model="m", content=content, usage=usage)


def test_a_history_may_hold_sdk_objects(hook):
    for answer in (completion().choices[0].message, response().output[0], bot(message().content)):
        turn = hook.before([user(ANGRY), answer, user(ANGRY)])
        assert turn.advice.mood.streak == 2 and turn.messages[1] is answer


def test_a_replaced_reply_keeps_its_type_and_its_tool_calls(make_hook):
    hook, line = make_hook(action="replace"), REPLACEMENTS["default"]
    turn = hook.before(chat(CALM))
    assert hook.after(completion(), turn).reply.choices[0].message.content == line
    assert hook.after(response(), turn).reply.output_text == line
    review = hook.after(message(), turn)
    text, tool_use = review.reply.content
    assert (text.text, tool_use.name) == (line, "look_up") and review.draft == message()


def chat_chunk(text):
    choices = [{"index": 0, "delta": {"content": text}}]
    return openai_chat.ChatCompletionChunk(
        id="1", object="chat.completion.chunk", created=0, model="m", choices=choices
    )


def responses_event(text):
    place = {"item_id": "1", "output_index": 0, "content_index": 0, "sequence_number": 0, "logprobs": []}
    return responses.ResponseTextDeltaEvent(type="response.output_text.delta", delta=text, **place)


def anthropic_event(text):
    delta = {"type": "text_delta", "text": text}
    return anthropic.RawContentBlockDeltaEvent(type="content_block_delta", index=0, delta=delta)


@pytest.mark.parametrize("buffer", [False, True])
@pytest.mark.parametrize("chunk_of", [chat_chunk, responses_event, anthropic_event])
def test_a_stream_of_sdk_events_is_read_and_passed_on(make_hook, chunk_of, buffer):
    told, chunks = [], [chunk_of(RUDE[:12]), chunk_of(RUDE[12:])]
    hook = make_hook(action="replace", on_misfit=told.append)

    @hook(buffer=buffer)
    def reply(messages):
        yield from chunks

    assert list(reply(chat(CALM))) == chunks
    assert [(review.reading, review.action) for review in told] == [(hook.steps.reader.judge(RUDE).reading, "report")]
