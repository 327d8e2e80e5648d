"""The options that every command shares."""

import argparse
from dataclasses import replace
from typing import TypeAlias, get_args

from emoguard.guard import Guard
from emoguard.models.errors import InputError
from emoguard.models.folder import ModelFolder, read_folder
from emoguard.models.loading import folder_of, is_transformer
from emoguard.models.runtime import Device
from emoguard.policy import Policy, Sensitivity
from emoguard.scorer import Scorer
from emoguard.store import Store

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_model_options(parser: argparse.ArgumentParser, device: Device) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="DIR", help="a model folder, or hf:OWNER/NAME (default: the shipped model)")
    group.add_argument("--device", choices=get_args(Device), default=device, help="default: %(default)s")


def add_guard_options(parser: argparse.ArgumentParser, device: Device = "cpu") -> None:
    """One message at a time is answered sooner by the CPU than by a GPU, so only bulk work defaults to `auto`."""
    add_model_options(parser, device)
    group = parser.add_argument_group("policy")
    group.add_argument("--policy", metavar="FILE", help="a policy in TOML")
    group.add_argument("--sensitivity", choices=get_args(Sensitivity), help="how readily to warn (default: normal)")


def guard_from(args: argparse.Namespace, store: Store | None = None) -> Guard:
    policy = Policy() if args.policy is None else Policy.load(args.policy)
    if args.sensitivity:
        policy = replace(policy, sensitivity=args.sensitivity, heated_threshold=None)
    return Guard(Scorer(args.model, args.device), policy, store)


def own_folder(model: str | None, user: str) -> ModelFolder:
    if is_transformer(model):
        raise InputError(f"{user} works on emoguard's own model folders, and {model} is a transformers model")
    return read_folder(folder_of(model))


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number")
    return int(text)


def rate(text: str) -> float:
    """Up to a half, as 0.5% or 0.005. A bare 0.5 could be meant either way."""
    value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= value <= (0.5 if text.endswith("%") else 0.3):
        raise argparse.ArgumentTypeError("give a percentage with its sign, from 0% to 50%")
    return value
