"""`emoguard train`: fine-tunes a model on your labelled rows."""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from emoguard.cli.display import print_table
from emoguard.cli.inputs import Source, add_file_options
from emoguard.cli.options import Commands, add_model_options, own_folder, rate
from emoguard.files.labelled import Labelled
from emoguard.guard import Guard
from emoguard.models.errors import InputError, needs_extra
from emoguard.models.folder import check_destination, write_folder
from emoguard.models.labels import LABELS, Label
from emoguard.models.runtime import choose_device
from emoguard.scorer import Scorer

FEWEST_ROWS = 20


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("train", help="fine-tune the model on your labelled rows")
    add_file_options(parser, "rows with a text and a label")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new folder, or a model to replace")
    parser.add_argument(
        "--held-out", metavar="RATE", type=rate, default=0.2, help="rows kept back to measure on (default: 20%%)"
    )
    add_model_options(parser, device="auto")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emoguard.analysis.evaluation import Evaluation, percent
    from emoguard.analysis.metrics import mcnemar

    check_destination(args.out)
    source, model, device = Source(args), own_folder(args.model, "train"), choose_device(args.device)
    examples = source.labelled()
    if len(examples) < FEWEST_ROWS:
        raise InputError(f"training needs at least {FEWEST_ROWS} labelled rows, and the file has {len(examples)}")
    with needs_extra("train"):
        import onnx  # noqa: F401  # first, or the network would name the extra that it needs alone

        from emoguard.models.training.finetune import finetune, own_example

    taught, held_out = split(examples, args.held_out)
    before = held_out and Evaluation(Guard(Scorer(args.model, "cpu")), held_out)  # now, as --out may replace it
    tuned = finetune(model, [own_example(e.row.message, e.label, e.heated, e.emotions) for e in taught], device)
    write_folder(args.out, tuned)
    print(f"Learnt {len(taught):,} rows and {len(tuned.tokenizer.tokens) - len(model.tokenizer.tokens):,} new words.")
    if before:
        after = Evaluation(Guard(Scorer(args.out, "cpu")), held_out)
        rows = [[f"{name} F1", percent(before.classes[name].f1), percent(after.classes[name].f1)] for name in LABELS]
        rows += [[name, was, after.summary()[name]] for name, was in before.summary().items()]
        print()
        print_table([[f"On {len(held_out):,} held-out rows", "before", "after"], *rows])
        test = mcnemar(after.right, before.right)
        print(f"\n{test.only_first:,} put right and {test.only_second:,} newly wrong (McNemar p = {test.p:.2g}).")
    print(f"Wrote {args.out}. Use it with --model {args.out}, or Scorer(model={str(args.out)!r}).")
    return source.finish()


def split(examples: Sequence[Labelled], share: float) -> tuple[list[Labelled], list[Labelled]]:
    """The rows to teach, and a like share of each label to hold out. Copies of a text stay on one side."""
    copies: dict[str, list[Labelled]] = defaultdict(list)
    for example in examples:
        copies[" ".join(example.row.message.text.lower().split())].append(example)
    by_label: dict[Label, list[list[Labelled]]] = defaultdict(list)
    for _, group in sorted(copies.items(), key=lambda item: item[0]):
        by_label[group[0].label].append(group)
    taught, held_out, shuffler = [], [], random.Random(0)
    for groups in by_label.values():
        shuffler.shuffle(groups)
        cut = min(round(share * len(groups)), len(groups) - 1)
        held_out += [example for group in groups[:cut] for example in group]
        taught += [example for group in groups[cut:] for example in group]
    return taught, held_out
