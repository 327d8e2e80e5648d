"""What the model answers, and where each answer sits in a row of probabilities."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Label = Literal["happy", "sad", "angry", "others"]
Emotion = Literal["joy", "sadness", "anger", "love", "fear", "thankfulness", "surprise"]

LABELS: tuple[Label, ...] = get_args(Label)
EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)

LABEL_COLUMNS = slice(0, 4)
ANGRY_COLUMN, OTHERS_COLUMN = LABELS.index("angry"), LABELS.index("others")
HEATED_COLUMN = 4
EMOTION_COLUMNS = slice(5, 12)
COLUMNS = 12

# GoEmotions' raters mark less than the chat labels do, so training gives their seven emotions outputs of their own.
RATED_COLUMNS = slice(COLUMNS, COLUMNS + len(EMOTIONS))
TRAINING_COLUMNS = RATED_COLUMNS.stop
