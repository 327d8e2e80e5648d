"""Streams rows out of JSON Lines, CSV, plain lines or a Telegram export. A bad row is reported, and the rest go on."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, TextIO

from emoguard.files.columns import OTHER_NAMES, BadRow, Row, make_row, plain_name, text_names
from emoguard.files.telegram_export import export_cells
from emoguard.models.errors import InputError

Format = Literal["jsonl", "csv", "lines", "telegram"]

MAX_EXPORT_CHARACTERS = 500_000_000
MAX_LINE_CHARACTERS = 2_000_000
HEADER_LINES = 20  # a title and blank rows may stand above a header

_SUFFIXES: dict[str, Format] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "csv"}
_SEPARATORS = ",;\t|"
_EXPORT_ON_ONE_LINE = r'\{[^{\n]*"(?:type": ?"\w+", ?"id": ?\d+, ?"messages|personal_information|chats)": ?[{[]'
_DOCUMENT = re.compile(rf'\s*(?:\[\s*\{{\s*"|\{{\s*\n\s*"|{_EXPORT_ON_ONE_LINE})')
_UNDECODED = re.compile("[\udc80-\udcff]")  # what errors="surrogateescape" leaves for a bad byte
_ENCODING_HELP = "save the file as UTF-8, or name its encoding with --encoding"


class _Line(NamedTuple):
    number: int
    text: str | None  # None when it is too long to hold


def guess_format(name: str, head: str, column: str | None = None) -> Format:
    """By the file's suffix, or else by `head`, its first few lines."""
    if head.count("\0") > len(head) / 4:
        raise InputError(f"the input looks like UTF-16, or is not text: {_ENCODING_HELP}")
    lines = [line.strip() for line in head.splitlines() if line.strip()][:HEADER_LINES]
    suffix = _SUFFIXES.get(PurePath(name).suffix.lower())
    if suffix != "csv" and _DOCUMENT.match(head):
        return "telegram"  # the only whole JSON document that is read; its reader says what to do with another
    if suffix:
        return suffix
    if 2 * sum(bool(re.match(r'\{\s*"', line)) for line in lines) >= max(len(lines), 1):
        return "jsonl"
    # Prose can list the word ("call, text, or write"); a header has no space after its separators.
    headers = [None if re.search("[,;] ", line) else _header(line, column) for line in lines]
    if column or (headers and headers[0]):
        return "csv"
    if any(header and len(header[1]) > 1 for header in headers):
        raise InputError("the input could be CSV under a title, or plain lines: say which with --input")
    return "lines"


def read_rows(stream: TextIO, form: Format, column: str | None = None) -> Iterator[Row | BadRow]:
    """`stream` is opened with newline="" and errors="surrogateescape". `column` names the one that holds the text."""
    if form == "telegram":
        yield from _export_rows(stream)
        return
    lines = _lines(stream)
    if form == "csv":
        yield from _csv_rows(lines, column)
        return
    for number, text in lines:
        try:
            if (text := _checked(text)).strip():
                fields = _json_fields(text) if form == "jsonl" else {column or "text": text.rstrip("\r\n")}
                yield make_row(number, {plain_name(key): value for key, value in fields.items()}, column)
        except InputError as error:
            yield BadRow(number, str(error))


def _export_rows(stream: TextIO) -> Iterator[Row | BadRow]:
    """The messages are numbered from 1, in place of lines."""
    blocks, size = [], 0
    while block := stream.read(MAX_LINE_CHARACTERS):
        blocks.append(_checked(block))
        if (size := size + len(block)) > MAX_EXPORT_CHARACTERS:
            raise InputError(
                f"the export is past the limit of {MAX_EXPORT_CHARACTERS:,} characters: export fewer chats"
            )
    for number, cells in enumerate(export_cells(_json("".join(blocks))), 1):
        try:
            yield make_row(number, cells)
        except InputError as error:
            yield BadRow(number, str(error))


def _lines(stream: TextIO) -> Iterator[_Line]:
    for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS), ""), 1):
        whole = True
        while len(text) == MAX_LINE_CHARACTERS and text[-1] not in "\r\n":
            text, whole = stream.readline(MAX_LINE_CHARACTERS), False
        yield _Line(number, text if whole else None)


def _checked(text: str | None) -> str:
    if text is None:
        raise InputError(f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError(f"it holds bytes that are not valid text: {_ENCODING_HELP}")
    return text


def _json_fields(text: str) -> Mapping[str, Any]:
    value = _json(text)
    if not isinstance(value, dict):
        raise InputError("a row must be a JSON object with a 'text'")
    return value


def _json(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * ("\n" in text.strip()) + f"column {error.colno}"
        raise InputError(f"not valid JSON: {error.msg}, {place}") from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds too long a number") from None


def _header(line: str, column: str | None) -> tuple[str, list[str]] | None:
    """The separator and the names, if the line names a column of text."""
    for separator in _SEPARATORS:
        names = [
            plain_name(cell)
            for cell in next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
        ]
        if set(names) & set(text_names(column)):
            return separator, names
    return None


def _csv_rows(lines: Iterator[_Line], column: str | None) -> Iterator[Row | BadRow]:
    header = next(filter(None, (_header(line.text or "", column) for line in islice(lines, HEADER_LINES))), None)
    if header is None:
        raise InputError(
            f"no column named '{column or 'text'}' in the first {HEADER_LINES} lines: name the column of messages "
            "with --column, or use --input lines for a file with no header"
        )
    separator, names = header
    for name in (*text_names(column), *OTHER_NAMES):
        if names.count(name) > 1:
            raise InputError(f"the header has more than one column named '{name}'")
    for number, cells in _records(lines, separator):
        try:
            if cells is None:
                raise InputError("a quote is out of place or never closed, or a cell is too long")
            if not _checked("".join(cells)).strip() or _is_header(cells, names):
                continue
            if "".join(cells[len(names) :]).strip():
                raise InputError(f"{len(cells)} cells under {len(names)} columns: quote text that holds {separator!r}")
            fields: dict[str, Any] = dict(zip(names, cells, strict=False))
            if context := fields.get("context", "").strip():
                fields["context"] = _json(context) if re.match(r'\[\s*["{\]]', context) else [context]
            yield make_row(number, fields, column)
        except InputError as error:
            yield BadRow(number, str(error))


def _is_header(cells: list[str], names: list[str]) -> bool:
    return len(cells) == len(names) and all(plain_name(cell) == name for cell, name in zip(cells, names, strict=True))


def _records(lines: Iterator[_Line], separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each record's first line and its cells. A broken one costs that line alone: those it swallowed are read again."""
    again: deque[_Line] = deque()
    taken: list[_Line] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, None):
            size = (size if taken else 0) + len(line.text or "")
            taken.append(line)
            if line.text is None or size > MAX_LINE_CHARACTERS:
                raise csv.Error
            yield line.text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                yield taken[0].number, cells
                taken.clear()
            return
        except csv.Error:
            yield taken[0].number, None
            again.extendleft(reversed(taken[1:]))
            taken.clear()
