import csv
import json

import pytest

from emoguard.analysis.hashtags import by_hashtag

SEEDS = [("text", "label"), ("I feel so sad and lonely", "sad"), ("my dog died today", "sad"), ("you idiot", "angry")]
NEUTRAL = [f"what time does the {place} open?" for place in ("shop", "bank", "pool", "gym", "bar", "park", "zoo")]


def mined(run, *args):
    status, out, _ = run("mine", *args)
    assert status == 0
    return {row["text"]: row for row in csv.DictReader(out.splitlines())}


def test_similar_turns_less_opposite_emoticons_copies_and_seeds(run, sheet):
    texts = ["I am so lonely and sad", "i am so lonely and sad!", "I feel sad and so lonely 😊", "You idiot", *NEUTRAL]
    log, seeds = sheet([["text"], *zip(texts)]), sheet(SEEDS, "seeds.csv")
    found = mined(run, log, "--seeds", seeds, "--method", "similar")
    assert {text: row["suggested"] for text, row in found.items()} == {texts[0]: "sad"}
    assert mined(run, log, "--seeds", seeds, "--method", "negatives").keys() == set(NEUTRAL)


def test_turns_that_drew_the_same_reply(run, sheet):
    pairs = [(text, "So sorry to hear that.") for text in (SEEDS[1][0], SEEDS[2][0], "the vet rang with the results")]
    pairs += [(text, "At nine.") for text in NEUTRAL]
    rows = [(at, role, text) for at, pair in enumerate(pairs) for role, text in zip(("user", "bot"), pair, strict=True)]
    log = sheet([("conversation", "role", "text"), *rows])
    found = mined(run, log, "--seeds", sheet(SEEDS, "seeds.csv"), "--method", "replies")
    assert {text: row["suggested"] for text, row in found.items()} == {"the vet rang with the results": "sad"}
    assert "'conversation' column" in run("mine", sheet([["text"], ["hi"]]), "--method", "replies")[2]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("my order came a day early #Happy", ("my order came a day early", "joy")),
        ("exam results are out at noon #exams #nervous!", ("exam results are out at noon #exams", "fear")),
        ("too short to tell #happy", None),
        ("#happy is not at the end of this", None),
        ("look at this thing here https://example.com #happy", None),
        ('he said "all is well with us" #happy', None),
        ("it is the last day of school #sad #happy", None),
        ("this one ends in another tag #monday", None),
    ],
)
def test_a_closing_hashtag(text, found):
    assert by_hashtag(text) == found


def test_the_sheet_keeps_context_and_reads_back(run, sheet, tmp_path):
    turns = ["hello", "are you there?", "the parcel went to the wrong street #furious"]
    log = sheet([("conversation", "text"), *((1, text) for text in turns), *enumerate(NEUTRAL, 2)])
    out = run("mine", log, "--count", 2)[1]
    rows = list(csv.DictReader(out.splitlines()))
    assert [row["suggested"] for row in rows].count("others") == 2
    assert list(rows[0].values())[2:10] == ["A", turns[0], "A", turns[1], "A", turns[2][:-9], "angry", "anger"]
    (tmp_path / "mined.csv").write_text(out)
    assert json.loads(run("evaluate", tmp_path / "mined.csv", "--json")[1])["rows"] == 1
