import os

import pytest
from stores.redis_server import RedisServer

from emoguard.adapters.flask import create_app


@pytest.fixture(scope="package", autouse=True)
def no_settings_from_the_shell():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("EMOGUARD_")]:
            patch.delenv(name)
        yield


@pytest.fixture
def make_client(guard):
    return lambda **config: create_app(guard, {f"EMOGUARD_{k.upper()}": v for k, v in config.items()}).test_client()


@pytest.fixture
def client(make_client):
    return make_client()


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server
