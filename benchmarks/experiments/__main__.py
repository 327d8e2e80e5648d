"""Repeats the experiments of the two papers on our data, and prints the tables of docs/experiments.md.

python benchmarks/experiments DATA [--word-vectors FILE] [--only ss-lstm|bigru|mining]
"""

import argparse
from pathlib import Path

import bigru
import mining
import ss_lstm
from sklearn.decomposition import PCA

from emoguard.models.folder import DEFAULT_MODEL, read_folder
from emoguard.models.network import Sizes
from emoguard.models.training.data import Corpus
from emoguard.models.training.recipe import Recipe
from emoguard.models.training.sswe import train_sswe
from emoguard.models.training.vocabulary import pretrained_vectors

PARTS = ("ss-lstm", "bigru", "mining")


def show(rows: list[list[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    print("", lines[0], "|---" * len(rows[0]) + "|", *lines[1:], sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--word-vectors", metavar="FILE", help="GloVe, Word2Vec, fastText or Numberbatch, as text")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--work", type=Path, default=Path(".cache/training"), help="where the SSWE vectors are kept")
    args = parser.parse_args()
    parts, corpus, model = set(args.only or PARTS), Corpus(args.data), read_folder(DEFAULT_MODEL)
    tokenizer = model.tokenizer
    if parts - {"mining"}:
        print(f"Semantic vectors: {args.word_vectors or Recipe.vectors}")
        semantic = pretrained_vectors(tokenizer, Recipe.vectors, args.word_vectors)
    if "ss-lstm" in parts:
        sswe = train_sswe(corpus, tokenizer, Sizes().sentiment, args.work / "sswe.pt")
        show(ss_lstm.cosines(tokenizer, semantic, sswe))
        # Polarity takes nearly all of SSWE's variance, and frozen vectors cannot be rescaled by training.
        whitened = PCA(whiten=True).fit_transform(sswe)
        show(ss_lstm.comparison(corpus, tokenizer, semantic, whitened))
    if "bigru" in parts:
        show(bigru.comparison(corpus, tokenizer, semantic))
    if "mining" in parts:
        show(mining.on_labelled_turns(corpus, model))
        show(mining.on_a_log(corpus, model))


if __name__ == "__main__":
    main()
