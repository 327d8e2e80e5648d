"""From a data folder to a model folder, stage by stage. Each stage keeps its work, so a rerun goes on from there."""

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
from emoguard.models.training.data import PERSONAL_SOURCES, Corpus, Example
from emoguard.models.training.distil import Group, choose_labelled, choose_unlabelled, make_lessons, rate
from emoguard.models.training.export import export
from emoguard.models.training.loop import replacing
from emoguard.models.training.sswe import train_sswe
from emoguard.models.training.student import Student, train_student
from emoguard.models.training.teacher import Teacher
from emoguard.models.training.vocabulary import build_tokenizer, describe_tokens

TEACHER_ROWS = 50_000  # beyond the data folder's chat


@dataclass(frozen=True)
class Recipe:
    """The defaults follow the shipped model; docs/training.md says how it differs."""

    teacher: str = "FacebookAI/roberta-base"
    rater: str = "distilbert/distilroberta-base"
    vectors: str = "sentence-transformers/all-MiniLM-L6-v2"
    word_vectors: str | None = None
    unlabelled_turns: int = 16_384
    epochs: int = 7  # of the student


def build(corpus: Corpus, out: Path, work: Path, recipe: Recipe) -> ModelFolder:
    ratings, teacher = train_rater(corpus, work, recipe), train_teacher(corpus, work, recipe)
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
    comments = {example.key: example for example in corpus.rated}
    personal, others = [], []
    for example in corpus.relabelled:
        if example.source == "goemotions":
            comments[example.key] = example  # with both labels
        elif example.source in PERSONAL_SOURCES:
            personal.append(example)
        else:
            others.append(example)
    return [
        Group(corpus.chat, 3),
        Group(corpus.parts, 1),
        Group(corpus.written, 1),
        Group(personal, 1),
        Group(choose_unlabelled(corpus, recipe.unlabelled_turns), 1),
        Group(list(comments.values()), 1.5, taught=False),
        Group(others, 0.7, taught=False),
    ]


def train_rater(corpus: Corpus, work: Path, recipe: Recipe) -> dict[str, Floats]:
    """Ratings in the style of GoEmotions, from a model of their own: learning chat as well costs 8 points there."""
    torch.manual_seed(0)
    rater = Teacher(recipe.rater)
    rater.learn(corpus.rated, 7e-5, work / "rater.pt")
    return rate([corpus.rated, corpus.written], rater, work / "rater-labels")


def train_teacher(corpus: Corpus, work: Path, recipe: Recipe) -> Teacher:
    torch.manual_seed(0)
    teacher = Teacher(recipe.teacher)
    teacher.learn(corpus.chat + choose_labelled(corpus, TEACHER_ROWS), 5e-5, work / "teacher.pt")
    teacher.save(work / "teacher")
    return teacher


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
