import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoguard import Guard, Policy, Scorer

CALM = "I sent the form on Monday. The parcel was blue. Please call me back after lunch. "


def named(guard, text, **options):
    return [word.text for word in guard.check(text, explain=True, **options).words]


@pytest.mark.parametrize(
    ("text", "blamed", "innocent"),
    [
        ("I asked for the invoice on Monday, you idiot!", {"idiot"}, {"invoice", "Monday"}),
        ("the man at the desk is a moron and an idiot", {"moron", "idiot"}, {"desk", "and"}),
        ("😀 Tuesday works. Fuck you.", {"Fuck"}, {"Tuesday"}),
        (f"> Fine. You moron. {CALM * 9}\nyou idiot", {"idiot"}, {"moron"}),
        (f"{CALM * 20}You people are pathetic. {CALM * 20}Go to hell.", {"pathetic", "hell"}, {"form", "parcel"}),
    ],
)
def test_it_names_the_insults_and_not_the_rest(guard, text, blamed, innocent):
    words = set(named(guard, text))
    assert blamed <= words
    assert not innocent & words


@given(
    st.lists(st.text(max_size=12) | st.sampled_from(["idiot", "shut up", "🖕", CALM]), max_size=20),
    st.sampled_from([" ", "\n", ". ", "\u200b "]),
)
def test_words_stand_where_they_say_and_the_verdict_is_unchanged(scorer, pieces, gap):
    guard, text = Guard(scorer), gap.join([*pieces, "you stupid idiot"])
    plain, explained = guard.check(text), guard.check(text, explain=True)
    assert (plain.warn, plain.reading, plain.words) == (explained.warn, explained.reading, ())
    assert bool(explained.words) == explained.warn
    assert all(text[word.start : word.end] == word.text != "" for word in explained.words)
    assert all(first.end <= second.start for first, second in zip(explained.words, explained.words[1:], strict=False))


def test_nothing_more_is_read_when_it_is_off_or_there_is_no_warning(guard, monkeypatch):
    monkeypatch.setattr(Scorer, "read_many", lambda *_: pytest.fail("read again"))
    assert guard.check("you are useless").warn
    assert named(guard, CALM) == []


def test_civil_anger_is_explained_where_it_warns(scorer):
    text = "the train is late again, so annoying"
    assert named(Guard(scorer), text) == []
    assert "annoying" in named(Guard(scorer, Policy(sensitivity="high")), text)


def test_a_logged_verdict_holds_no_words(guard):
    verdict = asyncio.run(guard.acheck("you are useless", explain=True))
    assert "useless" in [word.text for word in verdict.words]
    assert "useless" not in repr(verdict)


def test_the_command_line_names_them_when_asked(run):
    assert "because of" not in run("check", "you idiot")[1]
    assert "idiot" in run("check", "--explain", "you idiot")[1].partition("because of")[2]
    words = json.loads(run("check", "--explain", "--json", "you idiot")[1])["words"]
    assert {"text": "idiot", "start": 4, "end": 9} in words
