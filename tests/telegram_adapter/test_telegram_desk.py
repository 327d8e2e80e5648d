import pytest
from fake_bot_api import ANN, ANONYMOUS, BOB, BOT, EVE, PHOTO, STAFF, chat_of
from telegram_samples import CALM, HAPPY, HEATED, SAD

from emoguard.adapters.telegram.bot import ordering

pytestmark = pytest.mark.anyio
CUSTOMER = ANN["id"]


@pytest.fixture
def open_desk(start_bot, api):
    """A desk at which Ann has asked a question, which Bob can answer."""

    async def open_desk(**settings):
        desk = await start_bot(staff_chat=STAFF, **settings)
        await desk.hear(CALM)
        desk.card = api.sent_to(STAFF)[-1]
        desk.reply = lambda text=None, user=BOB, **more: desk.hear(
            text, user, STAFF, reply_to_message=desk.card, **more
        )
        return desk

    return open_desk


def answers(api):
    return [call.get("text") for call in api.called("answerCallbackQuery")]


async def test_a_conversation_is_relayed_both_ways_with_its_formatting(open_desk, api):
    desk = await open_desk()
    await desk.reply("At <nine> *sharp*", entities=[{"type": "italic", "offset": 3, "length": 6}])
    await desk.hear("lunch, anyone?", BOB, STAFF)
    await desk.hear("agreed", BOB, STAFF, reply_to_message=api.message("lunch?", EVE, STAFF))
    await desk.hear(HEATED, entities=[{"type": "underline", "offset": 10, "length": 7}])
    (answer,) = api.sent_to(CUSTOMER)
    assert (answer["text"], answer["entities"][0]["offset"]) == ("At <nine> *sharp*", 3)
    calm, angry = api.sent_to(STAFF)
    assert calm["text"].startswith("⚪ Calm")
    assert calm["text"].endswith(f"priority 0% · #id11 Ann\n{CALM}")
    assert angry["text"].startswith("🔴 Angry")
    assert "priority 0%" not in angry["text"]
    assert (
        angry["text"].encode("utf-16-le")[2 * angry["entities"][1]["offset"] :].decode("utf-16-le") == "useless idiot"
    )


async def test_staff_replies_are_context_for_the_customer(open_desk, guard):
    desk = await open_desk(guard=guard)
    await desk.reply("At nine")
    assert [turn.text for turn in guard.store.load(f"telegram:{BOT['id']}:{CUSTOMER}::").turns] == [CALM, "At nine"]


async def test_media_and_the_longest_messages_arrive_whole(open_desk, api):
    desk = await open_desk()
    longest, caption, location = "😀" * 2048, "y" * 1024, {"latitude": 1, "longitude": 2}
    await desk.hear(caption=SAD, photo=PHOTO)
    await desk.hear(longest)
    await desk.hear(caption=caption, photo=PHOTO)
    await desk.hear(location=location)
    _, photo, _, text, _, captioned, _, place = api.sent_to(STAFF)
    assert photo["photo"] == PHOTO
    assert photo["caption"].startswith("🔵 Sad")
    assert photo["caption"].endswith(SAD)
    assert (text["text"], captioned["caption"], place["location"]) == (longest, caption, location)
    await desk.hear(None, BOB, STAFF, reply_to_message=place, photo=PHOTO, caption="A map")
    assert [(m["photo"], m["caption"]) for m in api.sent_to(CUSTOMER)] == [(PHOTO, "A map")]
    assert api.refused == []


async def test_unknown_commands_forwards_and_edits_are_delivered_once(open_desk, api):
    desk = await open_desk()
    await desk.hear("/refund now")
    await desk.hear(HEATED, forward_origin={"type": "user", "date": 1, "sender_user": EVE})
    message = await desk.hear(SAD)
    await desk.feed(api.update(message=message))
    await desk.edit(message, SAD)
    await desk.edit(message, HAPPY)
    await desk.feed(api.update(message=message))
    _, command, forward, _, edit = api.texts(STAFF)
    assert command.endswith("/refund now")
    assert forward.startswith("⚪ Not read · forwarded")
    assert "edited" in edit
    assert edit.endswith(HAPPY)


async def test_only_the_author_can_send_a_held_reply_and_only_once(open_desk, api):
    desk = await open_desk()
    await desk.reply(HEATED)
    warning = api.sent[-1]
    assert [b["text"] for b in warning["reply_markup"]["inline_keyboard"][0]] == ["Send anyway", "Edit", "Cancel"]
    await desk.press(warning, "Send anyway", EVE)
    assert api.texts(CUSTOMER) == []
    assert "Only the author" in answers(api)[0]
    await desk.feed(api.press(warning, "Send anyway", BOB), api.press(warning, "Send anyway", BOB))
    assert api.texts(CUSTOMER) == [HEATED]
    assert "This draft has already been dealt with." in answers(api)
    assert api.texts(STAFF)[-1] == "Sent."
    assert "reply_markup" not in api.sent_to(STAFF)[-1]


async def test_cancel_sends_nothing_and_leaves_no_text_on_disk(open_desk, api, tmp_path):
    desk = await open_desk()
    message = await desk.reply(HEATED)
    warning = api.sent[-1]
    await desk.press(warning, "Cancel", BOB)
    await desk.press(warning, "Send anyway", BOB)
    await desk.edit(message, HEATED)  # Telegram reports edits that change nothing
    assert api.texts(CUSTOMER) == []
    assert api.texts(STAFF)[1:] == ["Cancelled. Nothing was sent."]
    on_disk = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert HEATED.encode() not in on_disk
    assert CALM.encode() not in on_disk


async def test_an_edit_is_checked_afresh_and_follows_its_message(open_desk, api):
    desk = await open_desk()
    message = await desk.reply(HEATED)
    await desk.press(api.sent[-1], "Edit", BOB)
    assert api.sent[-1]["reply_markup"]["inline_keyboard"][0][0]["copy_text"] == {"text": HEATED}
    await desk.edit(message, "We open at nine")
    await desk.edit(message, HEATED)
    stale = api.sent[-1]
    assert api.texts(CUSTOMER) == ["We open at nine"]
    await desk.edit(message, "We open at ten")
    await desk.press(stale, "Send anyway", BOB)
    assert api.texts(CUSTOMER) == ["We open at ten"]


async def test_an_expired_draft_says_so(open_desk, api):
    desk = await open_desk(draft_ttl=0.001)
    await desk.reply(HEATED)
    warning = api.sent[-1]
    await desk.hear("/id", BOB, STAFF)  # a round trip outlasts the draft
    await desk.press(warning, "Send anyway", BOB)
    assert "expired" in answers(api)[0]
    assert "expired" in api.texts(STAFF)[1]
    assert api.texts(CUSTOMER) == []


async def test_an_anonymous_admins_draft_is_for_anonymous_admins(open_desk, api):
    desk = await open_desk()
    api.admins = {BOB["id"]: True, EVE["id"]: False}
    await desk.reply(HEATED, ANONYMOUS, sender_chat=chat_of(STAFF))
    warning = api.sent[-1]
    await desk.press(warning, "Cancel", EVE)
    api.fail("answerCallbackQuery", 400, "Bad Request: query is too old")
    await desk.press(warning, "Send anyway", BOB)
    assert api.texts(CUSTOMER) == [HEATED]


async def test_holding_customers_tells_the_staff(open_desk, api):
    desk = await open_desk(hold_customers=True)
    await desk.hear(HEATED)
    notice = api.sent_to(STAFF)[-1]
    assert "reconsider" in notice["text"]
    assert HEATED not in notice["text"]
    await desk.press(api.sent_to(CUSTOMER)[-1], "Send anyway", ANN)
    assert "sent after a warning" in api.texts(STAFF)[-1]
    assert api.texts(STAFF)[-1].endswith(HEATED)
    await desk.hear("How can we help?", BOB, STAFF, reply_to_message=notice)
    assert api.texts(CUSTOMER) == ["Sent.", "How can we help?"]


async def test_when_the_warning_cannot_be_shown(open_desk, api):
    desk = await open_desk(hold_customers=True)
    api.fail("sendMessage")
    await desk.hear(HEATED)
    assert api.texts(STAFF)[-1].endswith(HEATED)
    api.fail("sendMessage")
    await desk.reply(HEATED)
    assert api.texts(STAFF)[-1].startswith("Not sent")
    assert api.texts(CUSTOMER) == []


async def test_a_failed_delivery_is_reported_to_its_sender(open_desk, api):
    desk = await open_desk()
    api.fail("sendMessage")
    await desk.hear(SAD)
    assert api.texts(CUSTOMER) == ["This may not have been delivered. Please send it again."]
    api.blocked.add(CUSTOMER)
    await desk.reply("At nine")
    assert api.texts(STAFF)[-1].startswith("Not delivered: the other side has blocked")
    await desk.hear("At nine", BOB, STAFF, reply_to_message=api.sent[-1])
    assert "cannot tell which customer" in api.texts(STAFF)[-1]
    await desk.reply("/ban@other_bot")
    assert "cannot start with a command" in api.texts(STAFF)[-1]


async def test_a_flood_limit_is_waited_out_in_order(open_desk, api):
    desk = await open_desk()
    api.fail("sendMessage", 429, "Too Many Requests", retry_after=1)
    await desk.feed(*(api.update(message=api.message(f"part {n}")) for n in range(3)))
    assert [text[-6:] for text in api.texts(STAFF)[1:]] == ["part 0", "part 1", "part 2"]


async def test_a_sender_past_the_limit_is_told_once_and_others_go_on(open_desk, api, monkeypatch):
    desk = await open_desk()
    monkeypatch.setattr(ordering, "MAX_PENDING_PER_SENDER", 2)
    await desk.feed(*(api.update(message=api.message("hello", user)) for user in [ANN] * 5 + [EVE]))
    assert len(api.texts(STAFF)) == 1 + 2 + 1
    (notice,) = api.texts(CUSTOMER)
    assert "too many messages" in notice


async def test_staff_can_answer_and_confirm_after_a_restart(open_desk, start_bot, api):
    desk = await open_desk()
    held = await desk.reply(HEATED)
    warning = api.sent[-1]
    await desk.stop()
    restarted = await start_bot(staff_chat=STAFF)
    await restarted.hear("At nine", BOB, STAFF, reply_to_message=desk.card)
    await restarted.feed(api.update(message=held))
    await restarted.press(warning, "Send anyway", BOB)
    assert api.texts(CUSTOMER) == ["At nine", HEATED]
    assert len(api.texts(STAFF)) == 2


async def test_the_human_route_alerts_once_until_it_is_resolved(open_desk, api):
    def alerts():
        return sum(text.startswith("🚨") for text in api.texts(STAFF))

    desk = await open_desk()
    for turn in range(5):
        if turn == 2:
            api.fail("sendMessage")  # the turn that escalates is not delivered
        await desk.hear(HEATED)
    assert alerts() == 1
    await desk.reply("/mood")
    assert api.texts(STAFF)[-1].startswith("🔴 Angry")
    await desk.reply("/resolve")
    for _ in range(3):
        await desk.hear(HEATED)
    assert alerts() == 2


async def test_the_staff_chat_is_followed_when_it_becomes_a_supergroup(open_desk, start_bot, api):
    desk = await open_desk()
    api.migrated[STAFF] = -2001
    await desk.hear(SAD)
    await desk.stop()
    await (await start_bot(staff_chat=STAFF)).hear("We are here", BOB, -2001, reply_to_message=api.sent_to(-2001)[0])
    assert api.texts(CUSTOMER) == ["We are here"]


async def test_a_topic_of_a_private_chat_is_answered_in_that_topic(open_desk, api):
    desk = await open_desk()
    await desk.hear(CALM, message_thread_id=7, is_topic_message=True)
    await desk.hear("At nine", BOB, STAFF, reply_to_message=api.sent[-1])
    assert api.sent_to(CUSTOMER)[0]["message_thread_id"] == 7


async def test_forget_drops_the_mood_and_the_way_back(open_desk, api):
    desk = await open_desk()
    for text in (HEATED, "/mood", "/forget", "/mood"):
        await desk.hear(text)
    await desk.reply("At nine")
    before, _, after = api.texts(CUSTOMER)
    assert (before[:7], after[:6]) == ("🔴 Angry", "⚪ Calm")
    assert "cannot tell which customer" in api.texts(STAFF)[-1]


async def test_a_scorer_that_throws_loses_no_message(open_desk, api, broken_guard, caplog):
    desk = await open_desk(guard=broken_guard, hold_customers=True)
    await desk.reply(HEATED)
    assert api.texts(STAFF) == [f"⚪ Not read · #id11 Ann\n{CALM}"]
    assert api.texts(CUSTOMER) == [HEATED]
    assert HEATED not in caplog.text


async def test_a_state_file_that_fails_loses_no_customers_message(open_desk, api):
    desk = await open_desk(hold_customers=True)
    desk.application._state.close()
    await desk.hear(HEATED)
    assert api.texts(STAFF)[-1].endswith(HEATED)
    await desk.reply("At nine")
    assert "went wrong" in api.texts(STAFF)[-1]


async def test_an_unreachable_staff_chat_is_named_at_the_start(start_bot, api, caplog):
    api.blocked.add(STAFF)
    await start_bot(staff_chat=STAFF)
    assert f"cannot reach the staff chat {STAFF}" in caplog.text


@pytest.mark.parametrize("padding", [0, 70])
async def test_a_warning_quotes_the_draft_with_its_words_in_bold(open_desk, api, padding):
    desk, calm = await open_desk(), "The parcel went out on Monday. " * padding
    await desk.reply(f"{calm[:1900]} 😀 <b>Look</b> at it, you useless idiot. {calm[:1900]}")
    warning = api.sent_to(STAFF)[-1]
    units = warning["text"].encode("utf-16-le")
    marked = [
        (entity["type"], units[2 * entity["offset"] : 2 * (entity["offset"] + entity["length"])].decode("utf-16-le"))
        for entity in warning["entities"]
    ]
    assert marked[0] == ("blockquote", warning["text"].partition("\n")[2])
    assert ("bold", "idiot") in marked
    assert len(warning["text"]) < 250
