import logging

import pytest

from emoguard import Decay, Guard, InputError, Policy, Reading, Rule, fault_counts, faults
from emoguard.models.thresholds import Thresholds

FORMAT_1 = """
format = 1
sensitivity = "high"
heated_threshold = 0.6
angry_turns = 2
distressed_turns = 0
inbox_head_start = 60

[decay]
per_turn = 0.5
half_life = 600
streak_gap = 900

[warnings]
heated = "Sure?"

[routes]
happy = "ask_for_review"

[guidance]
ask_for_review = "Ask for a review."

[[rules]]
route = "human"
phrases = ["real person", "lawyer"]

[[rules]]
route = "human"
label = "angry"
emotion = "anger"
min_heated = 0.9
min_level = 0.5
"""


@pytest.mark.parametrize(
    ("label", "heated", "warned"),
    [
        ("angry", 0.9, ["low", "normal", "high"]),
        ("angry", 0.6, ["normal", "high"]),
        ("angry", 0, ["high"]),
        ("sad", 1, []),
    ],
)
def test_sensitivity(label, heated, warned):
    reading, thresholds = Reading(label, {}, {}, (), heated, True), Thresholds(0.5, 0.8, {})
    verdicts = {level: Policy(sensitivity=level).verdict(reading, thresholds) for level in ("low", "normal", "high")}
    assert [level for level, verdict in verdicts.items() if verdict.warn] == warned
    assert all(bool(verdict.message) == verdict.warn for verdict in verdicts.values())


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_format_1_file_opens_whole(tmp_path, encoding, newline):
    (tmp_path / "policy.toml").write_text(FORMAT_1, encoding, newline=newline)
    assert Policy.load(tmp_path / "policy.toml") == Policy(
        sensitivity="high",
        heated_threshold=0.6,
        angry_turns=2,
        distressed_turns=0,
        inbox_head_start=60,
        decay=Decay(0.5, 600, 900),
        warnings={"heated": "Sure?"},
        routes={"happy": "ask_for_review"},
        guidance={"ask_for_review": "Ask for a review."},
        rules=[
            Rule(route="human", phrases=["real person", "lawyer"]),
            Rule(route="human", label="angry", emotion="anger", min_heated=0.9, min_level=0.5),
        ],
    )


def test_a_policy_changes_wording_and_routes(tmp_path, scorer):
    (tmp_path / "policy.toml").write_text(FORMAT_1)
    guard = Guard(scorer, Policy.load(tmp_path / "policy.toml"))
    assert guard.check("you are a useless idiot").message == "Sure?"
    assert guard.observe("I am so happy today!").guidance == "Ask for a review."
    assert guard.observe("Is there a REAL  person?").escalated
    assert guard.observe("Is there a real personality test?").route == "default"
    assert [guard.observe("I feel so sad and lonely", "c").route for _ in range(4)] == ["comfort"] * 4


def test_a_rule_can_be_a_function_and_sees_unread_text(scorer):
    guard = Guard(scorer, Policy(rules=[Rule(route="human", when=lambda text, reading, mood: not reading.readable)]))
    assert [guard.observe(text).route for text in ("ты полный идиот", "hello")] == ["human", "default"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("format = 2", "format 2"),
        ("sensitivty = 'high'", "not 'sensitivty'"),
        ("sensitivity = 'max'", "low, normal, high"),
        ("heated_threshold = 50", "from 0 to 1"),
        ("angry_turns = 2.5", "whole number"),
        ("decay = 3", "must be a table"),
        ("[decay]\nhalf_life = nan", "half_life"),
        ("[routes]\nangry = 'humna'", "not 'humna'"),
        ("[routes]\nfurious = 'human'", "not 'furious'"),
        ("[rules]\nroute = 'human'", r"\[\[rules\]\]"),
        ("[[rules]]\nlabel = 'sad'", "needs a route"),
        ("[[rules]]\nroute = 'human'\nphrases = 'help'", "list"),
        ("sensitivity = high", "line 1"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "policy.toml").write_text(content)
    with pytest.raises(InputError, match=cause):
        Policy.load(tmp_path / "policy.toml")


def test_a_contained_fault_is_counted_and_logged_without_its_text(caplog):
    before = fault_counts().get("test", 0)
    with caplog.at_level(logging.DEBUG), faults.contained("test"):
        raise KeyError("a private message")
    assert fault_counts()["test"] == before + 1
    assert "KeyError" in caplog.text
    assert "private" not in caplog.text
