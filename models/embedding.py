"""Sentence vectors: what the network's last layers see of a text."""

from collections.abc import Sequence

from emoguard.models.folder import ModelFolder
from emoguard.models.labels import Floats
from emoguard.models.runtime import OnnxRuntime
from emoguard.models.tokenizer import START


class Embedder:
    def __init__(self, model: ModelFolder) -> None:
        self._tokenizer, self._runtime = model.tokenizer, OnnxRuntime(model, "features")

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A long text is known by its opening."""
        return self._runtime.run([(self._tokenizer.opening(text), [START]) for text in texts])
