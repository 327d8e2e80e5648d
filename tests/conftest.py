import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from emoguard import Guard, Scorer
from emoguard.cli import main

FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def scorer():
    return Scorer(device="cpu")


@pytest.fixture
def guard(scorer):
    return Guard(scorer)


@pytest.fixture
def run(capsys):
    """Runs a command, and gives its exit status, its output and its errors."""

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []
