"""Sorts a backlog of conversations, the most upset first."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from emoguard.analysis.progress import read_all
from emoguard.files.columns import Row
from emoguard.files.threads import ROLES, author_of, conversations, names_of, role_of
from emoguard.guard import Guard
from emoguard.models.errors import InputError
from emoguard.mood import Mood, signal_of
from emoguard.policy import Advice, Policy
from emoguard.scorer import Reading


class Step(NamedTuple):
    row: Row
    advice: Advice | None  # None for a turn of the bot or the staff


class Case(NamedTuple):
    """A conversation, by its most upset user."""

    steps: list[Step]
    row: Row  # that user's last turn
    advice: Advice  # for that turn
    answered: bool  # staff have written since

    @property
    def name(self) -> str:
        fields = self.row.fields
        return str(fields.get("title") or fields.get("conversation", fields.get("id")) or f"line {self.row.line}")

    def own_steps(self) -> list[tuple[Row, Advice]]:
        return [(row, advice) for row, advice in self.steps if advice and author_of(row) == author_of(self.row)]

    def to_dict(self) -> dict[str, Any]:
        fields, mood, own = self.row.fields, self.advice.mood, self.own_steps()
        return {
            "conversation": fields.get("conversation", fields.get("id")),
            "title": fields.get("title"),
            "speaker": speaker_of(self.row),
            "priority": round(self.advice.priority, 4),
            "route": self.advice.route,
            "feeling": mood.feeling,
            "level": round(mood.level, 4),
            "peak": round(max(advice.mood.level for _, advice in own), 4),
            "trend": mood.trend,
            "turns": len(own),
            "answered": self.answered,
            "at": time_of(self.row),
            "line": self.row.line,
            "text": self.row.message.text,
        }


def speaker_of(row: Row) -> str:
    return str(next((row.fields[key] for key in ("name", "speaker", "role") if key in row.fields), ""))


def time_of(row: Row) -> str | None:
    at = row.fields.get("at")
    return None if at is None else datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%d %H:%M:%S")


def triage(guard: Guard, log: Sequence[Row], staff: Collection[str] = ()) -> list[Case]:
    """`log` is oldest first. A row of no conversation is a case of its own."""
    _check_sides(log, staff)
    users = [row for row in log if role_of(row, staff) == "user"]
    readings = dict(zip((row.line for row in users), read_all(guard.scorer, users), strict=True))
    cases = (_case(rows, readings, guard.policy, staff) for rows in conversations(log))
    return sorted(filter(None, cases), key=lambda case: -case.advice.priority)


def _case(rows: list[Row], readings: dict[int, Reading], policy: Policy, staff: Collection[str]) -> Case | None:
    """Nobody is held for a person, as they would be live: one who has since calmed down is not the most upset."""
    steps: list[Step] = []
    latest: dict[str, tuple[int, Row, Advice]] = {}
    answered_at = -1
    for at, row in enumerate(rows):
        advice = None
        if reading := readings.get(row.line):
            mood = Mood()
            if author_of(row) in latest:
                _, last, before = latest[author_of(row)]
                mood = policy.decay.after_silence(before.mood, (row.fields["at"] or 0) - (last.fields["at"] or 0))
            advice = policy.advise(row.message.text, reading, policy.decay.after_turn(mood, signal_of(reading)))
            latest[author_of(row)] = at, row, advice
        elif role_of(row, staff) == "staff":
            answered_at = at
        steps.append(Step(row, advice))
    if not latest:
        return None
    at, row, worst = max(latest.values(), key=lambda turn: turn[2].priority)
    return Case(steps, row, worst, answered_at > at)


def _check_sides(log: Sequence[Row], staff: Collection[str]) -> None:
    """A colleague taken for a customer would be triaged as one."""
    if missing := set(staff) - {name for row in log for name in names_of(row)}:
        raise InputError(f"no speaker or role in the file is named {min(missing)!r}")
    for row in () if staff else log:
        if "role" in row.fields and names_of(row)[0] not in ROLES:
            raise InputError(
                f"line {row.line}: the role is not user, bot or staff: name your side's roles with --staff"
            )
