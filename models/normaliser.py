"""Reduces the many ways of typing a thing to one: plain letters, and a canonical token for each emoji, link or name."""

import re
import unicodedata
from functools import lru_cache

from emoguard.models.emoticons import EMOJI, EMOTICON_PATTERN, MEANINGS, OTHER_EMOJI, emoticon_meaning

CAPITALS, STRETCHED, LINK, USER, NUMBER = "<caps>", "<stretched>", "<link>", "<user>", "<number>"
RUNS = ("!!", "??", "?!", "...")
CANONICAL = (CAPITALS, STRETCHED, LINK, USER, NUMBER, *RUNS, *(f"<{meaning}>" for meaning in MEANINGS))

_NOT_PLAIN = re.compile(r"[^\t\n\r -~]")
_PUNCTUATION = {**dict.fromkeys("‘’‚‛´ʼ′", "'"), **dict.fromkeys("“”„‟«»″", '"'), **dict.fromkeys("‐‑‒–—―−", "-")}
_STYLED_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|(?:CIRCLED|SQUARED) LATIN (CAPITAL) LETTER) ([A-Z])$")
_DECORATION = re.compile(r"COMBINING|VARIATION SELECTOR|EMOJI MODIFIER|HANGUL FILLER")
_LOOKALIKES = str.maketrans("аеорсухіѕјοινα", "aeopcyxisjoiva")

_SYMBOLS = (
    r"(?P<link>(?i:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{2,64})"
    r"|(?P<user>(?<!\w)@\w+|\[NAME\])"
    rf"|(?P<emoticon>{EMOTICON_PATTERN})"
    r"|(?P<emoji>[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff])"
)
_SYMBOL = re.compile(_SYMBOLS)
_PIECE = re.compile(
    _SYMBOLS + r"|(?P<number>\d[\d.,:/-]+\d(?!\w))"
    r"|(?P<word>[^\W_]+(?:(?:'|\*{1,4})[^\W_]+)*)"
    r"|(?P<run>[!?]{2,}|\.{2,})"
    r"|(?P<mark>\S)(?P=mark)*"
)
_USUAL_CHUNK = re.compile(r"(?!xd\b)([A-Za-z][a-z]*(?:'[a-z]+)?)([.,!?]?)")  # needs none of the above; xd is a face
STRETCH = re.compile(r"([^\W\d])\1{2,}")
_QUOTED_LINE = re.compile(r"^ {0,3}(?:@\w+ )?>+(?: |[A-Za-z]{2}).*", re.MULTILINE)


def plain(text: str) -> str:
    """Text with styled letters and curly quotes in their plain forms, and without invisible characters."""
    if text.isascii() and text.isprintable():
        return text
    return _NOT_PLAIN.sub(lambda match: _plain_character(match[0]), text)


def own_words(text: str) -> str:
    """Text with the lines that it quotes behind `>` blanked out, unless they are all that it has."""
    if ">" not in text:
        return text
    rest = _QUOTED_LINE.sub(lambda match: " " * len(match[0]), text)
    return text if rest.isspace() else rest


def without_symbols(text: str) -> str:
    """Plain text less its links, mentions, emoji and emoticons."""
    return _SYMBOL.sub(" ", text)


def spell_out(text: str) -> str:
    """Plain text with each link, mention, emoji and emoticon as its canonical token, for a transformer to read."""
    return " ".join(_SYMBOL.sub(lambda match: f" {_symbol(match)} ", text).split())


def words(text: str) -> list[str]:
    """Lower-case words, marks and canonical tokens of plain text. Capitals and stretching become tokens too."""
    if (usual := _USUAL_CHUNK.fullmatch(text)) and not STRETCH.search(word := usual[1].lower()):
        return [word, *usual[2]]
    found: list[str] = []
    for match in _PIECE.finditer(text):
        kind, piece = match.lastgroup, match[0]
        if kind == "word":
            word = _unaccented(piece.lower())
            found += (STRETCH.sub(r"\1\1", word), STRETCHED) if STRETCH.search(word) else (word,)
            if len(piece) > 1 and piece.isupper():
                found.append(CAPITALS)
        elif kind == "run":
            found.append("..." if piece[0] == "." else "!!" if "?" not in piece else "??" if "!" not in piece else "?!")
        elif kind == "number":
            found.append(NUMBER)
        else:
            found.append(piece[0] if kind == "mark" else _symbol(match))
    return found


def _symbol(match: re.Match[str]) -> str:
    if match.lastgroup == "emoji":
        return f"<{EMOJI.get(match[0], OTHER_EMOJI)}>"
    if match.lastgroup == "emoticon":
        return f"<{emoticon_meaning(match[0])}>"
    return LINK if match.lastgroup == "link" else USER


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    word = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    # A Cyrillic or Greek look-alike inside a Latin word stands for the Latin letter.
    return word.translate(_LOOKALIKES) if any(map(str.isascii, word)) else word


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if character in _PUNCTUATION:
        return _PUNCTUATION[character]
    if character.isspace():
        return " "
    name = unicodedata.name(character, "")
    if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Co") or _DECORATION.match(name):
        return ""
    if styled := _STYLED_LETTER.search(name):
        return styled[2] if styled[1] else styled[2].lower()
    normal = unicodedata.normalize("NFKC", character)
    return normal if len(normal) <= 4 else character
