"""Text in, probabilities out: the normaliser, the network, its runtimes and its weights."""
