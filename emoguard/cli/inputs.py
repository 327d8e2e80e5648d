"""The one way in which commands open a file of messages, and report its bad rows."""

import argparse
import io
import sys
from collections.abc import Callable, Iterator
from typing import get_args

from cachetools import LRUCache

from emoguard.files.columns import BadRow, Row, plain_name
from emoguard.files.labelled import Labelled, labelled
from emoguard.files.rows import Format, guess_format, read_rows
from emoguard.files.threads import threaded
from emoguard.files.times import DateOrder, in_time_order
from emoguard.models.errors import InputError
from emoguard.models.labels import LABELS

BLOCK_BYTES = 1 << 19
STREAMED_CONVERSATIONS = 20_000


def add_file_options(parser: argparse.ArgumentParser, what: str, *, streamed: bool = False) -> None:
    parser.add_argument(
        "file", metavar="FILE", help=f"{what}: CSV, JSON Lines or a Telegram export; - for standard input"
    )
    group = parser.add_argument_group("reading the file")
    group.add_argument("--input", choices=get_args(Format), help="default: by the file's name, or its first lines")
    group.add_argument("--column", metavar="NAME", help="the column or key that holds the message (default: text)")
    group.add_argument("--encoding", default="utf-8-sig", help="default: UTF-8")
    group.add_argument(
        "--staff", metavar="NAME", action="append", default=[], type=plain_name, help="a speaker or role on your side"
    )
    if not streamed:
        group.add_argument("--dates", choices=get_args(DateOrder), help="how to read a date such as 01/02/2027")


class Source:
    """A file, read by the options above. Call `finish` last: it is an error if rows were left out."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._bad_rows = 0

    def stream(self, before_reading: Callable[[], None]) -> Iterator[Row]:
        """In the file's order, and in constant memory."""
        return threaded(self._rows(before_reading), LRUCache(STREAMED_CONVERSATIONS), self._args.staff)

    def log(self) -> list[Row]:
        """The whole file, oldest first."""
        rows = in_time_order(list(self._rows(lambda: None)), self._args.dates)
        if not rows:
            raise InputError(f"{self._args.file} holds no messages")
        return list(threaded(rows, {}, self._args.staff))

    def labelled(self) -> list[Labelled]:
        """The rows that have a label. The rest serve as their context."""
        found: list[Labelled] = []
        for row in self.log():
            try:
                found += filter(None, [labelled(row)])
            except InputError as error:
                self._report(BadRow(row.line, str(error)))
        if not found:
            raise InputError(f"no row of {self._args.file} has a 'label' that is one of {', '.join(LABELS)}")
        return found

    def finish(self) -> int:
        if self._bad_rows:
            raise InputError(f"{self._bad_rows:,} bad {'row was' if self._bad_rows == 1 else 'rows were'} left out")
        return 0

    def _rows(self, before_reading: Callable[[], None]) -> Iterator[Row]:
        args = self._args
        raw = io.FileIO(sys.stdin.fileno(), closefd=False) if args.file == "-" else io.FileIO(args.file)
        with _Blocks(raw, before_reading) as blocks:
            try:
                head = blocks.peek().decode(args.encoding, "replace")
            except LookupError:
                raise InputError(f"unknown encoding: {args.encoding}") from None
            if not head:
                return
            form = args.input or guess_format(args.file, head, args.column)
            stream = io.TextIOWrapper(blocks, args.encoding, errors="surrogateescape", newline="")
            for row in read_rows(stream, form, args.column):
                if isinstance(row, BadRow):
                    self._report(row)
                else:
                    yield row

    def _report(self, row: BadRow) -> None:
        self._bad_rows += 1
        print(f"emoguard: line {row.line}: {row.reason}", file=sys.stderr)


class _Blocks(io.BufferedReader):
    """Calls back before each read, which may block: a file is scored in large batches, and a live pipe at once."""

    def __init__(self, raw: io.FileIO, before_reading: Callable[[], None]) -> None:
        super().__init__(raw, BLOCK_BYTES)
        self._before_reading = before_reading

    def read1(self, size: int = -1, /) -> bytes:
        self._before_reading()
        return super().read1(BLOCK_BYTES)
