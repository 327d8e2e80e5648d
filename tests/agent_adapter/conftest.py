import os

import pytest

from emoguard.adapters.agent import EmotionHook

os.environ.update(
    LANGSMITH_TRACING="false",
    LANGSMITH_TRACING_V2="false",
    LANGCHAIN_TRACING_V2="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
)


@pytest.fixture
def hook(guard):
    return EmotionHook(guard)


@pytest.fixture
def make_hook(guard):
    return lambda **options: EmotionHook(guard, **options)
