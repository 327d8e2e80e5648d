"""Who may call what. Each check raises `ApiError`."""

import hmac
import math
from collections.abc import Callable
from ipaddress import IPv6Address, ip_address

from flask import request

from emoguard.adapters.flask.errors import ApiError
from emoguard.adapters.flask.extension import State
from emoguard.adapters.flask.rates import RateLimit

Authorize = Callable[[], bool]

_FORWARDED = ("HTTP_FORWARDED", "HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_HOST", "HTTP_X_REAL_IP")


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (address.ipv4_mapped or address).is_loopback if isinstance(address, IPv6Address) else address.is_loopback


def is_local() -> bool:
    """From this machine, unproxied, and to one of its own names: any site can point its name at 127.0.0.1."""
    host = request.environ.get("HTTP_HOST", "")
    name = host if host.endswith("]") or ":" not in host else host.rpartition(":")[0]
    proxied = any(header in request.environ for header in _FORWARDED)
    return is_loopback(request.remote_addr or "") and is_loopback(name) and not proxied


def is_local_program() -> bool:
    """Local, and not sent by a page. A browser marks an address that its user typed with `none`."""
    from_page = "HTTP_ORIGIN" in request.environ or request.environ.get("HTTP_SEC_FETCH_SITE", "none") != "none"
    return is_local() and not from_page


def check_private(state: State, authorize: Authorize | None) -> None:
    key = state.settings.api_key
    if not (key and _has_key(key)) and not (authorize and not _from_another_site() and authorize()):
        if key:
            challenge = {"WWW-Authenticate": "Bearer"}
            raise ApiError(401, "send the API key as 'Authorization: Bearer KEY'", "Authorization", challenge)
        raise ApiError(403, "this caller is not let in without a key: set EMOGUARD_API_KEY, and send it")
    _check_rate(state.rate)


def check_public(state: State, open_locally: bool) -> None:
    origins = state.settings.public_origins
    if not origins and not (open_locally and is_local()):
        raise ApiError(403, "the public endpoint is off: set EMOGUARD_PUBLIC_ORIGINS")
    if _from_another_site() and not allowed_origin(state):
        raise ApiError(403, "this page's origin is not in EMOGUARD_PUBLIC_ORIGINS", "Origin")
    if request.method != "OPTIONS":
        _check_rate(state.public_rate)


def allowed_origin(state: State) -> str | None:
    """The value of `Access-Control-Allow-Origin` for this request, if it gets one."""
    origins, origin = state.settings.public_origins, request.origin
    return "*" if "*" in origins else origin if origin in origins else None


def _has_key(key: str) -> bool:
    scheme, _, token = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return hmac.compare_digest(token.strip().encode(errors="replace"), key.encode()) and scheme.lower() == "bearer"


def _from_another_site() -> bool:
    if site := request.environ.get("HTTP_SEC_FETCH_SITE"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.environ.get("HTTP_HOST")


def _check_rate(limit: RateLimit) -> None:
    if delay := limit.delay(request.remote_addr or ""):
        retry = {"Retry-After": str(math.ceil(delay))}
        raise ApiError(429, f"the limit is {limit.per_minute:,} requests a minute", headers=retry)
