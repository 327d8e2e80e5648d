"""`emoguard evaluate`: how a model does on your labelled rows."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emoguard.cli.display import print_table
from emoguard.cli.inputs import Source, add_file_options
from emoguard.cli.options import Commands, add_guard_options, count, guard_from, own_folder, rate
from emoguard.guard import Guard
from emoguard.models.errors import InputError
from emoguard.models.folder import check_destination, write_folder
from emoguard.models.thresholds import Thresholds
from emoguard.scorer import Scorer

if TYPE_CHECKING:
    from emoguard.analysis.evaluation import Evaluation

Finding = tuple[dict[str, Any], str]  # for a program, and for a person

SIGNIFICANT = 0.05
ENOUGH_FALSE_WARNINGS = 3  # a rate that allows fewer in the file is not really measured


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure a model on your labelled rows")
    add_file_options(parser, "rows with a text and a label")
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write a self-contained report")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--mistakes", metavar="N", type=count, default=10, help="how many to show (default: 10)")
    parser.add_argument(
        "--against", metavar="DIR", nargs="?", const="", help="compare with another model (alone: the shipped one)"
    )
    parser.add_argument("--false-warnings", metavar="RATE", type=rate, help="fit the warning threshold, as in 0.5%%")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write the model with that threshold")
    add_guard_options(parser, device="auto")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emoguard.analysis.evaluation import Evaluation
    from emoguard.analysis.evaluation_page import evaluation_page

    if args.out:
        if args.false_warnings is None:
            raise InputError("--out writes the threshold that --false-warnings fits; give both")
        check_destination(args.out)
    if args.html and args.html.resolve() == Path(args.file).resolve():
        raise InputError("--html names the file that is being read; give the report a name of its own")
    source, guard = Source(args), guard_from(args)
    evaluation = Evaluation(guard, source.labelled())
    findings: dict[str, Finding] = {}
    if args.against is not None:
        other = Evaluation(Guard(Scorer(args.against or None, args.device), guard.policy), evaluation.examples)
        findings["against"] = _comparison(evaluation, other, args.against or "the shipped model")
    if args.false_warnings is not None:
        findings["fitted"] = _fitted(evaluation, guard, args)
    notes = [note for _, note in findings.values()]
    if args.html:
        args.html.write_bytes(evaluation_page(Path(args.file).name, evaluation, notes))
    if args.json:
        print(json.dumps(evaluation.to_dict() | {name: found for name, (found, _) in findings.items()}, indent=2))
    else:
        _print(evaluation, notes, args.mistakes)
    return source.finish()


def _comparison(evaluation: "Evaluation", other: "Evaluation", name: str) -> Finding:
    from emoguard.analysis.evaluation import percent
    from emoguard.analysis.metrics import mcnemar

    test = mcnemar(evaluation.right, other.right)
    verdict = "this model is better" if test.only_first > test.only_second else "that model is better"
    note = (
        f"Against {name}: its mean F1 is {percent(other.mean_f1)}. Only this model is right on {test.only_first:,} "
        f"rows, and only that one on {test.only_second:,}.\nMcNemar's test: p = {test.p:.2g}, so "
        f"{verdict if test.p < SIGNIFICANT else 'the difference may be chance'}."
    )
    return other.to_dict() | {"only_this": test.only_first, "only_that": test.only_second, "p": test.p}, note


def _fitted(evaluation: "Evaluation", guard: Guard, args: argparse.Namespace) -> Finding:
    from emoguard.analysis.evaluation import Evaluation, percent

    too_few = args.false_warnings * (evaluation.gold != "angry").sum() < ENOUGH_FALSE_WARNINGS
    threshold = max(evaluation.threshold_for(args.false_warnings), guard.scorer.thresholds.heated if too_few else 0)
    policy = replace(guard.policy, sensitivity="normal", heated_threshold=threshold)
    after = Evaluation(Guard(guard.scorer, policy), evaluation.examples, evaluation.readings)
    note = (
        f"For at most {100 * args.false_warnings:g}% false warnings: heated_threshold = {threshold}\n"
        f"On these rows it gives {percent(after.false_warnings)} false warnings, and warns on "
        f"{percent(after.angry_warned)} of angry rows."
    )
    if too_few:
        note += "\nThere are too few rows to measure so low a rate, so the threshold is no lower than the model's own."
    if args.out:
        model = own_folder(args.model, "--out")
        write_folder(args.out, replace(model, thresholds=Thresholds.warning_at(threshold, model.thresholds.emotions)))
        note += f"\nWrote the model with that threshold to {args.out}"
    figures = after.to_dict()
    return {
        "heated_threshold": threshold,
        **{k: figures[k] for k in ("false_warnings", "angry_warned", "warnings")},
    }, note


def _print(evaluation: "Evaluation", notes: list[str], mistakes: int) -> None:
    print(f"{len(evaluation.examples):,} labelled rows; 95% intervals in brackets\n")
    print_table(evaluation.score_table())
    print()
    print_table(list(evaluation.summary().items()))
    rows = [
        [m.example.row.line, m.example.label, m.answer, m.example.row.message.text]
        for m in evaluation.worst_mistakes(mistakes)
    ]
    if rows:
        print("\nWorst mistakes")
        print_table([["line", "label", "answer", "text"], *rows])
    for note in notes:
        print(f"\n{note}")
