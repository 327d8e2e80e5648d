"""Emoji and emoticons, grouped by what people mean by them. Unicode names mislead: 😤 is named for triumph."""

import re

_EMOJI_BY_MEANING = {
    "smile": "🙂😊☺☻😌😇🤗😺",
    "joy": "😀😃😄😁😸🤩🥹😎🤠😋",
    "laugh": "😂🤣😆😹🤭",
    "love": "❤♥♡❣😍🥰😘😗😙😚😻💕💖💗💓💞💘💝💟💙💚💛💜🧡🤍🤎🖤🩷🩵🫶💋🌹",
    "party": "🎉🎊🥳🙌🍾🥂🎈💃🕺🏆",
    "hype": "🔥💯✨🌟⭐🚀💪🤘",
    "playful": "😉😜😝😛🤪😏😈",
    "approve": "👍👌👏✅✔☑🤝✌🫡",
    "thanks": "🙏🙇",
    "awkward": "😅😬🙈🙃🫠🫣",
    "sad": "🙁☹😞😔😟😥😓🥺🥲",
    "cry": "😢😿😪",
    "sob": "😭",
    "heartbreak": "💔🥀",
    "weary": "😩😫😣😖",
    "doubt": "😕🫤🤨😐😶",
    "think": "🤔🧐🤷👀",
    "annoyed": "🙄😒😑🤦👎",
    "angry": "😠😡😤👿💢😾🗯",
    "curse": "🤬",
    "insult": "🖕",
    "mock": "🤡💩",
    "disgust": "🤮🤢",
    "fear": "😨😰😱😧🙀",
    "surprise": "😮😯😲😳🤯😦🫢",
    "skull": "💀☠",
    "weapon": "🔪🔫🗡💣",
}
EMOJI = {emoji: meaning for meaning, group in _EMOJI_BY_MEANING.items() for emoji in group}
OTHER_EMOJI = "emoji"

# Earlier entries win. Repeats are bounded, so that matching stays linear on any input.
_EMOTICONS_BY_MEANING = {
    "angry": r">[:=]-?[(\[]{1,20}|[:=]-?@",
    "cry": r"[:=]'-?[(\[]{1,20}|;-?\({1,20}|[T;Q]_{1,3}[T;Q]|T[.-]T|;-;|\){1,20}':",
    "joy": r"[:=]-?D{1,20}|:'-?[)D]|\^[_.-]{0,3}\^|\\o/",
    "laugh": r"(?<!\w)[xX]D{1,20}|(?<!\w)xd",
    "smile": r"[:=][-o^]?\){1,20}|[:=]-?\]|(?<!\S)\(-?:(?!\S)|(?<!\S):3",
    "sad": r"[:=]-?\({1,20}|[:=]-?\[(?!\S)|(?<!\S)\)-?:(?!\S)|(?<!\S):[cC]",
    "playful": r";-?[)D]{1,20}|[:;=]-?[pP]{1,20}",
    "heartbreak": r"</3{1,20}",
    "love": r"<3{1,20}|(?<!\S):-?\*",
    "surprise": r"[:=]-?[oO]|(?<!\w)[oO][_.][oO]",
    "doubt": r"(?<!\w)[:=]-?[/\\|sS](?![/\\])",
    "annoyed": r"-_{1,5}-|-\.-|>[_.]<|¬_?¬",
}
EMOTICON_PATTERN = "(?:{})(?!\\w)".format("|".join(_EMOTICONS_BY_MEANING.values()))
_EMOTICON = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _EMOTICONS_BY_MEANING.items()))

MEANINGS = (*_EMOJI_BY_MEANING, OTHER_EMOJI)


def emoticon_meaning(emoticon: str) -> str:
    """The meaning of a string that `EMOTICON_PATTERN` matched."""
    match = _EMOTICON.fullmatch(emoticon)
    return (match and match.lastgroup) or OTHER_EMOJI
