"""The three output formats of `emoguard score`."""

import json
import sys
from collections.abc import Callable

from emoguard.cli.display import excerpt, sheet
from emoguard.files.columns import Row
from emoguard.models.labels import EMOTIONS, LABELS
from emoguard.policy import Advice

Writer = Callable[[Row, Advice, bool], object]  # the last is whether to warn


def jsonl() -> Writer:
    def write(row: Row, advice: Advice, warn: bool) -> None:
        fields = {} if row.id is None else {"id": row.id}
        fields |= advice.reading.to_dict()
        fields |= {"warn": warn, "route": advice.route, "priority": round(advice.priority, 4)}
        sys.stdout.write(json.dumps(fields) + "\n")

    return write


def table() -> Writer:
    layout = "{:>6}  {:<7}  {:>5}  {:>6}  {:<4}  {:<10}  {}"
    print(layout.format("line", "label", "score", "heated", "warn", "route", "text"))

    def write(row: Row, advice: Advice, warn: bool) -> None:
        reading = advice.reading
        figures = (reading.label, f"{reading.scores[reading.label]:.0%}", f"{reading.heated:.0%}")
        shown = figures if reading.readable else ("unread", "-", "-")
        print(layout.format(row.line, *shown, "warn" if warn else "", advice.route, excerpt(row.message.text, 60)))

    return write


def spreadsheet() -> Writer:
    names = ["line", "id", "text", "label", *LABELS, *EMOTIONS, "detected", "heated", "readable", "warn", "route"]
    write_cells = sheet([*names, "priority"])

    def write(row: Row, advice: Advice, warn: bool) -> None:
        found = advice.reading.to_dict()
        write_cells(
            [
                *(row.line, row.id, row.message.text, found["label"]),
                *found["scores"].values(),
                *found["emotions"].values(),
                *(" ".join(found["detected"]), found["heated"], found["readable"], warn),
                *(advice.route, round(advice.priority, 4)),
            ]
        )

    return write


WRITERS: dict[str, Callable[[], Writer]] = {"table": table, "jsonl": jsonl, "csv": spreadsheet}
