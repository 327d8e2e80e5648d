import pytest
from hypothesis import settings

from emoguard import Guard, Scorer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def scorer():
    return Scorer(device="cpu")


@pytest.fixture
def guard(scorer):
    return Guard(scorer)
