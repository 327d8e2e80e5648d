import asyncio
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from fake_bot_api import ANN, ANONYMOUS, BOB, GROUP, PHOTO, TOKEN, chat_of
from telegram import Bot, InputMediaPhoto, MessageEntity
from telegram.error import BadRequest
from telegram.ext import AIORateLimiter, Application, Defaults, MessageHandler, TypeHandler, filters
from telegram_samples import CALM, HAPPY, HEATED, SAD

from emoguard import Guard, InputError, fault_counts
from emoguard.adapters.telegram import (
    Decision,
    EmotionFilter,
    HeatFilter,
    LabelFilter,
    MessageHeldError,
    Middleware,
    RouteFilter,
    advice_of,
    unchecked,
)

pytestmark = pytest.mark.anyio
EXAMPLES = Path(__file__).parents[2] / "examples"


class Spy:
    """The real scorer, with a note of what it was given and where it ran."""

    def __init__(self, scorer):
        self.scorer, self.thresholds, self.seen, self.threads = scorer, scorer.thresholds, [], set()

    def read(self, message):
        self.seen.append(message)
        self.threads.add(threading.current_thread())
        return self.scorer.read(message)

    def context(self):
        return [tuple(turn) for turn in self.seen[-1].context]


@pytest.fixture
def spy(scorer):
    return Spy(scorer)


@pytest.fixture
def builder(api):
    return Application.builder().token(TOKEN).base_url(f"{api.url}/bot").updater(None)


@pytest.fixture
def start(builder, drive, spy):
    """A developer's bot, whose one handler collects the advice on every update."""

    async def start(guard=None, **options):
        application, advice = builder.build(), []

        async def collect(update, _):
            advice.append(advice_of(update))

        Middleware(guard or Guard(spy), **options).install(application)
        application.add_handler(TypeHandler(object, collect))
        host = await drive(application)
        host.advice, host.bot = advice, application.bot
        return host

    return start


async def test_texts_captions_and_rich_messages_are_scored_off_the_loop(start, spy):
    host = await start()
    await host.hear(SAD)
    await host.hear(caption=HAPPY, photo=PHOTO)
    await host.hear(photo=PHOTO)
    await host.hear("/start")
    await host.hear(f"/ask {HEATED}")
    paragraph = {"type": "paragraph", "text": ["I feel so ", {"type": "bold", "text": "sad"}, " and lonely"]}
    await host.hear(rich_message={"blocks": [paragraph]})
    assert [a and a.reading.label for a in host.advice] == ["sad", "happy", None, None, "angry", "sad"]
    assert [message.text for message in spy.seen] == [SAD, HAPPY, HEATED, SAD]
    assert threading.current_thread() not in spy.threads


async def test_mood_is_kept_for_each_chat_topic_and_sender(start):
    host = await start()
    as_group = {"user": ANONYMOUS, "chat": GROUP, "sender_chat": chat_of(GROUP)}
    places = [
        {},
        {"chat": GROUP},
        {"chat": GROUP, "user": BOB},
        {"chat": GROUP, "message_thread_id": 5, "is_topic_message": True},
        {"business_connection_id": "shop"},
        {**as_group, "author_signature": "one"},
        {**as_group, "author_signature": "two"},
        {**as_group, "sender_chat": {"id": -7, "type": "channel"}},
    ]
    for place in places:
        await host.hear(HEATED, **place)
    await host.hear(HEATED, chat=GROUP, message_thread_id=9)  # a reply thread is no topic
    assert [a.mood.streak for a in host.advice] == [1] * len(places) + [2]


async def test_repeats_and_edits_do_not_count_twice(start, api):
    host = await start()
    message = await host.hear(HEATED)
    await host.feed(api.update(message=message))
    await host.edit(message, CALM)
    await host.feed(api.update(message=message))  # the original again, after its edit
    await host.hear(HEATED)
    assert [a and a.mood.streak for a in host.advice] == [1, 1, 0, None, 1]


async def test_a_reply_is_read_in_the_light_of_its_parent(start, api, spy):
    host = await start()
    await host.hear(CALM, chat=GROUP)
    parent = api.message("I got the job. My cat died.", BOB, GROUP)
    await host.hear("wow", chat=GROUP, reply_to_message=parent)
    assert spy.context() == [(False, parent["text"])]
    await host.hear("oh no", chat=GROUP, reply_to_message=parent, quote={"text": "My cat died.", "position": 15})
    assert spy.context() == [(False, "My cat died.")]


async def test_a_forward_and_a_button_press_are_nobodys_mood(start, api):
    host = await start()
    origin = {"type": "user", "date": 1, "sender_user": BOB}
    await host.hear(HEATED, forward_origin=origin)
    query = {"id": "1", "from": ANN, "chat_instance": "1", "data": "x", "message": api.message(HEATED)}
    await host.feed(api.update(callback_query=query))
    await host.hear(CALM)
    assert host.advice[:2] == [None, None]
    assert host.advice[2].mood.level == 0


async def test_channel_posts_and_business_messages(start, api, spy):
    host = await start()
    channel = {"id": -7, "type": "channel"}
    post = {"message_id": 1, "date": 1, "chat": channel, "sender_chat": channel, "text": SAD}
    await host.feed(api.update(channel_post=post))
    await host.feed(api.update(edited_channel_post={**post, "text": HAPPY, "edit_date": 2}))
    await host.feed(api.update(business_message=api.message(HEATED, BOB, ANN["id"], business_connection_id="shop")))
    await host.bot.send_message(ANN["id"], "One moment", business_connection_id="shop")
    await host.feed(api.update(business_message=api.message(SAD, business_connection_id="shop")))
    assert [a.route for a in host.advice] == ["comfort", "celebrate", "default", "comfort"]  # the owner is staff
    assert spy.context() == [(False, HEATED), (False, "One moment")]


async def test_concurrent_updates_keep_their_order_and_their_own_advice(builder, drive, api, guard):
    application = builder.concurrent_updates(True).defaults(Defaults(block=False)).build()
    Middleware(guard).install(application)
    seen, barrier = {}, asyncio.Barrier(8)

    async def collect(update, _):
        await barrier.wait()
        seen[update.update_id] = advice_of(update)

    application.add_handler(MessageHandler(filters.ALL, collect, block=True))
    updates = [api.update(message=api.message(*turn)) for turn in [(HEATED, ANN), (HAPPY, BOB)] * 4]
    await (await drive(application)).feed(*updates)
    advice = [seen[update["update_id"]] for update in updates]
    assert [a.reading.label for a in advice] == ["angry", "happy"] * 4
    assert [(a.mood.streak, a.escalated) for a in advice[::2]] == [(1, False), (2, False), (3, True), (4, False)]


async def test_the_bots_replies_enter_the_context_as_they_are_shown(start, spy):
    host = await start()
    await host.hear(CALM)
    sent = await host.bot.send_message(ANN["id"], "Thinking")
    await sent.edit_text("At <b>nine</b>", parse_mode="HTML")
    with pytest.raises(BadRequest):
        await host.bot.send_message(ANN["id"], "x" * 4097)
    await host.hear("great")
    assert spy.context() == [(True, CALM), (False, "At nine")]


async def test_a_late_reply_in_a_group_is_context_for_the_one_it_answers(start, spy, api):
    host = await start()
    question = await host.hear(CALM, ANN, GROUP)
    await host.hear("hello all", BOB, GROUP)
    await host.bot.send_message(GROUP, "At nine", reply_to_message_id=question["message_id"])
    await host.hear("anyone?", BOB, GROUP)
    assert spy.context() == [(True, "hello all")]
    await host.hear("great", ANN, GROUP)
    assert spy.context() == [(True, CALM), (False, "At nine")]


async def test_filters_combine_with_the_librarys(start):
    host, matched = await start(), []
    cases = {
        "angry": LabelFilter("angry"),
        "sad text": LabelFilter("sad", "others") & filters.Regex("lonely"),
        "joy or photo": EmotionFilter("joy") | filters.PHOTO,
        "comfort": RouteFilter("comfort", "human"),
        "not heated": ~HeatFilter(),
        "scored": HeatFilter(0),
    }
    for group, (name, case) in enumerate(cases.items(), 1):

        async def note(*_, name=name):
            matched[-1].add(name)

        host.application.add_handler(MessageHandler(case, note), group)
    for fields in ({"text": HEATED}, {"text": SAD}, {"text": HAPPY}, {"photo": PHOTO}):
        matched.append(set())
        await host.hear(**fields)
    assert matched == [
        {"angry", "scored"},
        {"sad text", "comfort", "not heated", "scored"},
        {"joy or photo", "not heated", "scored"},
        {"joy or photo", "not heated"},
    ]


@pytest.mark.parametrize(
    ("kind", "value"), [(LabelFilter, "cross"), (EmotionFilter, "angry"), (RouteFilter, ["human"]), (HeatFilter, 50)]
)
def test_a_filter_that_could_never_match_is_refused(kind, value):
    with pytest.raises(InputError):
        kind(value)


async def test_a_scorer_that_throws_stops_nothing_and_leaks_nothing(start, api, broken_guard, caplog):
    before = fault_counts().get("telegram.middleware", 0)
    host = await start(broken_guard, on_heated=lambda _: Decision.HOLD)
    await host.hear(HEATED)
    await host.bot.send_message(ANN["id"], HEATED)
    assert host.advice == [None]
    assert api.texts(ANN["id"]) == [HEATED]
    assert fault_counts()["telegram.middleware"] == before + 1
    assert "RuntimeError" in caplog.text
    assert HEATED not in caplog.text


def test_install_refuses_what_would_not_work(builder, guard, api):
    with pytest.raises(InputError, match="built Application"):
        Middleware(guard).install(builder)
    with pytest.raises(InputError, match="ExtBot"):
        Middleware(guard).install(Application.builder().bot(Bot(TOKEN, f"{api.url}/bot")).build())
    application = builder.build()
    application.add_handler(TypeHandler(object, print), -5)
    with pytest.raises(InputError, match="in use"):
        Middleware(guard).install(application, -5)
    Middleware(guard).install(application)
    with pytest.raises(InputError, match="already installed"):
        Middleware(guard).install(application, -6)


async def test_the_callback_sends_replaces_or_holds(start, api, spy):
    decisions, asked = [Decision.SEND, "1 < 2", "Sorry.", Decision.HOLD], []
    host = await start(on_heated=lambda draft: asked.append(draft) or decisions.pop(0))
    await host.bot.send_message(ANN["id"], CALM)
    await host.bot.send_message(ANN["id"], r"you are a *useless* idiot\!", parse_mode="MarkdownV2")
    await host.bot.send_message(ANN["id"], "you are a <b>useless</b> idiot", parse_mode="HTML")
    await host.bot.send_photo(ANN["id"], "p", HEATED, caption_entities=[MessageEntity("bold", 10, 7)])
    with pytest.raises(MessageHeldError) as held:
        await host.bot.send_message(ANN["id"], HEATED)
    await host.hear("ok")
    assert spy.context() == [(False, "1 < 2"), (False, "Sorry.")]
    with unchecked():
        await host.bot.send_message(held.value.draft.chat_id, held.value.draft.text)
    assert api.texts(ANN["id"]) == [CALM, f"{HEATED}!", "1 < 2", "Sorry.", HEATED]
    assert [draft.text for draft in asked] == [f"{HEATED}!", HEATED, HEATED, HEATED]
    assert HEATED not in f"{held.value!r} {asked}"


async def test_edits_and_albums_are_checked_too(start, api):
    host = await start(on_heated=lambda _: "Sorry.")
    album = [InputMediaPhoto("p", f"<i>{HEATED}</i>", "HTML"), InputMediaPhoto("p", CALM)]
    await host.bot.send_media_group(ANN["id"], album)
    await (await host.bot.send_message(ANN["id"], "Thinking")).edit_text(HEATED)
    assert api.texts(ANN["id"]) == ["Sorry.", CALM, "Sorry."]
    assert HEATED in album[0].caption


async def test_an_async_callback_can_quote_the_draft(start, api):
    async def on_heated(draft):
        await host.bot.send_message(GROUP, draft.text)
        return Decision.HOLD

    host = await start(on_heated=on_heated)
    with pytest.raises(MessageHeldError):
        await host.bot.send_message(ANN["id"], HEATED)
    assert (api.texts(GROUP), api.texts(ANN["id"])) == ([HEATED], [])


async def test_a_callback_that_decides_nothing_is_reported(start, api, caplog):
    host = await start(on_heated=lambda _: None)
    await host.bot.send_message(ANN["id"], HEATED)
    assert api.texts(ANN["id"]) == [HEATED]
    assert "on_heated must return" in caplog.text


async def test_the_developers_rate_limiter_still_works(start, builder, api):
    builder.rate_limiter(AIORateLimiter())
    asked = []
    host = await start(on_heated=lambda draft: asked.append(draft) or "Sorry.")
    api.fail("sendMessage", 429, "Too Many Requests", retry_after=1)
    await host.bot.send_message(ANN["id"], HEATED, rate_limit_args=1)
    assert (api.texts(ANN["id"]), len(api.refused), len(asked)) == (["Sorry."], 1, 1)


async def test_the_middleware_example(drive, api):
    host = await drive(runpy.run_path(EXAMPLES / "telegram_middleware.py")["application"])
    for text in (HAPPY, HEATED, HEATED, HEATED, "/resolve", CALM):
        await host.hear(text)
    await host.hear(HEATED, chat=GROUP)
    replies = api.texts(ANN["id"])
    assert [replies[0], *replies[3:]] == [
        "That is good to hear!",
        "This needs a person.",
        "Starting afresh.",
        "How can I help?",
    ]
    assert api.texts(GROUP) == ["Let us keep it friendly."]


async def test_the_outgoing_example(drive, api):
    host = await drive(runpy.run_path(EXAMPLES / "telegram_outgoing.py")["application"])
    for chat in (ANN["id"], GROUP):
        await host.hear(CALM, chat=chat)
        await host.hear(HEATED, chat=chat)
    assert (api.texts(ANN["id"]), api.texts(GROUP)) == ([CALM, "I would rather not say that."], [CALM])


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['telegram'] = None; import emoguard.adapters.telegram.bridge"
    assert (
        'pip install ".[telegram]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
