import asyncio
import sqlite3
import stat
import time
from contextlib import closing

import pytest
from fake_bot_api import PHOTO, STAFF, TOKEN, FakeBotApi
from hypothesis import given
from hypothesis import strategies as st
from telegram import Bot, Message

from emoguard import InputError
from emoguard.adapters.telegram.bot import Settings
from emoguard.adapters.telegram.bot.sending import pass_on
from emoguard.adapters.telegram.bot.state import MAX_ROWS, Draft, Link, Place, State
from emoguard.adapters.telegram.lanes import Lanes

FORMAT_1 = """
CREATE TABLE seen (chat INTEGER, message INTEGER, version INTEGER, digest BLOB, UNIQUE (chat, message));
CREATE TABLE links (chat INTEGER, message INTEGER, customer INTEGER, topic INTEGER, copy INTEGER,
    UNIQUE (chat, message));
CREATE TABLE drafts (token TEXT UNIQUE, kind TEXT, chat INTEGER, message INTEGER, author INTEGER,
    to_chat INTEGER, to_topic INTEGER, body TEXT, expires REAL);
CREATE TABLE groups (chat INTEGER UNIQUE, sensitivity TEXT);
CREATE TABLE nudges (chat INTEGER UNIQUE, at REAL);
CREATE TABLE moves (old INTEGER UNIQUE, new INTEGER);
INSERT INTO seen VALUES (11, 1, 10, x'01');
INSERT INTO links VALUES (-1, 5, 11, 7, NULL);
INSERT INTO drafts VALUES ('t', 'reply', -1, 6, 12, 11, NULL, '{}', 1e12);
INSERT INTO groups VALUES (-2, 'off');
INSERT INTO nudges VALUES (-2, 1e12);
INSERT INTO moves VALUES (-9, -1);
PRAGMA user_version = 1;
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.sqlite3"


def write(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_format_1_opens(path):
    write(path, FORMAT_1)
    with closing(State(path)) as state:
        assert not state.is_news(11, 1, 10, b"\x01")
        assert state.link(-1, 5) == Link(Place(11, 7), None)
        assert state.draft("t") == Draft("t", "reply", -1, 6, 12, 11, None, "{}", 1e12)
        assert (state.sensitivity(-2), state.may_nudge(-2, 1), state.staff_chat(-9)) == ("off", False, -1)


def test_a_newer_or_foreign_file_is_refused(path):
    write(path, "PRAGMA user_version = 2;")
    with pytest.raises(InputError, match="has format 2"):
        State(path)
    path.write_text("not a database" * 20)
    with pytest.raises(InputError, match="cannot use the state file"):
        State(path)


def test_the_file_is_private_and_its_tables_are_bounded(path, monkeypatch):
    monkeypatch.setitem(MAX_ROWS, "links", 3)
    with closing(State(path)) as state:
        for message in range(5):
            state.add_link(-1, message, Place(11))
        assert [state.link(-1, message) is not None for message in range(5)] == [False, False, True, True, True]
        assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}


def test_one_process_settles_a_draft_and_expiry_erases_its_text(path):
    with closing(State(path)) as one, closing(State(path)) as other:
        one.add_draft(Draft("live", "reply", -1, 1, 12, 11, None, "{}", time.time() + 60))
        one.add_draft(Draft("old", "reply", -1, 2, 12, 11, None, "private words", 0))
        assert [other.settle_draft("live"), one.settle_draft("live")] == [True, False]
        other.expire_drafts()
        assert all(b"private words" not in file.read_bytes() for file in path.parent.iterdir())


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("TOKEN", "", "set EMOGUARD_TELEGRAM_TOKEN"),
        ("TOKEN", "private words", "as BotFather gives it"),
        ("SECRET", "private words", "EMOGUARD_TELEGRAM_SECRET"),
        ("API_URL", "private words", "http://HOST:PORT"),
        ("STAFF_CHAT", "private words", "EMOGUARD_TELEGRAM_STAFF_CHAT"),
        ("EPHEMERAL", "private words", "1 or 0"),
        ("HOLD_CUSTOMERS", "yes", "needs a staff chat"),
        ("COOLDOWN", "nan", "cooldown"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value, cause):
    monkeypatch.setenv(f"EMOGUARD_TELEGRAM_{name}", value)
    with pytest.raises(InputError, match=cause) as caught:
        Settings.from_environment()
    assert "private words" not in str(caught.value)


def test_an_option_beats_its_variable_and_the_repr_holds_no_secret(monkeypatch):
    monkeypatch.setenv("EMOGUARD_TELEGRAM_COOLDOWN", "5")
    monkeypatch.setenv("EMOGUARD_TELEGRAM_STAFF_CHAT", "-5")
    settings = Settings.from_environment(cooldown=0, staff_chat=None, secret="s3cret")
    assert (settings.cooldown, settings.staff_chat) == (0, -5)
    assert TOKEN not in repr(settings)
    assert "s3cret" not in repr(settings)


def test_any_text_is_passed_on_whole_within_the_limits():
    async def relay(message):
        return [sent async for sent in pass_on(Message.de_json(message, bot), Place(STAFF), "🔴 header")]

    @given(st.text("<>&*_[`\\😀é\n ", max_size=30), st.integers(0, 70), st.booleans())
    def check(middle, short_by, captioned):
        api.sent.clear()
        text = f"a{middle}".ljust((1024 if captioned else 4096) - middle.count("😀") - short_by, "z")
        ids = runner.run(relay(api.message(caption=text, photo=PHOTO) if captioned else api.message(text)))
        assert "\n".join(api.texts(STAFF)) == f"🔴 header\n{text}"
        assert ids == [message["message_id"] for message in api.sent]

    with FakeBotApi() as api, asyncio.Runner() as runner:
        bot = Bot(TOKEN, f"{api.url}/bot")
        runner.run(bot.initialize())
        check()
        runner.run(bot.shutdown())


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=12))
def test_lanes_keep_order_and_leave_nothing_behind(jobs):
    lanes, done = Lanes(), []

    async def work(number, key, pauses):
        async with lanes.turn(key):
            for _ in range(pauses):
                await asyncio.sleep(0)
            done.append((key, number))

    async def run_all():
        await asyncio.gather(*(work(number, *job) for number, job in enumerate(jobs)))

    asyncio.run(run_all())
    assert sorted(done, key=lambda job: job[0]) == sorted((key, number) for number, (key, _) in enumerate(jobs))
    assert not any(vars(lanes).values())
