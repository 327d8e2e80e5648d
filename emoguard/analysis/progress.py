"""Progress bars, which show only once work has gone on for a while."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

from emoguard.files.columns import Row
from emoguard.scorer import Reading, Scorer

T = TypeVar("T")

CHUNK_ROWS = 2048
QUIET_SECONDS = 2


def chunks(rows: Sequence[T], doing: str) -> Iterator[Sequence[T]]:
    with tqdm(desc=doing, total=len(rows), unit="row", delay=QUIET_SECONDS, mininterval=1) as progress:
        for at in range(0, len(rows), CHUNK_ROWS):
            yield (chunk := rows[at : at + CHUNK_ROWS])
            progress.update(len(chunk))


def read_all(scorer: Scorer, rows: Sequence[Row]) -> list[Reading]:
    return [reading for chunk in chunks(rows, "scoring") for reading in scorer.read_many(row.message for row in chunk)]
