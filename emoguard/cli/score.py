"""`emoguard score`: a stream of messages in, a stream of answers out."""

import argparse
import sys
from collections.abc import Callable

from emoguard.cli.inputs import Source, add_file_options
from emoguard.cli.options import Commands, add_guard_options, guard_from
from emoguard.cli.writers import WRITERS, Writer
from emoguard.files.columns import Row
from emoguard.guard import Guard

BATCH_ROWS = 4096


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "score",
        help="score a file of messages",
        description="A bad row is reported with its line number, the rest go on, and the exit status is 2.",
    )
    add_file_options(parser, "the messages", streamed=True)
    parser.add_argument("--format", choices=WRITERS, default="table", help="of the output (default: %(default)s)")
    add_guard_options(parser, device="auto")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    source, batch = Source(args), _Batch(guard_from(args), WRITERS[args.format])
    for row in source.stream(before_reading=batch.answer):
        batch.add(row)
    batch.answer()
    return source.finish()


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
            self._write(row, policy.advise(row.message.text, reading), self._guard.warns(reading))
        self._rows.clear()
        sys.stdout.flush()
