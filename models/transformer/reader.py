"""Messages in, probabilities out, through our teacher or any classifier whose labels name emotions."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from emoguard.models.errors import ModelError
from emoguard.models.folder import DEFAULT_MODEL, read_folder
from emoguard.models.labels import COLUMNS, EMOTIONS
from emoguard.models.language import EnglishCheck
from emoguard.models.network import probabilities
from emoguard.models.normaliser import plain, spell_out
from emoguard.models.reader import combined
from emoguard.models.thresholds import Thresholds
from emoguard.models.transformer.inputs import TEXT_TOKENS, encode_turns, like_lengths, padded
from emoguard.models.transformer.outputs import TEACHER_LABELS, MappedLabels
from emoguard.models.turns import Message

PASSAGE_TOKENS = TEXT_TOKENS - 4  # a word that is cut in two may take more tokens
OVERLAP_TOKENS = 12


class TransformerReader:
    def __init__(self, name: str, device: str, *, half: bool = False) -> None:
        """`name` is a folder, or a model on the Hugging Face hub."""
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        except Exception as error:  # the hub, the tokenizer and each weight format have errors of their own
            raise ModelError(f"cannot load the model {name}: {' '.join(str(error).split())[:300]}") from None
        if loading["missing_keys"]:  # transformers would fill them in at random
            raise ModelError(f"{name} is not a trained classifier: it lacks {min(loading['missing_keys'])}")
        self._model: Any = model.to(device, torch.float16 if half and device == "cuda" else torch.float32).eval()
        labels = tuple(model.config.id2label[at] for at in range(model.config.num_labels))
        self._is_teacher = labels == TEACHER_LABELS
        self._columns: Callable[[torch.Tensor], torch.Tensor] = probabilities
        if not self._is_teacher:
            self._columns = MappedLabels(labels, independent=model.config.problem_type == "multi_label_classification")
        self._is_english = EnglishCheck(read_folder(DEFAULT_MODEL).tokenizer.english)
        self._lock = threading.Lock()  # a tokenizer cannot be used from two threads at once
        self.device = device
        self.thresholds = Thresholds.warning_at(0.5, dict.fromkeys(EMOTIONS, 0.5))
        self.info: Mapping[str, Any] = {"version": name, "labels": list(labels)}

    def read(self, messages: Sequence[Message]) -> list[list[float] | None]:
        with self._lock, torch.inference_mode():
            passages = [self._passages(message) for message in messages]
            rows = self._encode([passage for group in passages for passage in group])
            found = np.empty((len(rows), COLUMNS), np.float32)
            for batch in like_lengths(rows):
                logits = self._model(**padded(self._tokenizer, [rows[at] for at in batch], self.device)).logits
                found[batch] = self._columns(logits.float().cpu())[:, :COLUMNS].numpy()
        groups = np.split(found, np.cumsum([len(group) for group in passages], dtype=int))[:-1]
        return [combined(group).tolist() if len(group) else None for group in groups]

    def _passages(self, message: Message) -> list[Message]:
        text = plain(message.text)
        if not text.strip() or not self._is_english(text):
            return []
        text = spell_out(text) if self._is_teacher else text
        spans = self._tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        ).offset_mapping
        if len(spans) <= PASSAGE_TOKENS:
            return [Message(text, message.context)]
        starts = range(0, len(spans) - OVERLAP_TOKENS, PASSAGE_TOKENS - OVERLAP_TOKENS)
        return [Message(text[spans[at][0] : spans[at : at + PASSAGE_TOKENS][-1][1]]) for at in starts]

    def _encode(self, passages: list[Message]) -> list[list[int]]:
        if self._is_teacher:
            return encode_turns(self._tokenizer, passages)
        return self._tokenizer([passage.text for passage in passages])["input_ids"] if passages else []
