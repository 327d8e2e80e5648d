import argparse
import json

import pytest

from emoguard import InputError
from emoguard.cli.inputs import Source, add_file_options


def source(path, *options):
    parser = argparse.ArgumentParser()
    add_file_options(parser, "")
    return Source(parser.parse_args([str(path), *options]))


def message(number, sender, text, **more):
    fields = {"id": number, "type": "message", "date": "2027-01-01T10:00:00", "date_unixtime": str(1798797600 + number)}
    return fields | {"from": f"Name {sender}", "from_id": f"user{sender}", "text": text, **more}


CHAT = {
    "name": "Name 7",
    "type": "personal_chat",
    "id": 7,
    "messages": [
        {"id": 1, "type": "service", "date": "2027-01-01T10:00:00", "action": "joined_telegram", "text": ""},
        message(2, 7, ["where is my ", {"type": "bold", "text": "parcel"}, "?"]),
        message(3, 9, "On its way"),
        message(4, 7, "someone else's words", forwarded_from="A channel"),
        message(5, 7, "", photo="photos/1.jpg"),
        message(6, 7, "", media_type="sticker", sticker_emoji="😡"),
        message(7, 9, "Tomorrow", reply_to_message_id=2),
    ],
}


@pytest.mark.parametrize("indent", [1, None])
@pytest.mark.parametrize("export", [CHAT, {"about": "", "chats": {"about": "", "list": [CHAT]}}])
def test_a_telegram_export(tmp_path, export, indent):
    (tmp_path / "result.json").write_text(json.dumps(export, indent=indent))
    log = source(tmp_path / "result.json").log()
    assert [(row.id, row.fields["role"], *row.message) for row in log] == [
        (2, "user", "where is my parcel?", ()),
        (3, "staff", "On its way", ((False, "where is my parcel?"),)),
        (6, "user", "😡", ((True, "where is my parcel?"), (False, "On its way"))),
        (7, "staff", "Tomorrow", ((False, "where is my parcel?"),)),
    ]


def test_a_cut_export_says_where(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(CHAT, indent=1)[:-30])
    with pytest.raises(InputError, match=r"not valid JSON.*line \d+"):
        source(tmp_path / "result.json").log()


def test_context_comes_from_the_same_conversation_and_never_from_strangers(sheet):
    rows = [("Ticket ID", "Author", "Text"), (1, "ann", "a"), (2, "bo", "b"), (1, "bot", "c"), (1, "cy", "d")]
    log = source(sheet([*rows, (1, "ann", "e")])).log()
    assert [row.message.context for row in log] == [(), (), ((False, "a"),), (), ((True, "a"), (False, "c"))]


@pytest.mark.parametrize(
    "times",
    [
        ["2027-01-02 10:00", "2027-01-13T10:00:00Z"],
        ["02/01/2027 10:00", "13/01/2027 10:00"],
        ["1/2/27 10:00 AM", "1/13/27 10:00 AM"],
        ["Jan 2, 2027 10:00", "2027-01-13 12:00+02:00"],
        [1798884000, 1799834400000],
        [46389.4166667, 46400.4166667],
    ],
)
def test_times_as_people_save_them(sheet, times):
    log = source(sheet([("conversation", "timestamp", "text"), (1, times[1], "b"), (1, times[0], "a")])).log()
    assert [(row.message.text, round(row.fields["at"])) for row in log] == [("a", 1798884000), ("b", 1799834400)]


def test_a_newest_first_log_is_turned_round_within_a_day_too(sheet):
    rows = [("conversation", "date", "text"), (1, "2027-01-02", "c"), (1, "2027-01-02", "b"), (1, "2027-01-01", "a")]
    assert [row.message.text for row in source(sheet(rows)).log()] == ["a", "b", "c"]


def test_an_ambiguous_date_is_not_guessed(sheet):
    path = sheet([("conversation", "at", "text"), (1, "01/02/2027", "a"), (1, "", "c"), (1, "02/01/2027", "b")])
    with pytest.raises(InputError, match=r"line 2.*--dates"):
        source(path).log()
    assert [row.message.text for row in source(path, "--dates", "dmy").log()] == ["b", "c", "a"]
    assert [row.message.text for row in source(path, "--dates", "mdy").log()] == ["a", "c", "b"]


def test_labels(sheet, capsys):
    rows = [("TEXT", "Label", "Heated"), ("a", " ANGRY", "Yes"), ("b", "Neutral", ""), ("c", "", ""), ("d", "sad", 0.3)]
    opened = source(sheet([*rows, ("e", "private", ""), ("f", "angry", "very")]))
    assert [(e.label, e.heated) for e in opened.labelled()] == [("angry", True), ("others", None), ("sad", None)]
    errors = capsys.readouterr().err
    assert "line 6: the label" in errors
    assert "line 7: heated" in errors
    assert "private" not in errors
    with pytest.raises(InputError, match="2 bad rows"):
        opened.finish()
