"""The page and its compose-box script, in headless Chromium."""

import runpy
from pathlib import Path

import pytest
from flask import Flask
from playwright.sync_api import expect
from serving import ANGRY, CALM, KEY, SAD, in_thread

from emoguard import Guard, Policy
from emoguard.adapters.flask import create_app

MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b></p><script>window.ran=1</script>'

expect.set_options(timeout=30_000)


@pytest.fixture
def url(guard):
    with in_thread(create_app(guard)) as url:
        yield url


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def write(page, text):
    page.get_by_role("textbox").fill(text)


def site(html):
    app = Flask(__name__)
    app.add_url_rule("/", "home", html)
    return in_thread(app)


def test_the_warning_comes_as_you_type_and_offers_three_ways_on(page, url, guard):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(url)
    draft, warning = page.get_by_role("textbox"), page.get_by_role("alert")
    write(page, ANGRY)
    expect(warning).to_have_text(guard.policy.warnings["heated"])
    assert page.get_by_label("anger").evaluate("bar => bar.value") > 0.5

    button(page, "Edit").click()
    expect(warning).to_be_hidden()
    expect(draft).to_be_focused()
    expect(draft).to_have_value(ANGRY)

    button(page, "Send").click()
    button(page, "Cancel").click()
    expect(draft).to_have_value("")

    for sent, route in enumerate(["deescalate", "deescalate", "human"], 1):
        write(page, ANGRY)
        button(page, "Send anyway").click()
        expect(page.locator("#dots circle.angry")).to_have_count(sent)
        expect(page.locator(".bot small").last).to_have_text(f"route: {route}")
    expect(page.locator(".you")).to_have_text([ANGRY] * 3)
    assert len(guard.store) == 0
    assert all(address.startswith(url) for address in requested)


def test_it_works_by_keyboard_on_a_phone_sized_screen(page, url):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(url)
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.insert_text(ANGRY)
    for leave in (["Escape"], ["Enter"], ["Shift+Tab", "Enter"]):
        expect(page.locator(".you")).to_have_count(0)
        expect(page.get_by_role("textbox")).to_be_focused()
        page.keyboard.press("Enter")
        expect(button(page, "Edit")).to_be_focused()
        expect(button(page, "Cancel")).to_be_in_viewport(ratio=1)
        for key in leave:
            page.keyboard.press(key)
    expect(page.locator(".bot")).to_have_count(1)
    page.keyboard.insert_text(SAD)
    page.keyboard.press("Enter")
    expect(page.locator(".you")).to_have_text([ANGRY, SAD])
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_markup_stays_text(page, scorer):
    with in_thread(create_app(Guard(scorer, Policy(warnings={"heated": MARKUP})))) as url:
        page.goto(url)
        write(page, ANGRY)
        expect(page.get_by_role("alert")).to_have_text(MARKUP)
        write(page, MARKUP)
        warned = page.evaluate("async () => (await EmoGuard.attach(document.forms[0]).check()).warn")
        button(page, "Send anyway" if warned else "Send").click()
        expect(page.locator(".you")).to_have_text(MARKUP)
    assert page.locator("main img, main b, main script").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_message_is_sent_when_it_cannot_be_checked(page, guard):
    with in_thread(create_app(guard, {"EMOGUARD_API_KEY": KEY})) as url:
        page.goto(url)
        write(page, ANGRY)
        button(page, "Send").click()
        expect(page.locator(".you")).to_have_text(ANGRY)
        expect(page.get_by_role("status")).to_contain_text("EMOGUARD_PUBLIC_ORIGINS")


def test_the_script_works_on_a_listed_site_with_no_key_in_it(page, guard):
    form = "<form data-emoguard><input name=say><button name=via value=go>Go</button></form>"
    with site(lambda: f'{form}<script src="{url}/emoguard.js"></script>') as origin:
        config = {"EMOGUARD_API_KEY": KEY, "EMOGUARD_PUBLIC_ORIGINS": origin}
        with in_thread(create_app(guard, config)) as url:
            page.goto(origin)
            write(page, ANGRY)
            button(page, "Go").click()
            expect(button(page, "Edit")).to_be_focused()
            button(page, "Send anyway").click()
            expect(page).to_have_url(f"{origin}/?say={ANGRY.replace(' ', '+')}&via=go")


def test_with_no_key_no_page_reads_or_writes_a_conversation(page, url, guard):
    guard.observe(ANGRY, "c")
    before = guard.store.load("c")
    attempts = """url => Promise.all([
        ["/v1/inbox", {}],
        ["/v1/conversations/c", {method: "DELETE"}],
        ["/v1/conversations/c/resolve", {method: "POST", mode: "no-cors"}],
        ["/v1/messages", {method: "POST", mode: "no-cors", body: '{"text": "hi", "conversation": "c"}'}],
    ].map(([path, options]) => fetch(url + path, options).then(response => response.ok, () => false)))"""
    with site(lambda: "another site") as origin:
        for address in (origin, url):
            page.goto(address)
            assert page.evaluate(attempts, url) == [False] * 4
    assert guard.store.load("c") == before


def test_the_compose_box_example(page):
    with in_thread(runpy.run_path(str(Path(__file__).parents[2] / "examples/flask_compose_box.py"))["app"]) as url:
        page.goto(url)
        write(page, ANGRY)
        expect(button(page, "Send anyway")).to_be_visible()
        write(page, CALM)
        expect(button(page, "Send anyway")).to_be_hidden()
        button(page, "Post").click()
        expect(page.locator("#posted")).to_have_text(CALM)


def test_the_warning_highlights_the_words_and_shows_markup_as_text(page, url):
    page.goto(url)
    text = "😡😡 <b>you</b> are a useless idiot <img src=x>"
    write(page, text)
    quote = page.locator(".emoguard-quote")
    expect(quote).to_have_text(text)
    assert "idiot" in quote.locator("mark").all_text_contents()
    expect(quote.locator("b, img")).to_have_count(0)
    write(page, CALM)
    expect(quote).to_be_hidden()
