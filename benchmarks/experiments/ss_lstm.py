"""The SS-LSTM paper: its baselines and networks on the labelled chat, and its word pairs."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from fitting import Rows, predict, train
from networks import Cnn, Lstms, Ours
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from torch.nn import functional

from emoguard import Scorer
from emoguard.analysis.evaluation import percent
from emoguard.analysis.metrics import confusion, mcnemar, mean_f1
from emoguard.models.batching import batches
from emoguard.models.labels import LABEL_COLUMNS, LABELS, OTHERS_COLUMN
from emoguard.models.normaliser import plain, words
from emoguard.models.tokenizer import START, Tokenizer
from emoguard.models.training.data import Corpus, Example

EPOCHS = 8
BLIND = "SS-LSTM, the paper's"
EMOTICONS = (("<smile>", "<joy>", "<laugh>"), ("<sad>", "<cry>", "<sob>"), ("<angry>", "<curse>"))
PAIRS = {("happy", "sad"): (0.59, -0.42), ("depression", ":'("): (0.23, 0.63), ("best", "great"): (0.78, 0.15)}

Answers = tuple[str, str, np.ndarray]  # a model's name, its published mean F1, and its class for each dev row


def cosines(tokenizer: Tokenizer, semantic: np.ndarray, sswe: np.ndarray) -> list[list[str]]:
    def cosine(table: np.ndarray, pair: tuple[str, str]) -> str:
        first, second = (table[tokenizer.encode(word)].mean(0) for word in pair)
        return f"{first @ second / np.linalg.norm(first) / np.linalg.norm(second):.2f}"

    rows = [[", ".join(p), cosine(semantic, p), cosine(sswe, p), *map(str, paper)] for p, paper in PAIRS.items()]
    return [["Words", "Semantic", "SSWE", "Published, GloVe", "Published, SSWE"], *rows]


def comparison(corpus: Corpus, tokenizer: Tokenizer, semantic: np.ndarray, sswe: np.ndarray) -> list[list[str]]:
    dev = corpus.split("dev/chat")
    results = [*_classic(corpus.chat, dev), *_neural(corpus.chat, dev, tokenizer, semantic, sswe)]
    shipped = [LABELS.index(reading.label) for reading in Scorer().read_many(example.message for example in dev)]
    results.append(("The shipped model", "", np.array(shipped)))
    gold, blind = _classes(dev), next(found for name, _, found in results if name == BLIND)
    rows = [["Model", "Mean F1", *LABELS[:OTHERS_COLUMN], "McNemar p", "Published"]]
    for name, published, found in results:
        mean = percent(mean_f1(confusion(*([LABELS[at] for at in part] for part in (gold, found)))))
        each = (f"{100 * f1:.1f}" for f1 in f1_score(gold, found, labels=range(OTHERS_COLUMN), average=None))
        p = "" if name == BLIND else f"{mcnemar(found == gold, blind == gold).p:.1g}"
        rows.append([name, mean.replace("%", ""), *each, p, published])
    return rows


def _classes(examples: list[Example]) -> np.ndarray:
    return np.array([example.target[LABEL_COLUMNS].argmax() for example in examples])


def _classic(examples: list[Example], dev: list[Example]) -> Iterator[Answers]:
    said = [words(plain(example.message.text)) for example in examples + dev]
    grams = CountVectorizer(tokenizer=list, token_pattern=None, lowercase=False, ngram_range=(1, 3), min_df=2)
    emoticons = [[sum(map(text.count, kind)) for kind in EMOTICONS] for text in said]
    features = sparse.hstack([grams.fit(said[: len(examples)]).transform(said), emoticons], "csr", np.float32)
    trees = GradientBoostingClassifier(
        n_estimators=50, min_samples_leaf=10, learning_rate=0.3, max_depth=5, random_state=0
    )
    for name, published, model in [
        ("Naive Bayes", "49.97", MultinomialNB()),
        ("Linear SVM", "55.74", LinearSVC(C=0.005, random_state=0)),
        ("Boosted trees", "56.98", trees),
    ]:
        yield (
            name,
            published,
            model.fit(features[: len(examples)], _classes(examples)).predict(features[len(examples) :]),
        )


def _neural(
    examples: list[Example], dev: list[Example], tokenizer: Tokenizer, semantic: np.ndarray, sswe: np.ndarray
) -> Iterator[Answers]:
    def rows(examples: list[Example], context: bool) -> Rows:
        turns = (example.message for example in examples)
        inputs = [
            (tokenizer.opening(m.text), tokenizer.encode_context(m.context) if context else [START]) for m in turns
        ]
        return Rows(inputs, _classes(examples))

    nava = _emotion_vectors(rows(examples, False).split(0.9)[0], tokenizer)
    batcher, loss = partial(batches, size=128), partial(functional.cross_entropy, reduction="sum")
    for name, published, build, context in [
        ("CNN, SSWE", "59.23", lambda: Cnn(sswe), False),
        ("CNN, NAVA", "59.63", lambda: Cnn(nava), False),
        ("CNN, semantic", "64.52", lambda: Cnn(semantic), False),
        ("LSTM, SSWE", "63.90", lambda: Lstms(sswe), False),
        ("LSTM, semantic", "64.25", lambda: Lstms(semantic), False),
        (BLIND, "71.34", lambda: Lstms(semantic, sswe), False),
        ("Our network, no context", "", lambda: Ours(semantic, sswe), False),
        ("Our network, with context", "", lambda: Ours(semantic, sswe), True),
    ]:
        torch.manual_seed(0)
        network = train(build(), *rows(examples, context).split(0.9), loss, batcher, EPOCHS)
        yield name, published, predict(network, rows(dev, context).inputs, batcher).argmax(1).numpy()


def _emotion_vectors(rows: Rows, tokenizer: Tokenizer) -> np.ndarray:
    """NAVA: each content word's pointwise mutual information with each class. A stop list stands in for a tagger."""
    counts = np.zeros((len(tokenizer.tokens), len(LABELS)))
    pairs = Counter((token, label) for (text, _), label in zip(*rows, strict=True) for token in text)
    for (token, label), count in pairs.items():
        word = tokenizer.tokens[token]
        counts[token, label] = count * (word.isalpha() and word not in ENGLISH_STOP_WORDS)
    prior = counts.sum(0) / counts.sum()
    smoothed = (counts + 10 * prior) / (counts.sum(1, keepdims=True) + 10)
    return np.log(smoothed / prior).astype(np.float32)
