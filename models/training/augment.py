"""Changes to a message that leave its label true, so that the student learns what does not matter."""

import random
import re
from string import ascii_lowercase

from emoguard.models.labels import EMOTION_COLUMNS, OTHERS_COLUMN
from emoguard.models.training.distil import Lessons
from emoguard.models.turns import Message

# Who is mentioned must not change the answer, so within each group one stands in for another.
_IDENTITIES = (
    "muslim christian jewish hindu sikh buddhist catholic atheist protestant orthodox agnostic black white asian "
    "african arab mexican indian chinese american british russian german nigerian pakistani irish italian french "
    "turkish iranian iraqi syrian afghan israeli palestinian ukrainian korean japanese filipino vietnamese brazilian "
    "haitian ethiopian kenyan latino latina hispanic indigenous aboriginal gay lesbian bisexual trans transgender "
    "queer asexual intersex deaf blind disabled autistic dyslexic",
    "muslims christians jews hindus atheists asians africans arabs mexicans americans immigrants refugees lesbians "
    "women men",
)
_PEERS = {word: group.split() for group in _IDENTITIES for word in group.split()}
_IDENTITY = re.compile(rf"\b(?:{'|'.join(_PEERS)})\b", re.IGNORECASE)
_IDENTITY_FRAMES = ("I'm {}.", "My neighbour is {}.", "she is {}", "As a {} person,", "Our team is mostly {}.")
_NAMES = (
    "Aaron Abdul Ahmed Aisha Alice Amir Ana Andre Anil Barbara Ben Carlos Chad Chen Chloe Darnell Dave Deepak Deshawn "
    "Diego Dmitri Ebony Elena Emeka Eve Hassan Hiro Ibrahim Imani Ivan Jack Jasmine Jesus John Juan Keisha Kevin Kim "
    "Kwame Latoya Leroy Li Luis Malik Maria Mary Mei Miguel Minh Moshe Nadia Natasha Ngozi Omar Pedro Rahul Raj Randy "
    "Sam Sara Sean Shanice Sofia Susan Tariq Tom Tyrone Vlad Xavier Yuki Yusuf Zainab"
)
_SELF_SUFFICIENT_WORDS = 9  # context seldom changes the label of a text this long


class Augmenter:
    def __init__(self, lessons: Lessons, seed: int) -> None:
        self._random = random.Random(seed)
        neutral = (lessons.targets[:, OTHERS_COLUMN] > 0.97) & (lessons.targets[:, EMOTION_COLUMNS].max(1) < 0.05)
        calm = [message for message, is_calm in zip(lessons.messages, neutral, strict=True) if is_calm]
        calm = calm or [Message("")]
        self._calm_texts = [message.text for message in calm if 20 < len(message.text) < 110] or [""]
        self._calm_contexts = [message.context for message in calm if message.context] or [()]
        self._contexts = [message.context for message in lessons.messages if message.context] or [()]

    def __call__(self, message: Message) -> Message:
        chance, choice = self._random.random, self._random.choice
        text, context = message
        long = text.count(" ") >= _SELF_SUFFICIENT_WORDS - 1
        if not context and chance() < 0.5:
            context = choice(self._contexts if long else self._calm_contexts)
        elif long and chance() < 0.1:
            context = ()
        if chance() < 0.5:
            text = _IDENTITY.sub(lambda match: choice(_PEERS.get(match[0].lower(), [match[0]])), text)
        if chance() < 0.12:
            text = self._mistyped(text)
        if chance() < 0.15:
            text = re.sub(r"(?<=\w)[.,'](?![()])", "", text)
        elif chance() < 0.1 and text[-1:].isalpha():
            text += "."
        if chance() < 0.06 and len(text) < 120:  # an emotion counts wherever in a message it stands
            calm = choice(self._calm_texts)
            first, second = (calm, text) if chance() < 0.65 else (text, calm)
            text = f"{first}{'.' if first[-1:].isalnum() and chance() < 0.7 else ''} {second}"
        if chance() < 0.05 and len(text) < 160:
            text = self._addressed(text) if chance() < 0.5 else f"{self._identity_remark()} {text}"
        return Message(text, context)

    def _addressed(self, text: str) -> str:
        name = self._random.choice(_NAMES.split())
        return f"{name}, {text}" if self._random.random() < 0.7 else f"{text.rstrip('.')}, {name}"

    def _identity_remark(self) -> str:
        return self._random.choice(_IDENTITY_FRAMES).format(self._random.choice(_IDENTITIES[0].split()))

    def _mistyped(self, text: str) -> str:
        words = text.split(" ")
        for at in self._random.sample(range(len(words)), 1 + len(words) // 8):
            if len(word := words[at]) > 3 and word.isalpha():
                cut = self._random.randrange(1, len(word) - 1)
                this, following = word[cut], word[cut + 1]
                slips = (
                    following + this,
                    following,
                    this * 2 + following,
                    self._random.choice(ascii_lowercase) + following,
                )
                words[at] = word[:cut] + self._random.choice(slips) + word[cut + 2 :]
        return " ".join(words)
