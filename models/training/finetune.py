"""Teaches a finished model a user's rows, while it rehearses its own answers so as not to forget."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import torch
from torch import Tensor, nn

from emoguard.models.batching import Input, batches, input_of, stack
from emoguard.models.folder import TABLES, ModelFolder
from emoguard.models.labels import COLUMNS, LABEL_COLUMNS, OTHERS_COLUMN, Emotion, Floats, Label
from emoguard.models.network import Network, Sizes, network_of
from emoguard.models.normaliser import own_words, plain, words
from emoguard.models.runtime import OnnxRuntime
from emoguard.models.tokenizer import LONGEST_WORD, START, Tokenizer
from emoguard.models.training.data import Example, target_of, written_rows
from emoguard.models.training.export import export
from emoguard.models.training.loop import fit, label_loss
from emoguard.models.turns import Message

EPOCHS = 8
FEWEST_EPOCHS, MOST_ROW_PASSES = 3, 40_000  # a large file gets fewer epochs
REHEARSAL_POOL = 25_000  # of the written rows, each of which has to be read first
REHEARSED_ROWS = 2000  # in each epoch, or as many as the user has
BATCH_ROWS = 64
RATE, TOKEN_RATE = 3e-4, 3e-2
NEW_WORD_ROWS = 2  # a word gets a vector of its own once this many rows have it
COMMON_COUNT = 10  # in the rehearsed rows: a token seen this often there moves half as far as a new one

Lesson = tuple[Input, Floats]


def own_example(message: Message, label: Label, heated: bool | None, emotions: Mapping[Emotion, bool]) -> Example:
    """A label says something of the other answers too."""
    implied: dict[Emotion, bool] = {"anger": label == "angry", "sadness": label == "sad", "joy": label == "happy"}
    row: dict[str, object] = {"label": label, "emotions": {**implied, **emotions}}
    if heated is not None or label != "angry":
        row["heated"] = bool(heated)
    return Example(message, "own", target_of(row)[:COLUMNS])


class _Tuned(nn.Module):
    """The network, and a change to the vector of each token in the user's rows."""

    table: Tensor
    slots: Tensor
    freedom: Tensor

    def __init__(self, network: Network, table: Floats, freedom: Mapping[int, float]) -> None:
        super().__init__()
        self.network = network
        self.changes = nn.Parameter(torch.zeros(len(freedom) + 1, table.shape[1]))  # slot 0 is for all other tokens
        self.register_buffer("table", torch.from_numpy(table))
        self.register_buffer("freedom", torch.tensor([0.0, *freedom.values()]).unsqueeze(1))
        self.register_buffer("slots", torch.zeros(len(table), dtype=torch.long))
        self.slots[list(freedom)] = torch.arange(1, len(freedom) + 1)

    def vectors(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        slots, size = self.slots[ids], self.network.semantic.input_size
        vectors = self.table[ids] + self.freedom[slots] * self.changes[slots]
        return vectors[:, :size], vectors[:, size:]

    def forward(self, text: Tensor, context: Tensor) -> Tensor:
        features = self.network.features_from(self.vectors, text, context)
        logits: Tensor = self.network.calibration(self.network.logits(features))
        return logits


def finetune(model: ModelFolder, examples: Sequence[Example], device: str) -> ModelFolder:
    shuffler, runtime = random.Random(0), OnnxRuntime(model)
    tokenizer, table = _with_words_of(examples, model)
    own = [_lesson(example, tokenizer, model, runtime) for example in examples]
    written = [example.message for example in written_rows()]
    messages = shuffler.sample(written, min(len(written), REHEARSAL_POOL))
    answers = runtime.run([input_of(message, model.tokenizer) for message in messages])
    rehearsal = [(input_of(message, tokenizer), answer) for message, answer in zip(messages, answers, strict=True)]

    # Words that the model knows well carry the rest of its skill, so it is mostly rare and new ones that move.
    counts = Counter(token for (text, _), _ in rehearsal for token in text)
    used = sorted({token for (text, _), _ in own for token in text} - {START})
    tuned = _Tuned(network_of(model), table, {token: COMMON_COUNT / (COMMON_COUNT + counts[token]) for token in used})
    tuned.to(device)

    steps: list[list[Lesson]] = []
    for _ in range(max(FEWEST_EPOCHS, min(EPOCHS, MOST_ROW_PASSES // len(own)))):
        lessons = own + shuffler.choices(rehearsal, k=max(REHEARSED_ROWS, len(own)))
        shuffler.shuffle(lessons)
        epoch = [[lessons[at] for at in batch] for batch in batches([given for given, _ in lessons], BATCH_ROWS)]
        steps += shuffler.sample(epoch, len(epoch))

    def loss_of(step: list[Lesson]) -> Tensor:
        arrays = (*stack([given for given, _ in step]), np.stack([target for _, target in step]))
        text, context, targets = (torch.from_numpy(array).to(device) for array in arrays)
        return label_loss(tuned(text, context), targets).sum() / BATCH_ROWS

    shared = [parameter for parameter in tuned.network.parameters() if parameter.requires_grad]
    groups = [{"params": shared, "lr": RATE}, {"params": [tuned.changes], "lr": TOKEN_RATE}]
    fit(tuned, [torch.optim.Adam(groups, fused=True)], steps, loss_of)

    with torch.no_grad():
        vectors = tuned.cpu().vectors(torch.arange(len(table)))
    tables = {name: part.contiguous().numpy() for name, part in zip(TABLES, vectors, strict=True)}
    about = {"version": date.today().isoformat(), "tuned": {"from": model.manifest.get("version"), "rows": len(own)}}
    return export(tuned.network, Sizes(**model.manifest["sizes"]), tables, tokenizer, model.thresholds, about)


def _with_words_of(examples: Sequence[Example], model: ModelFolder) -> tuple[Tokenizer, Floats]:
    """The user's recurring words become tokens, which start from how they were read, and count as English."""
    old, table = model.tokenizer, np.hstack([model.tables[name] for name in TABLES])
    counts = Counter(word for example in examples for word in dict.fromkeys(words(plain(example.message.text))))
    recurring = [w for w, n in counts.most_common() if n >= NEW_WORD_ROWS and w[0].isalpha() and len(w) <= LONGEST_WORD]
    tokenizer = Tokenizer(
        list(dict.fromkeys([*old.tokens, *recurring])), list(dict.fromkeys([*old.english, *recurring]))
    )
    return tokenizer, np.vstack([table, *(table[old.encode(word)].mean(0) for word in tokenizer.tokens[len(table) :])])


def _lesson(example: Example, tokenizer: Tokenizer, model: ModelFolder, runtime: OnnxRuntime) -> Lesson:
    """The label of a long message is taught on the passage that decides it, or that ought to."""
    passages = tokenizer.passages(plain(own_words(example.message.text)))
    if len(passages) <= 1:
        return input_of(example.message, tokenizer), example.target
    known = [[token for token in passage if token < len(model.tokenizer.tokens)] for passage in passages]
    column = int(example.target[LABEL_COLUMNS].argmax())
    chances = runtime.run([(passage, [START]) for passage in known])[:, column]
    return (passages[chances.argmin() if column == OTHERS_COLUMN else chances.argmax()], [START]), example.target
