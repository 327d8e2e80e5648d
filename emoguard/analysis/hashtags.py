"""Labels a message by the emotion hashtag that closes it, as the BiGRU paper's data was labelled."""

import re

from emoguard.models.labels import Emotion, Label
from emoguard.models.normaliser import LINK, plain, words

FEWEST_WORDS = 5

_TAGS: dict[Emotion, str] = {
    "joy": "joy happy happiness excited excitement delighted thrilled proud relieved",
    "sadness": "sad sadness unhappy depressed heartbroken lonely disappointed grief",
    "anger": "anger angry mad furious annoyed annoying frustrated irritated rage",
    "love": "love loving loved lovely affection",
    "fear": "fear afraid scared frightened terrified nervous anxious worried",
    "thankfulness": "thankful grateful thankfulness gratitude",
    "surprise": "surprise surprised astonished shocked",
}
_EMOTION_OF = {tag: emotion for emotion, tags in _TAGS.items() for tag in tags.split()}
LABEL_OF: dict[Emotion, Label] = {"joy": "happy", "love": "happy", "sadness": "sad", "anger": "angry"}


def by_hashtag(text: str) -> tuple[str, Emotion] | None:
    """The text less its tag, and the emotion. None unless it has five words, and no link or quotation."""
    before, mark, tag = text.rpartition("#")
    emotion = _EMOTION_OF.get(plain(tag).lower().rstrip(" \t\r\n.!"))
    if not mark or emotion is None or not before[-1:].isspace():
        return None
    said = words(plain(before))
    others = {_EMOTION_OF.get(name.lower(), emotion) for name in re.findall(r"#(\w+)", before)} - {emotion}
    if others or LINK in said or '"' in said or sum(word[0].isalnum() for word in said) < FEWEST_WORDS:
        return None
    return before.rstrip(), emotion
