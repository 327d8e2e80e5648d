import csv
import json

import pytest

INSULT = "you are a useless idiot"
LOG = [
    ("conversation", "role", "text"),
    ("calm", "customer", "what time do you open?"),
    ("calm", "agent", INSULT),
    *[("over it", "customer", text) for text in (INSULT, INSULT, INSULT, "ok", "it works now, thanks", "bye")],
    *[("=furious", "customer", text) for text in ("where is my parcel?", INSULT, INSULT, f"{INSULT} <b>x</b>")],
    ("=furious", "bot", "Sorry, I did not understand"),
    ("sad", "customer", "I feel so sad and lonely"),
    ("only us", "agent", "Hello"),
]


def cases(run, *args):
    return [json.loads(line) for line in run("triage", *args, "--format", "jsonl")[1].splitlines()]


def test_the_most_upset_come_first_and_staff_anger_does_not_count(run, sheet):
    found = cases(run, sheet(LOG))
    assert [case["conversation"] for case in found] == ["=furious", "sad", "over it", "calm"]
    assert [case["route"] for case in found] == ["human", "comfort", "default", "default"]
    assert [case["answered"] for case in found] == [False, False, False, True]
    assert found[2]["peak"] > 0.8 > found[2]["level"]
    assert len(cases(run, sheet(LOG), "--unanswered")) == 3
    assert len(cases(run, sheet(LOG), "--top", 1)) == 1


def test_a_mood_is_the_one_that_a_guard_would_have_had(run, sheet, guard):
    turns = [("user", INSULT, 1e9), ("bot", "Sorry", 1e9 + 5), ("user", "this is so annoying", 1e9 + 1800)]
    for role, text, at in turns:
        advice = guard.observe(text, "c", role=role, at=at)
    [case] = cases(run, sheet([("role", "text", "at", "conversation"), *((*turn, "c") for turn in turns)]))
    assert (case["level"], case["priority"]) == pytest.approx((advice.mood.level, advice.priority), abs=1e-3)


def test_rows_without_a_conversation_stand_alone(run, sheet):
    assert [case["line"] for case in cases(run, sheet([["text"], ["hello"], [INSULT]]))] == [3, 2]


def test_an_unknown_side_is_not_guessed(run, sheet):
    path = sheet([LOG[0], (1, "Buyer", "hello"), (1, "Tier 2", INSULT)])
    assert "line 2" in run("triage", path)[2]
    assert "'tier3'" in run("triage", path, "--staff", "Tier 3")[2]
    assert [case["text"] for case in cases(run, path, "--staff", "tier 2")] == ["hello"]


def test_text_stays_text_in_each_format(run, sheet, tmp_path, report):
    assert run("triage", sheet(LOG))[1].splitlines()[1].split()[1] == "=furious"
    assert (
        next(csv.DictReader(run("triage", sheet(LOG), "--format", "csv")[1].splitlines()))["conversation"]
        == "'=furious"
    )
    (tmp_path / "page.html").write_text(run("triage", sheet(LOG), "--format", "html")[1])
    first = report(tmp_path / "page.html").locator("tbody tr").first
    heights = [float(dot.get_attribute("cy")) for dot in first.locator("circle").all()]
    assert len(heights) == 4
    assert heights == sorted(heights, reverse=True)
    first.locator("summary", has_text="<b>x</b>").click()
    assert first.get_by_text("Sorry, I did not understand").is_visible()
