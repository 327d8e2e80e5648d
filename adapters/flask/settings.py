"""The `EMOGUARD_*` settings of the HTTP API."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from emoguard.models.errors import InputError
from emoguard.validation import check_number

_NUMBERS = {  # and the least that each may be
    "max_body_bytes": 1,
    "max_batch": 1,
    "max_depth": 1,
    "rate_limit": 0,
    "public_max_body_bytes": 1,
    "public_rate_limit": 0,
    "trusted_proxies": 0,
}
_ORIGIN = re.compile(r"\*|self|https?://[^/\s*]+")


@dataclass(frozen=True, kw_only=True)
class Settings:
    api_key: str = field(default="", repr=False)
    max_body_bytes: int = 1_000_000
    max_batch: int = 1000
    max_depth: int = 32
    rate_limit: int = 120_000  # requests a minute from one address; 0 for no limit
    public_origins: frozenset[str] = frozenset()  # empty: the public endpoint is off
    public_max_body_bytes: int = 32_000
    public_rate_limit: int = 300
    trusted_proxies: int = 0

    @classmethod
    def read(cls, config: Mapping[str, Any]) -> "Settings":
        numbers = {}
        for name, least in _NUMBERS.items():
            if (value := config.get(key := f"EMOGUARD_{name.upper()}")) not in (None, ""):
                numbers[name] = int(value) if isinstance(value, str) and value.strip().isdecimal() else value
                check_number(key, numbers[name], least, whole=True)
        api_key = str(config.get("EMOGUARD_API_KEY") or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise InputError("EMOGUARD_API_KEY must be printable ASCII, as it is sent in a header")
        return cls(api_key=api_key, public_origins=_origins(config.get("EMOGUARD_PUBLIC_ORIGINS") or ()), **numbers)


def _origins(value: Any) -> frozenset[str]:
    listed = value.replace(",", " ").split() if isinstance(value, str) else value
    origins = frozenset(origin.lower().removesuffix("/") for origin in listed)
    if not all(map(_ORIGIN.fullmatch, origins)):
        raise InputError("EMOGUARD_PUBLIC_ORIGINS must list origins such as https://example.com, or self, or *")
    return origins
