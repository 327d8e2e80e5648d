import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoguard import InputError
from emoguard.files.columns import BadRow
from emoguard.files.rows import MAX_LINE_CHARACTERS, guess_format, read_rows


def read(content, name="-", column=None):
    rows = read_rows(io.StringIO(content, newline=""), guess_format(name, content[:5000], column), column)
    return [row.line if isinstance(row, BadRow) else row.message.text for row in rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("-", "a, b\nc\n"),
        ("-", '{"text": "a, b"}\n\n{"Text": "c"}'),
        ("-", 'id,text\r\n1,"a, b"\r\n2,c\r\n'),
        ("-", "ID;Text\n1;a, b\n;\n\n2;c\n"),
        ("x.tsv", "Message\tid\na, b\t1\nc\t2\n"),
        ("x.CSV", 'Support export, March\n\n id , TEXT ,\n1, "a, b",\nid,text,\n2,c,\n'),
        ("x.csv", "sep=;\nid;text\r1;a, b\r2;c"),
        ("x.csv", 'text\n"a, b"\nc\n'),
    ],
)
def test_files_as_people_save_them(name, content):
    assert read(content, name) == ["a, b", "c"]


def test_prose_that_lists_the_word_text_is_not_a_header():
    assert read("call, text, or write\nok\n") == ["call, text, or write", "ok"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.csv", "id,body\n1,hi\n", "--column"),
        ("x.csv", "text,Text\na,b\n", "more than one"),
        ("-", "Export\nid,text\n1,hi\n", "--input"),
        ("x.json", '[{"text": "hi"}]', "JSON Lines"),
        ("x.txt", "hello\n".encode("utf-16-le").decode(), "--encoding"),
    ],
)
def test_an_unclear_file_names_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_a_named_column():
    assert read("id,Body\n1,hi\n", column="body") == read('{"body": "hi"}', column="Body") == ["hi"]


def test_bad_json_rows_cost_only_themselves():
    bad = [
        "{oops",
        "[]",
        '{"text": 3}',
        '{"id": 1}',
        "[" * 100_000,
        "x" * (2 * MAX_LINE_CHARACTERS),
        '{"text": "\udcff"}',
    ]
    assert read("\n".join(['{"text": "a"}', *bad, '{"text": "b"}']), "x.jsonl") == ["a", 2, 3, 4, 5, 6, 7, 8, "b"]


def test_bad_csv_rows_cost_only_themselves():
    assert read('id,text\n1,"open\n2,b\n3,c,d\n4\n5,"two\nlines"\n6,e\n') == [2, "b", 4, 5, "two\nlines", "e"]


def test_context_columns():
    content = 'turn1,turn2,turn3,context\na,b,c,\n,b,c,\n,,c,"[""a"", ""b""]"\n,,c,b\n'
    contexts = [row.message.context for row in read_rows(io.StringIO(content), "csv")]
    assert contexts == [((True, "a"), (False, "b")), ((False, "b"),)] * 2


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), min_size=1)), st.sampled_from(",;\t|"))
def test_any_text_survives_both_formats(texts, separator):
    sheet = io.StringIO(newline="")
    csv.writer(sheet, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([("id", "text"), *enumerate(texts)])
    assert read(sheet.getvalue(), "x.csv") == texts
    assert read("".join(json.dumps({"text": text}) + "\n" for text in texts), "x.jsonl") == texts
