import pytest
from fake_bot_api import ANN, ANONYMOUS, BOB, GROUP, STAFF, chat_of
from telegram_samples import CALM, HAPPY, HEATED, SAD

from emoguard import Guard, Policy
from emoguard.adapters.telegram.bot.groups import NUDGE

pytestmark = pytest.mark.anyio


def say(bot, text, number, **fields):
    return bot.hear(f"/say {text}", chat=GROUP, message_id=0, ephemeral_message_id=number, **fields)


def public(api):
    return [message["text"] for message in api.sent_to(GROUP) if "ephemeral_message_id" not in message]


async def test_inline_answers_are_personal_uncached_and_unrecorded(start_bot, api, guard):
    bot = await start_bot(guard)
    for text in (HEATED, "<b>see</b> you at *nine*", " ", "a " * 128):
        await bot.feed(api.inline(text))
    answers = api.called("answerInlineQuery")
    assert all(answer["is_personal"] and answer["cache_time"] == 0 for answer in answers)
    (heated,), (calm,), empty, (long,) = (answer["results"] for answer in answers)
    assert "send anyway" in heated["title"]
    assert "“idiot”" in heated["description"]
    assert heated["input_message_content"] == {"message_text": HEATED}
    assert "Looks fine" in calm["title"]
    assert calm["input_message_content"] == {"message_text": "<b>see</b> you at *nine*"}
    assert empty == []
    assert "cut off" in long["description"]
    assert len(guard.store) == 0


async def test_inline_mode_admits_a_fault(start_bot, api, broken_guard):
    await (await start_bot(broken_guard)).feed(api.inline(HEATED))
    assert "Not checked" in api.called("answerInlineQuery")[0]["results"][0]["title"]


async def test_without_a_desk_a_private_message_gets_its_verdict(start_bot, api):
    bot = await start_bot()
    await bot.hear(HEATED)
    await bot.hear(HAPPY)
    assert [text.partition("\n")[0] for text in api.texts(ANN["id"])] == ["⚠️ May sting", "✅ Looks fine"]


async def test_an_edited_private_message_is_read_once_and_not_after_its_old_text(start_bot, api, guard, monkeypatch):
    bot, read, seen = await start_bot(guard), guard.scorer.read, []
    message = await bot.hear(HEATED)
    monkeypatch.setattr(guard.scorer, "read", lambda message: seen.append(message) or read(message))
    await bot.edit(message, CALM)
    assert [each.context for each in seen if each.text == CALM] == [()]
    assert api.texts(ANN["id"])[-1].startswith("✅ Looks fine")


async def test_help_fits_the_chat_and_other_bots_commands_are_left_alone(start_bot, api):
    bot = await start_bot(staff_chat=STAFF)
    await bot.hear("/start")
    await bot.hear("/help@Guard_Bot", chat=GROUP)
    await bot.hear("/help@other_bot", chat=GROUP)
    await bot.hear("/help", chat=STAFF)
    await bot.hear("/id", chat=STAFF)
    assert "our team will answer" in api.texts(ANN["id"])[0]
    (in_group,) = api.texts(GROUP)
    assert "/sensitivity" in in_group
    assert "/say" not in in_group
    assert "/resolve" in api.texts(STAFF)[0]
    assert api.texts(STAFF)[1].endswith(str(STAFF))


async def test_a_nudge_follows_heat_alone_and_then_cools_down(start_bot, api):
    bot = await start_bot()
    for text in (CALM, SAD):
        await bot.hear(text, chat=GROUP)
    await bot.hear(HEATED, chat=GROUP, forward_origin={"type": "user", "date": 1, "sender_user": BOB})
    heated = await bot.hear(HEATED, chat=GROUP)
    await bot.hear(HEATED, BOB, GROUP)
    await bot.hear(HEATED, BOB, -3)
    assert (api.texts(GROUP), api.texts(-3)) == ([NUDGE], [NUDGE])
    assert api.called("sendMessage")[0]["reply_parameters"]["message_id"] == heated["message_id"]
    assert api.called("deleteMessage") == []


async def test_nudges_resume_after_the_cooldown(start_bot, api):
    bot = await start_bot(cooldown=0)
    for _ in range(2):
        await bot.hear(HEATED, chat=GROUP)
    assert api.texts(GROUP) == [NUDGE] * 2


async def test_only_admins_switch_it_off_and_that_outlasts_a_restart_and_a_move(start_bot, api, guard):
    bot = await start_bot()
    api.admins = {BOB["id"]: False}
    await bot.hear("/sensitivity off", ANN, GROUP)
    await bot.hear("/sensitivity off", ANONYMOUS, GROUP, sender_chat={"id": -7, "type": "channel"})
    await bot.hear("/sensitivity loud", BOB, GROUP)
    await bot.hear("/sensitivity low", ANONYMOUS, GROUP, sender_chat=chat_of(GROUP))
    await bot.hear("/sensitivity OFF", BOB, GROUP)
    assert [text.partition(".")[0] for text in api.texts(GROUP)] == [
        *["Only an admin can change that"] * 2,
        "Sensitivity is normal",
        "Sensitivity is now low",
        "Sensitivity is now off",
    ]
    await bot.hear(chat=GROUP, migrate_to_chat_id=-2002)
    await bot.stop()
    await (await start_bot(guard)).hear(HEATED, chat=-2002)
    assert (api.texts(-2002), len(guard.store)) == ([], 0)


async def test_a_groups_sensitivity_takes_the_place_of_the_policys(start_bot, api, scorer):
    bot = await start_bot(Guard(scorer, Policy(heated_threshold=1)))
    api.admins = {ANN["id"]: False}
    for text in (HEATED, "/sensitivity high", HEATED):
        await bot.hear(text, chat=GROUP)
    assert api.texts(GROUP) == ["Sensitivity is now high.", NUDGE]


async def test_forget_in_a_group_is_for_the_one_who_asks(start_bot, api):
    bot = await start_bot()
    for text, user in ((SAD, ANN), (SAD, BOB), ("/forget", ANN), ("/mood", ANN), ("/mood", BOB)):
        await bot.hear(text, user, GROUP)
    assert [text.partition(" ·")[0] for text in api.texts(GROUP)[1:]] == ["⚪ Calm", "🔵 Sad"]


async def test_say_posts_a_calm_draft_and_asks_in_private_about_a_heated_one(start_bot, api):
    bot = await start_bot(ephemeral=True)
    assert api.called("setMyCommands")[1]["commands"][0]["is_ephemeral"]
    await say(bot, CALM, 1, entities=[{"type": "italic", "offset": 10, "length": 4}])
    assert api.sent[-1]["entities"][1] == {"type": "italic", "offset": len("Ann says:\nwhat "), "length": 4}
    await say(bot, HEATED, 2)
    assert api.sent[-1]["receiver_user"]["id"] == ANN["id"]
    assert api.sent[-1]["text"].endswith(f"\n{HEATED}")
    assert {entity["type"] for entity in api.sent[-1]["entities"]} == {"blockquote", "bold"}
    await bot.press(api.sent[-1], "Edit", ANN)
    assert "/say again" in api.sent[-1]["text"]
    await say(bot, f"{HEATED}!", 2)  # ephemeral ids are reused
    assert public(api) == [f"Ann says:\n{CALM}"]
    await bot.press(api.sent[-1], "Send anyway", ANN)
    assert public(api)[1:] == [f"Ann says:\n{HEATED}!"]
    assert api.refused == []


async def test_say_is_opt_in(start_bot, api, guard):
    await say(await start_bot(guard), HEATED, 1)
    assert (api.sent, len(guard.store)) == ([], 0)


async def test_a_say_that_was_public_is_told_so(start_bot, api):
    await (await start_bot(ephemeral=True)).hear(f"/say {CALM}", chat=GROUP)
    (reply,) = public(api)
    assert reply.startswith("Everyone could see that")


async def test_a_server_that_ignores_the_privacy_never_shows_the_draft(start_bot, api):
    api.ephemeral = False
    await say(await start_bot(ephemeral=True), HEATED, 1)
    assert api.sent == []
    assert HEATED not in str(api.calls)


async def test_a_flood_limit_on_the_menu_holds_nothing_up(start_bot, api):
    api.fail("setMyCommands", 429, "Too Many Requests", retry_after=20)
    await (await start_bot()).hear(HEATED, chat=GROUP)
    assert (api.texts(GROUP), api.called("setMyCommands")) == ([NUDGE], [])
