import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from emoguard import InputError
from emoguard.models.folder import DEFAULT_MODEL, read_folder
from emoguard.models.normaliser import plain, words
from emoguard.models.tokenizer import PASSAGE_TOKENS, TYPO, WINDOW_TOKENS
from emoguard.models.turns import CONTEXT_CHARACTERS, make_message

any_text = st.text(st.characters(exclude_categories=()), max_size=200)


@pytest.fixture(scope="module")
def tokenizer():
    return read_folder(DEFAULT_MODEL).tokenizer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":(((", "<sad>"),
        (":-( ☹️ 😞", "<sad> <sad> <sad>"),
        (">:( 😤", "<angry> <angry>"),
        (":'( T_T", "<cry> <cry>"),
        ("thanks:) <3 </3", "thanks <smile> <love> <heartbreak>"),
        ("👍🏽 🚗", "<approve> <emoji>"),
        ("SO sloooow!!!!", "so <caps> sloow <stretched> !!"),
        ("what?!? well....", "what ?! well ..."),
        ("@ann see https://example.org/a:(b) or a.b@example.org", "<user> see <link> or <link>"),
        ("order 48213-7", "order <number>"),
        ("don’t f*ck café", "don't f*ck cafe"),
        ("std::pair C:/temp note:done", "std : pair c : / temp note : done"),
    ],
)
def test_canonical_words(text, expected):
    assert " ".join(words(plain(text))) == expected


@pytest.mark.parametrize(
    "styled",
    ["𝐢𝐝𝐢𝐨𝐭", "𝓲𝓭𝓲𝓸𝓽", "ｉｄｉｏｔ", "ⓘⓓⓘⓞⓣ", "ɪᴅɪᴏᴛ", "i\u200bd\u200di\u00ado\ufefft", "i̶d̶i̶o̶t̶", "idi\x00ot", "idiоt"],
)
def test_styled_letters_read_as_plain_ones(styled):
    assert words(plain(styled)) == ["idiot"]


@pytest.mark.parametrize(
    ("typo", "meant"), [("stuuuupid", "stupid"), ("uselses", "useless"), ("frustated", "frustrated")]
)
def test_typos_are_mended(tokenizer, typo, meant):
    assert tokenizer.encode(typo)[:2] == [*tokenizer.encode(meant), TYPO]


@given(st.text("aAxXdDoOTw'.,!?", min_size=1, max_size=5))
@example("xd.")
def test_a_word_reads_the_same_alone_as_among_others(chunk):
    assert words(f"so {chunk}") == ["so", *words(chunk)]


@given(any_text)
def test_any_text_has_valid_ids(tokenizer, text):
    assert all(0 < token < len(tokenizer.tokens) for token in tokenizer.encode(plain(text)))


@given(st.lists(st.sampled_from(["cat", "dog", "runs", "home.", "why?", "\n"]), max_size=300), st.integers(0, 300))
def test_passages_leave_out_no_word(tokenizer, filler, at):
    passages = tokenizer.passages(" ".join([*filler[:at], "idiot", *filler[at:]]))
    assert any(tokenizer.encode("idiot")[0] in passage for passage in passages)
    assert len(passages[0]) <= 1 + WINDOW_TOKENS
    assert all(len(passage) <= 1 + PASSAGE_TOKENS for passage in passages[1:])


def turns(*speakers):
    return [{"speaker": speaker, "text": "hi"} for speaker in speakers]


@pytest.mark.parametrize(
    ("context", "speaker", "own"),
    [
        (["a", "b", "c"], None, [True, False]),
        (["a"], None, [False]),
        (turns("ann", "bob"), None, [True, False]),
        (turns("bob", "bob"), None, [False, False]),
        (turns("ann", "bob"), "bob", [False, True]),
        (turns(7, "7"), 7, [True, True]),
    ],
)
def test_who_wrote_each_earlier_turn(context, speaker, own):
    assert [turn.own for turn in make_message("x", context, speaker).context] == own


def test_a_long_earlier_turn_keeps_its_end():
    (turn,) = make_message("x", ["a" * 1_000_000 + "end"]).context
    assert len(turn.text) == CONTEXT_CHARACTERS
    assert turn.text.endswith("end")


@pytest.mark.parametrize(
    ("text", "context", "cause"),
    [(None, None, "text must be"), (b"hi", None, "bytes"), ("x", "secret", "list"), ("x", [{"secret": 1}], "turn")],
)
def test_wrong_shapes_name_the_cause_and_not_the_text(text, context, cause):
    with pytest.raises(InputError, match=cause) as raised:
        make_message(text, context)
    assert "secret" not in str(raised.value)
