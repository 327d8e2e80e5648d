"""A triaged backlog as an HTML page."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from emoguard.analysis.markup import Child, page, table, tag
from emoguard.analysis.triage import Case, Step, speaker_of, time_of

_WIDTH, _HEIGHT, _MARGIN = 160, 44, 4  # of a timeline, in pixels


def triage_page(name: str, cases: Sequence[Case]) -> bytes:
    about = f"{len(cases):,} conversations, the most upset first. Open a message to read its conversation."
    header = ["priority", "conversation", "feeling", "mood over time", "last message"]
    return page(f"Triage of {name}", tag("p", about, class_="faint"), table(header, map(_cells, cases)))


def _cells(case: Case) -> list[Child]:
    found = case.to_dict()
    who = tag("div", found["speaker"], class_="faint")
    state = tag("div", found["route"] + ", answered" * case.answered, class_="faint")
    last = tag("summary", found["text"][:200], class_="said")
    return [
        f"{found['priority']:.0%}",
        tag("div", case.name, who),
        tag("div", tag("b", found["feeling"], class_=found["feeling"]), state),
        _timeline(case),
        tag("details", last, *map(_turn, case.steps)),
    ]


def _timeline(case: Case) -> Element:
    """A point for each of the user's turns: the higher, the more upset."""
    own, dots, points = case.own_steps(), [], []
    for at, (row, advice) in enumerate(own):
        x = round(_MARGIN + (_WIDTH - 2 * _MARGIN) * (at + 0.5) / len(own), 1)
        y = round(_MARGIN + (_HEIGHT - 2 * _MARGIN) * (1 - advice.mood.level), 1)
        about = f"{time_of(row) or f'line {row.line}'}: {advice.mood.feeling}, {advice.mood.level:.0%}"
        dots.append(tag("circle", tag("title", about), cx=x, cy=y, r=3, class_=advice.mood.feeling))
        points.append(f"{x},{y}")
    line = tag("polyline", points=" ".join(points), class_="grid")
    frame = tag("rect", width=_WIDTH, height=_HEIGHT, rx=4, class_="grid")
    label = f"mood ends at {case.advice.mood.level:.0%}, {case.advice.mood.trend}"
    return tag("svg", frame, line, *dots, width=_WIDTH, height=_HEIGHT, role="img", aria_label=label)


def _turn(step: Step) -> Element:
    lead = tag("b", " ".join(filter(None, (time_of(step.row), speaker_of(step.row)))), " ", class_="faint")
    kind = "faint" if step.advice is None else step.advice.reading.label.replace("others", "")
    return tag("p", lead, step.row.message.text, class_=f"said {kind}")
