"""Retakes page.png from the live page and the shipped model. Needs Playwright, and chromium on PATH."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

SENT = (
    "Hi, where is my order?",
    "It was a present for my mum and now I feel so sad",
    "This is the third time I have asked and I am really annoyed",
)
DRAFT = "are you stupid? you are completely useless"
FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


def take(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1000, "height": 730}, device_scale_factor=1.5)
        page.emulate_media(reduced_motion="reduce")
        page.goto(url)
        draft, send_anyway = page.get_by_label("Message", exact=True), page.get_by_role("button", name="Send anyway")
        for number, text in enumerate(SENT, 1):
            draft.fill(text)
            warned = page.evaluate("async () => (await EmoGuard.attach(document.forms[0]).check()).warn")
            (send_anyway if warned else page.get_by_role("button", name="Send", exact=True)).click()
            expect(page.locator(".message.bot")).to_have_count(number)
        draft.fill(DRAFT)
        expect(send_anyway).to_be_visible()
        page.screenshot(path=Path(__file__).with_name("page.png"))
        browser.close()


if __name__ == "__main__":
    command = [sys.executable, "-m", "emoguard", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            take(server.stdout.readline().split()[-1])
        finally:
            server.terminate()
