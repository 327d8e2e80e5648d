"""An evaluation as an HTML page."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from emoguard.analysis.evaluation import Evaluation, Mistake
from emoguard.analysis.markup import Child, page, table, tag
from emoguard.analysis.metrics import calibration, precision_by_recall
from emoguard.models.labels import LABELS, OTHERS_COLUMN

MISTAKES = 50
_SIDE, _LEFT, _TOP = 260, 46, 10  # of a plot, in pixels


def evaluation_page(name: str, evaluation: Evaluation, notes: Sequence[str]) -> bytes:
    header, *scores = evaluation.score_table()
    return page(
        f"emoguard on {name}",
        tag("p", f"{len(evaluation.examples):,} labelled rows. 95% intervals are in brackets.", class_="faint"),
        table(header, scores),
        tag("ul", *(tag("li", f"{key}: ", tag("b", value)) for key, value in evaluation.summary().items())),
        *(tag("p", note, class_="said") for note in notes),
        tag("h2", "Confusion matrix"),
        _confusion(evaluation),
        tag("div", _precision_recall(evaluation), _calibration(evaluation), class_="charts"),
        tag("h2", "Worst mistakes"),
        table(["line", "label", "answer", "message"], map(_mistake, evaluation.worst_mistakes(MISTAKES))),
    )


def _confusion(evaluation: Evaluation) -> Element:
    def cell(count: int, total: int) -> Element:
        return tag(
            "span", f"{count:,}", class_="count", style=f"background: rgb(59 125 216 / {0.6 * count / total:.2f})"
        )

    counts = zip(LABELS, evaluation.confusion.tolist(), strict=True)
    rows: list[list[Child]] = [
        [f"labelled {name}", *(cell(count, sum(row) or 1) for count in row)] for name, row in counts
    ]
    return table(["", *(f"read as {name}" for name in LABELS)], rows)


def _precision_recall(evaluation: Evaluation) -> Element:
    names = [name for name in LABELS[:OTHERS_COLUMN] if evaluation.classes[name].rows]
    marks = []
    for at, name in enumerate(names):
        scores = np.array([reading.scores[name] for reading in evaluation.readings])
        marks.append(_line(precision_by_recall(evaluation.gold == name, scores), name))
        marks.append(tag("text", name, x=_LEFT + 8, y=_TOP + _SIDE - 8 - 15 * at, class_=name))
    return _chart("Precision and recall", "recall", "precision", marks)


def _calibration(evaluation: Evaluation) -> Element:
    read = np.array([reading.readable for reading in evaluation.readings])
    confidence = np.array([reading.scores[reading.label] for reading in evaluation.readings])
    marks = [_line([(0, 0), (1, 1)], "grid")]
    for sure, right, count in calibration(evaluation.right[read], confidence[read]):
        x, y = _pixel(sure, right)
        about = tag("title", f"{count:,} rows: {sure:.0%} sure, {right:.0%} right")
        marks.append(tag("circle", about, cx=x, cy=y, r=f"{2 + 8 * (count / read.sum()) ** 0.5:.1f}", class_="sad"))
    return _chart("Calibration", "how sure the model was", "how often it was right", marks)


def _chart(title: str, across: str, up: str, marks: Iterable[Element]) -> Element:
    axes = []
    for step in (0, 0.25, 0.5, 0.75, 1):
        x, y = _pixel(step, step)
        axes.append(tag("path", d=f"M{x} {_TOP}v{_SIDE}M{_LEFT} {y}h{_SIDE}", class_="grid"))
        axes.append(tag("text", f"{step:.0%}", x=x, y=_TOP + _SIDE + 15, text_anchor="middle"))
        axes.append(tag("text", f"{step:.0%}", x=_LEFT - 3, y=y + 4, text_anchor="end"))
    axes.append(tag("text", across, x=_LEFT + _SIDE / 2, y=_TOP + _SIDE + 32, text_anchor="middle"))
    axes.append(tag("text", up, transform=f"translate(9 {_TOP + _SIDE / 2}) rotate(-90)", text_anchor="middle"))
    box = f"0 0 {_LEFT + _SIDE + 20} {_TOP + _SIDE + 40}"
    return tag(
        "div", tag("h2", title), tag("svg", *axes, *marks, viewBox=box, role="img", aria_label=title), class_="chart"
    )


def _line(points: Iterable[tuple[float, float]], kind: str) -> Element:
    pixels = dict.fromkeys(_pixel(*point) for point in points)
    return tag("polyline", points=" ".join(f"{x},{y}" for x, y in pixels), class_=kind)


def _pixel(x: float, y: float) -> tuple[int, int]:
    return round(_LEFT + x * _SIDE), round(_TOP + (1 - y) * _SIDE)


def _mistake(mistake: Mistake) -> list[Child]:
    (example, reading), message = mistake, mistake.example.row.message
    earlier = (tag("p", turn.text, class_="said faint") for turn in message.context)
    return [
        str(example.row.line),
        tag("span", example.label, class_=example.label),
        tag("span", mistake.answer, class_=reading.label),
        tag("div", *earlier, tag("p", message.text, class_="said")),
    ]
