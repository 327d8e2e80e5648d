"""`emoguard mine`: the turns of a log that are worth labelling, as a sheet to fill in."""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from emoguard.cli.display import sheet
from emoguard.cli.inputs import Source, add_file_options
from emoguard.cli.options import Commands, count, own_folder
from emoguard.files.columns import Row
from emoguard.files.threads import conversation_of, role_of
from emoguard.models.errors import InputError
from emoguard.models.labels import Label
from emoguard.validation import check_number

METHODS = ("similar", "replies", "negatives", "hashtags")
USUAL_METHODS = ("similar", "negatives", "hashtags")  # on public chat, replies did no better than chance
COLUMNS = ["line", "id", "speaker1", "turn1", "speaker2", "turn2", "speaker", "text", "label", "emotions"]
BUILT_IN_SEEDS = 300  # for each class

Find = tuple[Row, str, str, str, str, float]  # a row, its label and emotions, a suggested label, the method, its score


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "mine", help="find the turns of a log that are worth labelling", description="Prints a CSV sheet to label."
    )
    add_file_options(parser, "the chat log")
    parser.add_argument("--seeds", metavar="FILE", help="labelled examples, with text and label (default: built in)")
    parser.add_argument("--method", choices=METHODS, action="append", help="may be repeated (default: all but replies)")
    parser.add_argument(
        "--count", metavar="N", type=count, default=100, help="rows for each label and method (default: %(default)s)"
    )
    parser.add_argument("--close", metavar="COSINE", type=float, help="from which a turn is like a seed")
    parser.add_argument("--model", metavar="DIR", help="a model folder (default: the shipped model)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    source, methods = Source(args), args.method or USUAL_METHODS
    log = source.log()
    if "replies" in methods and not any(map(conversation_of, log)):
        raise InputError("finding turns by their replies needs a 'conversation' column")
    pool = [row for row in log if role_of(row, args.staff) == "user" and "label" not in row.fields]
    seed_source = Source(argparse.Namespace(**vars(args) | {"file": args.seeds, "input": None, "column": None}))
    seeds: dict[Label, list[str]] = defaultdict(list)
    for example in seed_source.labelled() if args.seeds else ():
        seeds[example.label].append(example.row.message.text)
    if args.seeds and not seeds.keys() - {"others"}:
        raise InputError("the seeds need a row labelled happy, sad or angry")

    finds = [*_tagged(pool)] if "hashtags" in methods else []
    if set(methods) != {"hashtags"}:
        finds += _suggested(args, seeds or built_in_seeds(), pool, log, methods)
    write, written, seen = sheet([*COLUMNS, "suggested", "method", "score"]), Counter[tuple[str, str]](), set()
    for row, label, emotions, suggested, method, score in finds:
        if row.line not in seen and (label or written[method, suggested] < args.count):
            seen.add(row.line)
            written[method, suggested] += 1
            write([row.line, row.id, *_turns(row), label, emotions, suggested, method, round(score, 3)])
    totals = Counter(method for method, _ in written.elements())
    print(f"Of {len(pool):,} unlabelled turns: " + ", ".join(f"{m} {totals[m]:,}" for m in methods), file=sys.stderr)
    return source.finish() + seed_source.finish()


def built_in_seeds() -> dict[Label, list[str]]:
    """Model-written rows that need no context."""
    from emoguard.models.training.data import written_rows

    texts: dict[Label, list[str]] = defaultdict(list)
    for example in written_rows():
        if not example.message.context:
            texts[example.label].append(example.message.text)
    return {label: random.Random(0).sample(found, BUILT_IN_SEEDS) for label, found in texts.items()}


def _tagged(pool: Sequence[Row]) -> Iterator[Find]:
    from emoguard.analysis.hashtags import LABEL_OF, by_hashtag

    for row in pool:
        if tagged := by_hashtag(row.message.text):
            (text, emotion), label = tagged, LABEL_OF.get(tagged[1], "others")
            yield row._replace(message=row.message._replace(text=text)), label, emotion, label, "hashtags", 1.0


def _suggested(
    args: argparse.Namespace,
    seeds: dict[Label, list[str]],
    pool: Sequence[Row],
    log: Sequence[Row],
    methods: Sequence[str],
) -> Iterator[Find]:
    from emoguard.analysis.mining import CLOSE, Miner

    close = CLOSE if args.close is None else args.close
    check_number("--close", close, 0, 1)
    miner = Miner(own_folder(args.model, "mine"), seeds, pool)
    ways = {"similar": miner.similar, "replies": lambda c: miner.drawing_replies(log, c), "negatives": miner.negatives}
    for method, way in ways.items():
        for row, label, score in way(close) if method in methods else ():
            yield row, "", "", label, method, score


def _turns(row: Row) -> list[str]:
    """The author is A, and anyone else B."""
    earlier = [cell for turn in row.message.context for cell in ("A" if turn.own else "B", turn.text)]
    return [*[""] * (4 - len(earlier)), *earlier, "A", row.message.text]
