import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoguard import InputError, TooLongError
from emoguard.models.training.data import written_rows

CALM = [
    "The parcel was collected from the depot on Tuesday.",
    "We measured the hallway again and it is four metres long.",
    "The invoice lists two chairs, a table and a lamp.",
    "Our office is open from nine until five on weekdays.",
    "I have attached the form with the reference number.",
]


def calm_text(characters):
    return " ".join(f"{CALM[at % 5][:-1]}, see page {at}." for at in range(characters // 50))[:characters]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("you are a useless idiot", "angry"),
        ("u suck", "angry"),
        ("I feel so lonely since she left", "sad"),
        ("we won, best day ever!", "happy"),
        ("what time do you open?", "others"),
        ("I'm not angry, just checking the date", "others"),
        ("how do I kill a child process?", "others"),
        ("😡😡", "angry"),
        ("😢", "sad"),
        ("🥳🎉", "happy"),
    ],
)
def test_plain_cases(scorer, text, label):
    reading = scorer.score(text)
    assert (reading.label, reading.readable) == (label, True)


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("thank you so much", "thankfulness"),
        ("I'm scared about the results", "fear"),
        ("I love you", "love"),
        ("wow, I can't believe it, what a surprise", "surprise"),
    ],
)
def test_heads(scorer, text, emotion):
    assert emotion in scorer.score(text).detected


def test_context_decides_what_tears_mean(scorer):
    good = ["I got the internship I applied for!", "Congratulations!"]
    bad = ["My dog died this morning", "Oh no, I'm so sorry"]
    assert scorer.score("I started crying", good).label == "happy"
    assert scorer.score("I started crying", bad).label == "sad"
    assert not any("i started crying" in row.message.text.lower() for row in written_rows())


def test_only_two_earlier_turns_count(scorer):
    assert scorer.score("ok", ["I hate you", "a", "b"]) == scorer.score("ok", ["a", "b"])


def test_a_quoted_line_is_not_the_authors(guard):
    assert not guard.check("> you are a useless idiot\nWhich version are you on?").warn
    assert guard.check("> Which version are you on?\nyou are a useless idiot").warn
    assert guard.check("> you are a useless idiot").warn
    assert guard.check(">:( you are a useless idiot\nbye").warn


def test_anger_at_things_is_not_warned_about(guard):
    verdict = guard.check("ugh, the train is late again")
    assert (verdict.reading.label, verdict.warn) == ("angry", False)


@pytest.mark.parametrize("characters", [400, 4000, 99_000])
def test_long_messages_are_read_whole(guard, characters):
    calm = calm_text(characters)
    assert not guard.check(calm).warn
    assert guard.check(calm).reading.label == "others"
    assert guard.check(f"{calm}. You are a useless idiot.").warn
    assert guard.check(f"{calm[:200]}. You are a useless idiot. {calm[200:]}").warn
    assert guard.check(f"{calm.replace('.', '').replace(',', '')} you are a useless idiot").warn


def test_past_the_limit_is_refused(scorer):
    assert scorer.score("a " * 50_000).readable
    with pytest.raises(TooLongError, match="100,000"):
        scorer.score("a" * 100_001)


@pytest.mark.parametrize(
    "text",
    [
        "Du bist wirklich der dümmste Mensch, den ich kenne",
        "eres un idiota y no sirves para nada",
        "je suis vraiment très fâché contre toi",
        "ты полный идиот",
        "你真是个白痴 😡",
        "",
        " \n\u200b",
    ],
)
def test_abstains(guard, text):
    verdict = guard.check(text, context=["I hate you", "why?"])
    assert (verdict.reading.readable, verdict.reading.label, verdict.warn) == (False, "others", False)


@pytest.mark.parametrize(
    "text", ["u suck", "stfu", "wtf bruh smh", "ur so dum lol", "k", "???", "42", r"¯\_(ツ)_/¯", "my café order, señor"]
)
def test_short_english_is_read(scorer, text):
    assert scorer.score(text).readable


@given(
    st.text(st.characters(exclude_categories=())), st.lists(st.text(st.characters(exclude_categories=())), max_size=3)
)
def test_any_text_gives_a_coherent_reading(scorer, text, context):
    reading = scorer.score(text, context)
    assert sum(reading.scores.values()) == pytest.approx(1, abs=1e-4)
    assert reading.scores[reading.label] == max(reading.scores.values())
    assert all(0 <= value <= 1 for value in (reading.heated, *reading.emotions.values()))
    assert json.loads(json.dumps(reading.to_dict(), allow_nan=False))["label"] == reading.label


def test_score_many_takes_strings_and_rows_in_order(scorer):
    rows = ["I hate you", {"text": "I am so happy!", "speaker": "A", "context": [{"speaker": "B", "text": "hi"}]}, ""]
    assert [reading.label for reading in scorer.score_many(iter(rows))] == ["angry", "happy", "others"]
    assert scorer.score_many([]) == []
    with pytest.raises(InputError, match=r"rows\[1\]: the row has no 'text'"):
        scorer.score_many(["hi", {}])
    with pytest.raises(InputError, match="list of messages"):
        scorer.score_many("hi")


def test_async_twins(scorer):
    assert asyncio.run(scorer.ascore("hi", ["hello"])) == scorer.score("hi", ["hello"])
    assert asyncio.run(scorer.ascore_many(["hi"])) == scorer.score_many(["hi"])
