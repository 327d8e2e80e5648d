"""Messages as a transformer takes them."""

from collections.abc import Sequence
from typing import Any

import torch

from emoguard.models.normaliser import own_words, plain, spell_out
from emoguard.models.turns import Message

TEXT_TOKENS = 72
ROW_TOKENS = 44  # context gets what the text leaves of these: the longer a text, the less its context matters
BATCH_TOKENS = 1024
BATCH_ROWS = 64


def encode_turns(tokenizer: Any, messages: Sequence[Message]) -> list[list[int]]:
    """For the teacher: the text, then the earlier turns from the latest back, each behind the name of its speaker."""
    texts = ["me:", "them:"]
    for message in messages:
        turns = own_words(message.text), *(turn.text for turn in message.context)
        texts += [" " + spell_out(plain(text)) for text in turns]
    encoded = iter(tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])
    names = {True: next(encoded), False: next(encoded)}
    start, end, rows = tokenizer.cls_token_id, tokenizer.sep_token_id, []
    for message in messages:
        text = next(encoded)[:TEXT_TOKENS]
        row, room = [start, *text, end], ROW_TOKENS - len(text)
        earlier = [(turn.own, next(encoded)) for turn in message.context]
        if earlier and room >= 20:
            for own, tokens in reversed(earlier):
                row += names[own] + tokens[-(room // 2 - 2) :]
        rows.append(row)
    return rows


def padded(tokenizer: Any, rows: list[list[int]], device: torch.device | str) -> dict[str, torch.Tensor]:
    width, pad = max(map(len, rows)), tokenizer.pad_token_id or 0
    ids = torch.tensor([row + [pad] * (width - len(row)) for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return {"input_ids": ids, "attention_mask": torch.arange(width, device=device) < lengths[:, None]}


def like_lengths(rows: list[list[int]], scale: int = 1) -> list[list[int]]:
    """Indices of rows of like length, in batches of `scale` times the usual size."""
    most_rows, most_tokens = scale * BATCH_ROWS, scale * BATCH_TOKENS
    batches: list[list[int]] = []
    for at in sorted(range(len(rows)), key=lambda at: len(rows[at])):
        if not batches or len(batches[-1]) == most_rows or (len(batches[-1]) + 1) * len(rows[at]) > most_tokens:
            batches.append([])
        batches[-1].append(at)
    return batches
