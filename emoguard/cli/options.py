"""The options that every command shares."""

import argparse
import os
from dataclasses import replace
from typing import TypeAlias, get_args

from emoguard.guard import Guard
from emoguard.models.runtime import Device
from emoguard.policy import Policy, Sensitivity
from emoguard.redis_store import redis_store_from
from emoguard.scorer import Scorer
from emoguard.store import Store

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_SHARING_COMMANDS = ("serve", "telegram")  # only these use EMOGUARD_REDIS_URL: trying things out must not touch it


def add_guard_options(parser: argparse.ArgumentParser, device: Device = "cpu") -> None:
    """One message at a time is answered sooner by the CPU than by a GPU, so only bulk work defaults to `auto`."""
    group = parser.add_argument_group("model and policy")
    group.add_argument("--model", metavar="DIR", help="a model folder (default: the one that ships with emoguard)")
    group.add_argument("--device", choices=get_args(Device), default=device, help="default: %(default)s")
    group.add_argument("--policy", metavar="FILE", help="a policy in TOML")
    group.add_argument("--sensitivity", choices=get_args(Sensitivity), help="how readily to warn (default: normal)")
    parser.set_defaults(shares_state=parser.prog.endswith(_SHARING_COMMANDS))


def guard_from(args: argparse.Namespace, store: Store | None = None) -> Guard:
    policy = Policy() if args.policy is None else Policy.load(args.policy)
    if args.sensitivity:
        policy = replace(policy, sensitivity=args.sensitivity, heated_threshold=None)
    if store is None and args.shares_state:
        store = redis_store_from(os.environ)
    return Guard(Scorer(args.model, args.device), policy, store)
