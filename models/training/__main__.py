"""`python -m emoguard.models.training DATA --out DIR` rebuilds the shipped model."""

import argparse
import sys
from pathlib import Path

from emoguard.models.errors import EmoguardError, needs_extra
from emoguard.models.folder import check_destination


def main() -> None:
    with needs_extra("train"):
        import torch  # noqa: F401  # first, or the network would name the extra that it needs alone

        from emoguard.models.training.data import Corpus
        from emoguard.models.training.recipe import Recipe, build

    parser = argparse.ArgumentParser(
        prog="python -m emoguard.models.training",
        description="Builds a model from a data folder. Interrupted, the same command goes on from where it was.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("data", type=Path, help="holds train/, unlabelled/, dev/ and vader_lexicon.txt")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the model")
    parser.add_argument("--work", type=Path, default=Path(".cache/training"), help="where the stages keep their work")
    parser.add_argument("--teacher", default=Recipe.teacher, help="a BERT- or RoBERTa-like model: its name or folder")
    parser.add_argument("--rater", default=Recipe.rater, help="another such model, which learns GoEmotions")
    parser.add_argument("--vectors", default=Recipe.vectors, help="a WordPiece model, for the semantic vectors")
    parser.add_argument("--word-vectors", metavar="FILE", help="GloVe, Word2Vec, fastText or Numberbatch text, instead")
    parser.add_argument(
        "--unlabelled-turns", type=int, default=Recipe.unlabelled_turns, help="for the teacher to label"
    )
    parser.add_argument("--epochs", type=int, default=Recipe.epochs, help="of the student")
    args = parser.parse_args()
    check_destination(args.out)
    if args.word_vectors and not Path(args.word_vectors).is_file():  # it is first read an hour in
        parser.error(f"there is no file {args.word_vectors}")
    recipe = Recipe(args.teacher, args.rater, args.vectors, args.word_vectors, args.unlabelled_turns, args.epochs)
    model = build(Corpus(args.data), args.out, args.work, recipe)
    print(f"wrote {args.out}; on dev: {model.manifest['scores']}")


if __name__ == "__main__":
    try:
        main()
    except EmoguardError as error:
        sys.exit(f"emoguard: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted; run the same command to go on")
