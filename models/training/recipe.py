"""From a data folder to a model folder, stage by stage. Each stage keeps its work, so a rerun goes on from there."""

import random
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import average_precision_score, f1_score

from emoguard.models.folder import TABLES, ModelFolder, write_folder
from emoguard.models.labels import (
    COLUMNS,
    EMOTION_COLUMNS,
    HEATED_COLUMN,
    LABEL_COLUMNS,
    OTHERS_COLUMN,
    RATED_COLUMNS,
    Floats,
)
from emoguard.models.network import Sizes
from emoguard.models.reader import Reader
from emoguard.models.runtime import OnnxRuntime
from emoguard.models.training.calibrate import calibrate
from emoguard.models.training.data import Corpus, Example
from emoguard.models.training.distil import Group, choose_unlabelled, make_lessons, rate
from emoguard.models.training.export import export
from emoguard.models.training.loop import replacing
from emoguard.models.training.sswe import train_sswe
from emoguard.models.training.student import Student, train_student
from emoguard.models.training.teacher import Teacher
from emoguard.models.training.vocabulary import build_tokenizer, describe_tokens


@dataclass(frozen=True)
class Recipe:
    """The defaults follow the shipped model; docs/training.md says how it differs."""

    teacher: str = "distilbert/distilroberta-base"
    vectors: str = "sentence-transformers/all-MiniLM-L6-v2"
    word_vectors: str | None = None
    unlabelled_turns: int = 61_440
    epochs: int = 7  # of the student


def build(corpus: Corpus, out: Path, work: Path, recipe: Recipe) -> ModelFolder:
    teacher, ratings = train_teacher(corpus, work, recipe)
    groups = lesson_groups(corpus, recipe)
    lessons = make_lessons(groups, teacher, work / "teacher-labels", ratings)

    tokenizer = build_tokenizer([*corpus.chat, *corpus.written, *corpus.rated, *corpus.unlabelled], recipe.vectors)
    if not (descriptions := work / "descriptions.npy").exists():
        with replacing(descriptions) as unfinished:
            np.save(unfinished, describe_tokens(tokenizer, recipe.vectors, recipe.word_vectors, teacher))
    sizes = Sizes()
    sswe = train_sswe(corpus, tokenizer, sizes.sentiment, work / "sswe.pt")
    torch.manual_seed(0)
    student = Student(sizes, np.load(descriptions), sswe, lessons.states.shape[1])
    train_student(student, lessons, tokenizer, recipe.epochs, work / "student.pt")

    with torch.no_grad():
        vectors = student.vectors(torch.arange(len(tokenizer.tokens)))
    tables = {name: table.numpy() for name, table in zip(TABLES, vectors, strict=True)}
    chat, rated = corpus.split("dev/chat"), corpus.split("dev/goemotions")
    thresholds = calibrate(student.network, tables, tokenizer, chat + corpus.split("dev/behaviour"), rated)
    sources = sorted({example.source for group in groups for example in group.examples})
    about = {"version": date.today().isoformat(), "recipe": vars(recipe), "sources": sources}
    model = export(student.network, sizes, tables, tokenizer, thresholds, about)
    model = replace(model, manifest={**model.manifest, "scores": _scores(model, chat, rated)})
    write_folder(out, model)
    return model


def lesson_groups(corpus: Corpus, recipe: Recipe) -> list[Group]:
    """What the student learns from, and how often in an epoch."""
    ours = corpus.relabelled + corpus.relabelled_in_bulk
    comments = {example.key: example for example in corpus.rated}
    comments |= {example.key: example for example in ours if example.source == "goemotions"}  # with both labels
    return [
        Group(corpus.chat, 3),
        Group(list(comments.values()), 1.5),
        Group(corpus.written, 1),
        Group([example for example in ours if example.source != "goemotions"], 1),
        Group(choose_unlabelled(corpus, recipe.unlabelled_turns), 0.3),
    ]


def train_teacher(corpus: Corpus, work: Path, recipe: Recipe) -> tuple[Teacher, dict[str, Floats]]:
    """A pass over GoEmotions, one over all labelled chat, and one over the data folder's.

    Chat costs it 8 points on GoEmotions, even with some mixed in, so it gives its ratings in that style first.
    """
    torch.manual_seed(0)
    teacher, sample = Teacher(recipe.teacher), random.Random(0).sample
    teacher.learn([corpus.rated], 7e-5, work / "teacher-broad.pt")
    ratings = rate([corpus.rated, corpus.written], teacher, work / "rater-labels")
    passes = [corpus.chat + corpus.written + corpus.relabelled, corpus.chat]
    teacher.learn(
        [rows + sample(corpus.rated, len(corpus.rated) // 8) for rows in passes], 6e-5, work / "teacher-chat.pt"
    )
    teacher.save(work / "teacher")
    return teacher, ratings


def _scores(model: ModelFolder, chat: list[Example], rated: list[Example]) -> dict[str, float]:
    """The dev figures that are kept with the weights, as percentages."""
    abstention = np.eye(COLUMNS)[OTHERS_COLUMN]
    rows = Reader(model, OnnxRuntime(model)).read([example.message for example in chat + rated])
    found, truth = np.array([row or abstention for row in rows]), np.stack([e.target for e in chat + rated])
    on_chat, on_rated = slice(len(chat)), slice(len(chat), None)
    classes = [table[on_chat, LABEL_COLUMNS].argmax(1) for table in (truth, found)]
    scores = {
        "chat_f1": f1_score(*classes, labels=range(OTHERS_COLUMN), average="macro"),
        "heated_ap": average_precision_score(truth[on_chat, HEATED_COLUMN], found[on_chat, HEATED_COLUMN]),
        "goemotions_ap": average_precision_score(truth[on_rated, RATED_COLUMNS], found[on_rated, EMOTION_COLUMNS]),
    }
    return {name: round(100 * float(score), 1) for name, score in scores.items()}
