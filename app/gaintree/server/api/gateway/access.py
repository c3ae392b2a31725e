"""Who may make which request."""

import asyncio
import ipaddress
import re
from functools import lru_cache

from starlette.exceptions import HTTPException

from gaintree.server.services.keys import ADMIN, KEYLESS, Caller
from gaintree.server.services.service import Service

Headers = dict[bytes, bytes]

_OPEN = re.compile(r"/|/docs|/openapi\.json|(?:/v2)?/health/(?:live|ready)|/static(?:-docs)?/.+")
# Anything that is not listed here needs an admin key.
_FOR_ANY_KEY = {
    "GET": re.compile(r"/models(?:/[^/]+)?|/aliases(?:/[^/]+)?|/metrics|/key|/v2(?:/models/.+)?"),
    "POST": re.compile(r"/models/[^/]+/(?:predict|evaluate|drift)|/v2/models/.+/infer"),
}
_PROXY_HEADERS = frozenset({
    b"forwarded", b"via", b"x-real-ip", b"x-forwarded-for", b"x-forwarded-host",
    b"x-forwarded-proto", b"x-forwarded-port", b"cf-connecting-ip", b"true-client-ip",
})  # fmt: skip
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]+)?")


@lru_cache(256)
def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback


def is_open(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") and _OPEN.fullmatch(path) is not None


def needs_admin(method: str, path: str) -> bool:
    """Of a request that is not open."""
    return method not in _FOR_ANY_KEY or not _FOR_ANY_KEY[method].fullmatch(path)


async def admit(service: Service, method: str, path: str, headers: Headers, client: str) -> Caller:
    """Who is calling. Raises unless the request may go on."""
    if not service.registry.is_fresh:
        await asyncio.to_thread(service.registry.refresh)
    key = _bearer_key(headers)
    if not key:
        if service.has_keys:
            raise _unauthorized("This server needs a key.")
        _require_local(headers, client)
        return KEYLESS
    caller = service.caller_with(key)
    if caller is None:  # the key may be newer than what this process has seen
        await asyncio.to_thread(service.registry.refresh)
        caller = service.caller_with(key)
    if caller is None:
        raise _unauthorized("The key is not valid.")
    if caller.scope != ADMIN and needs_admin(method, path):
        raise HTTPException(403, "This key may only predict. The request needs an admin key.")
    return caller


def _bearer_key(headers: Headers) -> bytes:
    """Empty if none was sent."""
    scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
    return key.strip() if scheme.lower() == b"bearer" else b""


def _unauthorized(fault: str) -> HTTPException:
    return HTTPException(
        401,
        f"{fault} Send one as Authorization: Bearer <key>. Make one with: gaintree keys create",
        {"WWW-Authenticate": "Bearer"},
    )


def _require_local(headers: Headers, client: str) -> None:
    if why := _why_not_local(headers, client):
        raise HTTPException(
            403,
            f"With no key set, this server answers only direct requests from its own machine, and "
            f"this one {why}. Make a key with: gaintree keys create",
        )


def _why_not_local(headers: Headers, client: str) -> str | None:
    host = headers.get(b"host", b"")
    if not is_loopback(client):
        return "comes from another"
    if not _PROXY_HEADERS.isdisjoint(headers):
        return "came through a proxy"
    if not _is_local_host(host):
        return "names another host"
    origin = headers.get(b"origin")
    is_own_page = origin is None or origin.partition(b"://")[2] == host
    if not is_own_page or headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin"):
        return "comes from another site's page"
    return None


@lru_cache(256)
def _is_local_host(host: bytes) -> bool:
    found = _HOST.fullmatch(host.decode("latin-1"))
    return found is not None and is_loopback(found["ipv6"] or found["name"])
