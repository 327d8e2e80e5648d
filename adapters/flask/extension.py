"""The extension: one Guard and one set of limits for each app."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flask import Flask, current_app

from emoguard import EmoguardError, Guard, Policy, Scorer
from emoguard.adapters.flask.one_process import OneProcessStore
from emoguard.adapters.flask.rates import RateLimit
from emoguard.adapters.flask.settings import Settings
from emoguard.redis_store import redis_store_from


@dataclass(frozen=True)
class State:
    """What `app.extensions["emoguard"]` holds."""

    guard: Guard
    settings: Settings
    rate: RateLimit
    public_rate: RateLimit


class EmoGuard:
    """Gives an app a Guard: `guard`, or one built from the `EMOGUARD_*` keys of its config and the environment."""

    def __init__(self, app: Flask | None = None, *, guard: Guard | None = None) -> None:
        self._guard = guard
        if app is not None:
            self.init_app(app)

    def init_app(self, app: Flask) -> None:
        config = {**os.environ, **app.config}
        settings = Settings.read(config)
        app.extensions["emoguard"] = State(
            self._guard or _guard_from(config),
            settings,
            RateLimit(settings.rate_limit),
            RateLimit(settings.public_rate_limit),
        )


def current_state() -> State:
    try:
        state: State = current_app.extensions["emoguard"]
    except KeyError:
        raise EmoguardError("this app has no Guard: call EmoGuard(app) or init_app(app) first") from None
    return state


def current_guard() -> Guard:
    """The Guard of the app that is handling this request."""
    return current_state().guard


def _guard_from(config: Mapping[str, Any]) -> Guard:
    policy = Policy.load(path) if (path := config.get("EMOGUARD_POLICY")) else None
    scorer = Scorer(config.get("EMOGUARD_MODEL") or None, config.get("EMOGUARD_DEVICE") or "cpu")
    return Guard(scorer, policy, redis_store_from(config) or OneProcessStore())
