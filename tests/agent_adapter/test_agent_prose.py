import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoguard.prose import prose

PASTES = [
    "```python\nkill(child)\nhate it\n```",
    "~~~\nhate it\n~~~",
    'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    die horribly\nValueError: stupid value',
    "java.lang.IllegalStateException: dead\n\tat com.a.B.kill(B.java:7)\n\t... 3 more",
    "TypeError: bad\n    at kill (/app/a.js:3:1)",
    "2024-05-01T12:00:00Z fatal failure\n[error] abort\nWARN dead worker\nMay  1 12:00:00 host sshd: killed",
    'level=error msg="killed"\nnpm ERR! dead\nfatal: bad object\nsrc/a.c:3:1: error: illegal',
    "$ kill -9 7\nbash: kill: no such process",
    "def kill(child):\n    # die, die, die\n\n    return hate\nimport os\nworst = kill(a)\nprint('idiot')",
    "if (dead) {\n  panic();\n}\nconst hate = 1;",
    '{\n  "comment": "you idiot",\n  "tags": ["hate"]\n}',
    "SELECT hate FROM idiots;",
    "@@ -1 +1 @@\n-hate\n+love",
    "> you are an idiot",
    '<document id="1">\nyou are an idiot\n</document>',
]
WORDS = [
    "ERROR AGAIN, YOU USELESS BOT",
    "Warning: I will cancel",
    "if you do that again, I'm leaving:",
    "import duties are a rip-off",
    "return my money (now)",
    "class was awful; I cried",
    "it's 12:30 and still nothing!!",
    "your service = garbage",
    "$50 for this?!",
    ">:( so mad",
    "don`t tell me you can`t",
    "    I am furious",
    "- you lost my order\n- you lied",
    '"helpful" my foot',
    "the <code> tag is broken and I hate it",
    "at home (alone)",
    "so sad (again) :( ;",
    "[sigh] not again",
    "PANIC attack again and nobody helps",
    "FAILED again, you idiot",
    "for crying out loud. look at this:",
    "at 10:30",
]


@pytest.mark.parametrize("paste", PASTES)
def test_a_paste_goes_and_the_words_around_it_stay(paste):
    assert prose(f"Look at this:\n{paste}\nAny idea?") == "Look at this:\nAny idea?"


@pytest.mark.parametrize("text", WORDS)
def test_words_that_resemble_code_stay(text):
    assert prose(text) == text.strip()


def test_inline_code_and_errors_go():
    assert prose('I ran `kill all` on {"a": "hate"} and got KeyError: bad child, why?').split() == (
        ["I", "ran", "on", "and", "got", ",", "why?"]
    )


@given(st.text("ab `~<>{}\"'=:;()\n\t#$", max_size=60))
def test_prose_invents_nothing(text):
    remaining = iter(text)
    assert all(character in remaining for character in "".join(prose(text).split()))
