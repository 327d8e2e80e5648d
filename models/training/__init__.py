"""Builds a model folder from a data folder. Needs the `train` extra."""
