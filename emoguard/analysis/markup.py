"""Self-contained HTML pages. They are built as trees, so a string is always text and never markup."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

Child = Element | str

_STYLE = Path(__file__).with_name("report.css")
_NOTHING_LOADS = "default-src 'none'; style-src 'unsafe-inline'"


def tag(name: str, /, *children: Child, **attributes: object) -> Element:
    """`class_` stands for `class`, and `http_equiv` for `http-equiv`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def table(header: Sequence[str], rows: Iterable[Sequence[Child]]) -> Element:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    head = tag("tr", *(tag("th", name, scope="col") for name in header))
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), class_="scrolls")


def page(title: str, *body: Child) -> bytes:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_NOTHING_LOADS),
        tag("title", title),
        tag("style", _STYLE.read_text(encoding="utf-8")),
    )
    html = tostring(tag("html", head, tag("body", tag("h1", title), *body), lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{html}\n".encode(errors="replace")
