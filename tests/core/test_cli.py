import csv
import json
import os
import pty
import subprocess
import sys

import pytest

from emoguard import Guard

EMOGUARD = [sys.executable, "-m", "emoguard"]
ANGRY = "you are a useless idiot"


def test_check_exits_by_verdict(run):
    assert run("check", "what time do you open?")[0] == 0
    status, out, _ = run("check", ANGRY)
    assert (status, out[:11]) == (1, "warn: angry")
    assert run("check", "ugh, the train is late again", "--sensitivity", "high")[0] == 1
    out = run("check", "I started crying", "-c", "I got the job", "-c", "Congratulations!", "--json")[1]
    assert json.loads(out)["label"] == "happy"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["check", "x" * 100_001], "100,000"),
        (["check", "hi", "--model", "nowhere"], "nowhere"),
        (["check", "hi", "--policy", "none.toml"], "none.toml"),
        (["score", "none.csv"], "none.csv"),
        (["score", __file__, "--encoding", "klingon"], "klingon"),
    ],
)
def test_errors_exit_2(run, args, cause):
    status, out, err = run(*args)
    assert (status, out) == (2, "")
    assert cause in err


def test_a_crash_is_not_taken_for_a_warning(run, monkeypatch, caplog):
    monkeypatch.setattr(Guard, "check", lambda self, text, **_: {}[text])
    status, _, err = run("check", "private words")
    assert status == 2
    assert "private" not in err + caplog.text


def test_score_reports_a_bad_row_and_goes_on(run, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        f'{{"id": 0, "text": "{ANGRY}"}}\nprivate\n{{"text": "\\ud800 hi"}}\n', "utf-8-sig"
    )
    status, out, err = run("score", tmp_path / "in.jsonl", "--format", "jsonl")
    first, second = map(json.loads, out.splitlines())
    assert " ".join(second) == "label scores emotions detected heated readable warn route priority"
    assert (first["id"], first["warn"], first["route"]) == (0, True, "deescalate")
    assert status == 2
    assert "line 2" in err
    assert "private" not in err


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(run, tmp_path):
    texts = ["=1+1", " @SUM(A1)", "a\r=b", "\x1b[2Jhi"]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"id": "-x", "text": text}) + "\n" for text in texts))
    rows = list(csv.DictReader(run("score", tmp_path / "in.jsonl", "--format", "csv")[1].splitlines(keepends=True)))
    assert [row["text"] for row in rows] == ["'=1+1", "' @SUM(A1)", *texts[2:]]
    assert {row["id"] for row in rows} == {"'-x"}
    table = run("score", tmp_path / "in.jsonl")[1]
    assert len(table.splitlines()) == 5
    assert "\x1b" not in table


def test_another_encoding(run, tmp_path):
    (tmp_path / "in.csv").write_text("text\ncafé time\n", "cp1252")
    assert "--encoding" in run("score", tmp_path / "in.csv")[2]
    assert "café time" in run("score", tmp_path / "in.csv", "--encoding", "cp1252")[1]


def test_a_file_of_many_blocks_keeps_its_order(run, tmp_path):
    rows = (json.dumps({"id": at, "text": "hi", "padding": "é" * 70}, ensure_ascii=False) for at in range(9000))
    (tmp_path / "in.jsonl").write_text("\n".join(rows), "utf-8")
    out = run("score", tmp_path / "in.jsonl", "--format", "jsonl")[1]
    assert [json.loads(line)["id"] for line in out.splitlines()] == list(range(9000))


def test_a_live_pipe_is_answered_line_by_line():
    command = [*EMOGUARD, "score", "--format", "jsonl", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for text, warn in [(ANGRY, True), ("hello", False)]:
            print(text, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["warn"] == warn
    assert process.returncode == 0


def test_chat_shows_context_and_mood():
    script = f"I got the job\n/bot Congratulations!\nI started crying\n/reset\n{ANGRY}\n{ANGRY}\n{ANGRY}\n"
    out = subprocess.run([*EMOGUARD, "chat"], input=script, capture_output=True, text=True, check=True).stdout
    assert "you: I got the job / bot: Congratulations!" in out
    assert out.count("human (escalated now)") == 1


def test_chat_at_a_terminal_offers_send_edit_and_cancel():
    ours, theirs = pty.openpty()
    os.write(ours, f"{ANGRY}\nc\n{ANGRY}\ne\nwhat time is it?\n{ANGRY}\ns\n/quit\n".encode())
    out = subprocess.run([*EMOGUARD, "chat"], stdin=theirs, capture_output=True, text=True, check=True).stdout
    os.close(ours)
    os.close(theirs)
    assert out.count("cancelled") == 1
    assert [line.split("reading")[1].split()[0] for line in out.splitlines() if "reading" in line] == [
        "others",
        "angry",
    ]
