"""Output for a person: at a terminal, or in a spreadsheet. Users' text stays text in both."""

import csv
import sys
from collections.abc import Callable, Iterable, Sequence

from emoguard.explanation import Word
from emoguard.scorer import Reading


def describe(reading: Reading) -> str:
    if not reading.readable:
        return "not read: empty, or not English"
    summary = f"{reading.label} {reading.scores[reading.label]:.0%}, heated {reading.heated:.0%}"
    return f"{summary} ({', '.join(reading.detected)})" if reading.detected else summary


def excerpt(text: str, width: int) -> str:
    """One short line, with nothing that a terminal would obey."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * width]).split())
    return line if len(line) <= width else line[: width - 3] + "..."


def listed(words: Iterable[Word]) -> str:
    return ", ".join(excerpt(word.text, 60) for word in words)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[excerpt(str(cell), 80) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def sheet(names: Sequence[str]) -> Callable[[Iterable[object]], object]:
    """Prints the header of a CSV file, and returns what prints a row."""
    print(",".join(names))
    out = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    return lambda cells: out.writerow(map(_cell, cells))


def _cell(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value
