"""The student's tokens, and the pretrained description of each that its semantic vector starts from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from string import ascii_lowercase, digits, punctuation

import numpy as np
import torch
from sklearn.decomposition import PCA
from transformers import AutoModel, AutoTokenizer

from emoguard.models.labels import Floats
from emoguard.models.language import foreignness
from emoguard.models.normaliser import plain, words
from emoguard.models.tokenizer import LONGEST_WORD, RESERVED, Tokenizer
from emoguard.models.training.data import Example
from emoguard.models.training.teacher import Teacher
from emoguard.models.training.word_vectors import read_vectors
from emoguard.models.turns import Message

COMMON_WORDS = 1500


def build_tokenizer(examples: Iterable[Example], pretrained: str) -> Tokenizer:
    """The pretrained model's WordPieces, and the chat words that it lacks ("lol", "don't", "dumbass")."""
    texts: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        if example.source.startswith("written"):
            texts["written"].append(example.message.text)
        elif foreignness(plain(example.message.text).lower()) < 0.1:
            texts[example.source].append(example.message.text)
    counts = {source: _word_counts(said) for source, said in texts.items()}
    written, totals = counts.get("written", Counter()), sum(counts.values(), Counter[str]())
    # A word seen in one corpus alone is likely a nickname or a command.
    chat_words = [
        word
        for word, count in totals.most_common()
        if written[word] >= 2 or (count >= 4 and sum(word in found for found in counts.values()) >= 3)
    ]
    # Short, rare words are often some other language's commonest, so they are no sign of English.
    english = [
        word
        for rank, word in enumerate(chat_words)
        if rank < COMMON_WORDS or written[word] >= 2 or (len(word) > 3 and foreignness(word) < 0.5)
    ]
    vocabulary = AutoTokenizer.from_pretrained(pretrained).get_vocab()
    pieces = [piece for piece in sorted(vocabulary, key=vocabulary.__getitem__) if _is_useful(piece)]
    characters = [prefix + mark for prefix in ("", "##") for mark in ascii_lowercase + digits + punctuation]
    return Tokenizer(list(dict.fromkeys([*RESERVED, *characters, *pieces, *chat_words])), english)


def describe_tokens(tokenizer: Tokenizer, pretrained: str, word_vectors: str | None, teacher: Teacher) -> Floats:
    """For each token: its pretrained vectors, and what the teacher makes of it, reduced."""
    opinions = teacher.read([Message(name) for name in _names(tokenizer)])[1]
    return np.hstack([pretrained_vectors(tokenizer, pretrained, word_vectors), reduced(opinions, 64)])


@torch.inference_mode()
def pretrained_vectors(tokenizer: Tokenizer, pretrained: str, word_vectors: str | None) -> Floats:
    """From the file `word_vectors`, or else the pretrained model's input and output vectors."""
    names = _names(tokenizer)
    if word_vectors:
        vectors = read_vectors(Path(word_vectors), [name.removeprefix("##") for name in names])
        return np.asarray(vectors / vectors[vectors.any(1)].std(), np.float32)
    splitter, model = AutoTokenizer.from_pretrained(pretrained), AutoModel.from_pretrained(pretrained).eval()
    vocabulary, table = splitter.get_vocab(), model.get_input_embeddings().weight
    pieces = [[vocabulary[name]] if name in vocabulary else splitter.encode(name)[1:-1] for name in names]
    inputs = torch.stack([table[ids].mean(0) for ids in pieces])
    outputs = torch.empty_like(inputs)
    for length in set(map(len, pieces)):
        for batch in torch.split(torch.tensor([at for at, ids in enumerate(pieces) if len(ids) == length]), 512):
            ids = torch.tensor([[splitter.cls_token_id, *pieces[at], splitter.sep_token_id] for at in batch])
            outputs[batch] = model(ids).last_hidden_state.mean(1)
    return np.hstack([reduced(inputs.numpy(), 192), reduced(outputs.numpy(), 128)])


def reduced(vectors: Floats, size: int) -> Floats:
    """Principal components, half whitened: minor ones count for something, and major ones still for more."""
    components = PCA(min(size, *vectors.shape), random_state=0).fit_transform(vectors)
    components /= np.sqrt(components.std(axis=0) + 1e-9)
    return np.asarray(components / components.std(), np.float32)


def _names(tokenizer: Tokenizer) -> list[str]:
    return [token.strip("<>") if token in RESERVED else token for token in tokenizer.tokens]


def _word_counts(texts: list[str]) -> Counter[str]:
    found: Counter[str] = Counter()
    for chunk, count in Counter(" ".join(texts).split()).items():
        for word in words(plain(chunk)):
            if word.isascii() and word[0].isalpha() and len(word) <= LONGEST_WORD:
                found[word] += count
    return found


def _is_useful(piece: str) -> bool:
    letters = piece.removeprefix("##")
    return piece.isascii() and (letters.isalpha() or (letters.isalnum() and len(letters) <= 2))
