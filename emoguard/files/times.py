"""Reads the times of a log, and puts its rows in their order."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Literal

from emoguard.files.columns import Row
from emoguard.files.threads import conversation_of
from emoguard.models.errors import InputError

DateOrder = Literal["dmy", "mdy"]

_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_SPREADSHEET_DAYS = range(30_000, 80_000)  # since 1899, from 1982 on
_SPREADSHEET_1970 = 25_569
_YEAR_5000 = 1e11


def in_time_order(rows: Sequence[Row], order: DateOrder | None = None) -> list[Row]:
    """The rows, oldest first, with `at` in seconds or None. One with no time stays beside the row above it."""
    stamps = {row.line: stamp for row in rows if conversation_of(row) is not None and (stamp := _stamp(row))}
    if not stamps:
        return [row._replace(fields={**row.fields, "at": None}) for row in rows]
    day_first = (order or _date_order(stamps)) == "dmy"
    seconds = {line: _seconds(line, stamp, day_first) for line, stamp in stamps.items()}
    latest = next(iter(seconds.values()))
    timed = [row._replace(fields={**row.fields, "at": (latest := seconds.get(row.line, latest))}) for row in rows]
    steps = [b.fields["at"] - a.fields["at"] for a, b in pairwise(timed) if conversation_of(a) == conversation_of(b)]
    if steps and min(steps) < 0 and max(steps) <= 0:  # newest first, so rows of one minute are the wrong way round too
        timed.reverse()
    return sorted(timed, key=lambda row: row.fields["at"])


def _stamp(row: Row) -> str:
    keys = ("at",) if "at" in row.fields else ("date", "time")
    return " ".join(str(row.fields[key]) for key in keys if key in row.fields).strip()


def _date_order(stamps: dict[int, str]) -> DateOrder:
    """Whichever the whole column bears out."""
    dates = {line: match for line, stamp in stamps.items() if (match := _YEAR_LAST.match(stamp))}
    if any(int(date[3]) > 12 for date in dates.values()):
        return "mdy"
    if any(int(date[1]) > 12 or date[2] == "." for date in dates.values()):
        return "dmy"
    for line, date in dates.items():
        if int(date[1]) != int(date[3]):
            raise InputError(f"line {line}: {date[0]} could be day first or month first: say which with --dates")
    return "dmy"


def _seconds(line: int, stamp: str, day_first: bool) -> float:
    """A time with no zone is taken as UTC, and so is shown as it was written."""
    from dateutil import parser  # slow to import, and most commands read no times

    try:
        if _NUMBER.fullmatch(stamp) and len(stamp) != len("YYYYMMDD"):
            number = float(stamp.replace(",", "."))
            if int(number) in _SPREADSHEET_DAYS:
                return round((number - _SPREADSHEET_1970) * 86_400)
            return datetime.fromtimestamp(number / 1000 if number > _YEAR_5000 else number, UTC).timestamp()
        when = parser.parse(stamp, dayfirst=day_first and _YEAR_LAST.match(stamp) is not None)
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"line {line}: the time cannot be read: write it as 2027-01-31 14:05, or leave it out"
        ) from None
