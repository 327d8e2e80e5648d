"""Runs a `transformers` classifier in place of the network."""
