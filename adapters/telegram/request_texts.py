"""Finds the texts and captions in a Bot API request, and replaces them."""

import copy
import html
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from telegram import InputMedia

_TAG = re.compile(r"<[^<>]*>")
_MARKDOWN = re.compile(r"\\(.)|\]\([^()]*\)|[*_~`|\[]")
_FORMATTING = ("parse_mode", "entities", "caption_entities", "text_parse_mode", "text_entities")


class RequestText(NamedTuple):
    plain: str  # as its reader would see it
    replace: Callable[[str], None]  # with plain text: the old formatting would not fit it


def texts_in(data: dict[str, Any]) -> Iterator[RequestText]:
    for name in ("text", "caption"):
        if isinstance(text := data.get(name), str):
            yield RequestText(_plain(text, data.get("parse_mode")), partial(_replace_field, data, name))
    media = data.get("media")
    for item in media if isinstance(media, list | tuple) else [media]:
        if isinstance(item, InputMedia) and item.caption:
            yield RequestText(_plain(item.caption, item.parse_mode), partial(_replace_caption, data, item))


def _plain(text: str, parse_mode: object) -> str:
    if not isinstance(parse_mode, str):
        return text
    return html.unescape(_TAG.sub("", text)) if parse_mode.lower() == "html" else _MARKDOWN.sub(r"\1", text)


def _replace_field(data: dict[str, Any], name: str, text: str) -> None:
    data[name] = text
    for key in _FORMATTING:
        data.pop(key, None)


def _replace_caption(data: dict[str, Any], item: InputMedia, text: str) -> None:
    changed = copy.copy(item)  # the original is frozen, and is the caller's
    for name, value in (("caption", text), ("parse_mode", None), ("caption_entities", ())):
        object.__setattr__(changed, name, value)
    media = data["media"]
    data["media"] = changed if media is item else [changed if other is item else other for other in media]
