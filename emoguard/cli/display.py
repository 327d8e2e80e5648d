"""Readings, put for a person at a terminal."""

from emoguard.scorer import Reading


def describe(reading: Reading) -> str:
    if not reading.readable:
        return "not read: empty, or not English"
    summary = f"{reading.label} {reading.scores[reading.label]:.0%}, heated {reading.heated:.0%}"
    return f"{summary} ({', '.join(reading.detected)})" if reading.detected else summary


def excerpt(text: str, width: int) -> str:
    """One short line, with nothing that a terminal would obey."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * width]).split())
    return line if len(line) <= width else line[: width - 3] + "..."
