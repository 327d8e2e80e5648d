import os
from contextlib import AsyncExitStack

import pytest
from fake_bot_api import TOKEN, FakeBotApi
from telegram import Update

from emoguard import Guard
from emoguard.adapters.telegram.bot import Settings, build


class Driver:
    """Feeds updates to a running application, and waits until it has handled them."""

    def __init__(self, application, api):
        self.application, self.api = application, api

    async def feed(self, *updates):
        for update in updates:
            self.application.update_queue.put_nowait(Update.de_json(update, self.application.bot))
        await self.application.update_queue.join()

    async def hear(self, *args, **fields):
        message = self.api.message(*args, **fields)
        await self.feed(self.api.update(message=message))
        return message

    async def edit(self, message, text):
        await self.feed(self.api.update(edited_message=self.api.edited(message, text)))

    async def press(self, message, label, user):
        await self.feed(self.api.press(message, label, user))

    async def stop(self):
        if self.application.running:
            await self.application.stop()
            await self.application.shutdown()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def api():
    with FakeBotApi() as api:
        yield api


@pytest.fixture(autouse=True)
def environment(api, tmp_path, monkeypatch):
    """Whatever a test starts talks to the fake, and keeps its state in the test's folder."""
    for name in [name for name in os.environ if name.startswith("EMOGUARD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("EMOGUARD_TELEGRAM_TOKEN", TOKEN)
    monkeypatch.setenv("EMOGUARD_TELEGRAM_API_URL", api.url)
    monkeypatch.setenv("EMOGUARD_TELEGRAM_STATE", str(tmp_path / "state.sqlite3"))


@pytest.fixture
async def drive(api):
    async with AsyncExitStack() as stack:

        async def start(application):
            await application.initialize()
            await application.start()
            driver = Driver(application, api)
            stack.push_async_callback(driver.stop)
            return driver

        yield start


@pytest.fixture
def start_bot(drive, scorer):
    """Each start has a new guard, as after a restart."""
    return lambda guard=None, **settings: drive(build(guard or Guard(scorer), Settings.from_environment(**settings)))


@pytest.fixture
def broken_guard(scorer):
    class ThrowingScorer:
        thresholds = scorer.thresholds

        def read(self, message):
            raise RuntimeError(message.text)

    return Guard(ThrowingScorer())
