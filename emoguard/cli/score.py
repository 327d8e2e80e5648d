"""`emoguard score`: a stream of messages in, a stream of answers out."""

import argparse
import io
import sys
from collections.abc import Callable
from typing import get_args

from emoguard.cli.options import Commands, add_guard_options, guard_from
from emoguard.cli.writers import WRITERS, Writer
from emoguard.guard import Guard
from emoguard.models.errors import InputError
from emoguard.rows import BadRow, Format, Row, guess_format, read_rows

BLOCK_BYTES = 1 << 19
BATCH_ROWS = 4096


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "score",
        help="score a file of messages",
        description="A bad row is reported with its line number, the rest go on, and the exit status is 2.",
    )
    parser.add_argument("file", metavar="FILE", help="JSON Lines, CSV or a message a line; - for standard input")
    parser.add_argument("--format", choices=WRITERS, default="table", help="of the output (default: %(default)s)")
    parser.add_argument("--input", choices=get_args(Format), help="default: by the file's name, or its first lines")
    parser.add_argument("--column", metavar="NAME", help="the column or key that holds the message (default: text)")
    parser.add_argument("--encoding", default="utf-8-sig", help="of the input (default: UTF-8)")
    add_guard_options(parser, device="auto")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    batch = _Batch(guard_from(args), WRITERS[args.format])
    raw = io.FileIO(sys.stdin.fileno(), closefd=False) if args.file == "-" else io.FileIO(args.file)
    bad_rows = 0
    with _Blocks(raw, before_reading=batch.answer) as blocks:
        try:
            head = blocks.peek().decode(args.encoding, "replace")
        except LookupError:
            raise InputError(f"unknown encoding: {args.encoding}") from None
        if not head:
            return 0
        form = args.input or guess_format(args.file, head, args.column)
        stream = io.TextIOWrapper(blocks, args.encoding, errors="surrogateescape", newline="")
        for row in read_rows(stream, form, args.column):
            if isinstance(row, BadRow):
                bad_rows += 1
                print(f"emoguard: line {row.line}: {row.reason}", file=sys.stderr)
            else:
                batch.add(row)
    batch.answer()
    if bad_rows:
        raise InputError(f"{bad_rows:,} bad {'row was' if bad_rows == 1 else 'rows were'} left out")
    return 0


class _Batch:
    """Rows that wait to be scored together."""

    def __init__(self, guard: Guard, open_writer: Callable[[], Writer]) -> None:
        self._guard, self._open_writer = guard, open_writer
        self._write: Writer | None = None
        self._rows: list[Row] = []

    def add(self, row: Row) -> None:
        self._rows.append(row)
        if len(self._rows) == BATCH_ROWS:
            self.answer()

    def answer(self) -> None:
        scorer, policy = self._guard.scorer, self._guard.policy
        for row, reading in zip(self._rows, scorer.read_many(row.message for row in self._rows), strict=True):
            self._write = self._write or self._open_writer()
            self._write(row, policy.advise(row.message.text, reading), policy.verdict(reading, scorer.thresholds).warn)
        self._rows.clear()
        sys.stdout.flush()


class _Blocks(io.BufferedReader):
    """Calls back before each read, which may block: a file is scored in large batches, and a live pipe at once."""

    def __init__(self, raw: io.FileIO, before_reading: Callable[[], None]) -> None:
        super().__init__(raw, BLOCK_BYTES)
        self._before_reading = before_reading

    def read1(self, size: int = -1, /) -> bytes:
        self._before_reading()
        return super().read1(BLOCK_BYTES)
