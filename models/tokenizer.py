"""Plain text to token ids: whole words where known, a mended typo where near, and subword pieces for the rest."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby
from string import ascii_lowercase

from emoguard.models.normaliser import CANONICAL, own_words, plain, words
from emoguard.models.turns import EarlierTurn

PAD, UNKNOWN, START, OWN, OTHER, TYPO = range(6)
RESERVED = ("<pad>", "<unknown>", "<start>", "<own>", "<other>", "<typo>", *CANONICAL)

CONTEXT_TOKENS = 20  # of each earlier turn
WINDOW_TOKENS = 64  # a longer text is read in passages
PASSAGE_TOKENS = 32
OVERLAP_TOKENS = 8  # where a sentence has to be cut
LONGEST_WORD = 24
SPELLING_WORDS = 12_000  # typos are mended only towards this many of the commonest words
REMEMBERED_CHUNKS = 30_000

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


class Tokenizer:
    def __init__(self, tokens: Sequence[str], english: Sequence[str]) -> None:
        """`tokens` starts with `RESERVED`; `english` lists words, the commonest first."""
        self.tokens, self.english = tokens, english
        self._ids = {token: at for at, token in enumerate(tokens)}
        self._ranks = {word: rank for rank, word in enumerate(english[:SPELLING_WORDS]) if word in self._ids}
        self._chunks = _Chunks(self._chunk)

    def encode(self, text: str) -> list[int]:
        return self._encoded(text.split())

    def opening(self, text: str) -> list[int]:
        """One network input, from the start of a text as it was typed."""
        return [START, *self.encode(plain(own_words(text)))[:WINDOW_TOKENS]]

    def encode_context(self, context: Sequence[EarlierTurn]) -> list[int]:
        """The latest turn first, each behind a token that says who spoke."""
        ids = []
        for turn in reversed(context):
            ids.append(OWN if turn.own else OTHER)
            ids += self._encoded(plain(turn.text).split()[-CONTEXT_TOKENS:])[-CONTEXT_TOKENS:]
        return ids or [START]

    def passages(self, text: str) -> list[list[int]]:
        """The whole text as network inputs: its opening and, if that is not all of it, each sentence on its own.

        Among calm sentences, a short insult would be watered down.
        """
        ids = self.encode(text)
        passages = [[START, *ids[:WINDOW_TOKENS]]] if ids else []
        if len(ids) > WINDOW_TOKENS:
            for sentence in filter(None, map(self.encode, dict.fromkeys(SENTENCE_END.split(text)))):
                starts = range(0, max(len(sentence) - OVERLAP_TOKENS, 1), PASSAGE_TOKENS - OVERLAP_TOKENS)
                passages += [[START, *sentence[at : at + PASSAGE_TOKENS]] for at in starts]
        return passages

    def _encoded(self, chunks: list[str]) -> list[int]:
        return list(chain.from_iterable(map(self._chunks.__getitem__, chunks)))

    def _chunk(self, chunk: str) -> tuple[int, ...]:
        return tuple([token for word in words(chunk) for token in self._word(word)])

    def _word(self, word: str) -> list[int]:
        if word in self._ids:
            return [self._ids[word]]
        if len(word) > LONGEST_WORD or not word.isascii():
            return [UNKNOWN]
        if word.isalpha() and (mended := self._ranks.keys() & _near_spellings(word)):
            return [self._ids[min(mended, key=self._ranks.__getitem__)], TYPO]
        return self._pieces(word)

    def _pieces(self, word: str) -> list[int]:
        """WordPiece: the longest known piece first."""
        ids, prefix = [], ""
        while word:
            end = next((end for end in range(len(word), 0, -1) if prefix + word[:end] in self._ids), 0)
            if not end:
                return [UNKNOWN]
            ids.append(self._ids[prefix + word[:end]])
            word, prefix = word[end:], "##"
        return ids


class _Chunks(dict[str, tuple[int, ...]]):
    """The ids of what stands between spaces. Unlike an `lru_cache`, it keeps nothing long."""

    def __init__(self, encode: Callable[[str], tuple[int, ...]]) -> None:
        self._encode = encode

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        ids = self._encode(chunk)
        if len(self) >= REMEMBERED_CHUNKS:
            self.clear()
        if len(chunk) <= LONGEST_WORD:
            self[chunk] = ids
        return ids


def _near_spellings(word: str) -> Iterator[str]:
    """What may have been meant. A short word gets few guesses, since most of its neighbours are other words."""
    yield "".join(letter for letter, _ in groupby(word))
    if not 4 <= len(word) <= 14:
        return
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        if len(word) >= 5:
            yield from [head + missing + letter + tail for missing in ascii_lowercase]
        if len(word) >= 6:
            yield head + tail
            if letter in "aeiou":
                yield from [head + vowel + tail for vowel in "aeiou"]
