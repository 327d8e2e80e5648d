"""The options that every command shares."""

import argparse
from dataclasses import replace
from typing import TypeAlias, get_args

from emoguard.guard import Guard
from emoguard.models.runtime import Device
from emoguard.policy import Policy, Sensitivity
from emoguard.scorer import Scorer
from emoguard.store import Store

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_guard_options(parser: argparse.ArgumentParser, device: Device = "cpu") -> None:
    """One message at a time is answered sooner by the CPU than by a GPU, so only bulk work defaults to `auto`."""
    group = parser.add_argument_group("model and policy")
    group.add_argument("--model", metavar="DIR", help="a model folder (default: the one that ships with emoguard)")
    group.add_argument("--device", choices=get_args(Device), default=device, help="default: %(default)s")
    group.add_argument("--policy", metavar="FILE", help="a policy in TOML")
    group.add_argument("--sensitivity", choices=get_args(Sensitivity), help="how readily to warn (default: normal)")


def guard_from(args: argparse.Namespace, store: Store | None = None) -> Guard:
    policy = Policy() if args.policy is None else Policy.load(args.policy)
    if args.sensitivity:
        policy = replace(policy, sensitivity=args.sensitivity, heated_threshold=None)
    return Guard(Scorer(args.model, args.device), policy, store)
